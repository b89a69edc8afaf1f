/* The bulk writer's public functions. */
#include "bulk/bulk.h"

#include <stdlib.h>

#include "base/options.h"
#include "client/client.h"

enum {
    PENDING_PER_DOMAIN = 300,
    MIN_DEFAULT_PENDING = 1000
};

static sdbs_status set_up_loop(sdbs_bulk *bulk, sdbs_error *error)
{
    sdbs_client *client = bulk->table->client;

    if (!sdbs__bulk_is_on_loop(bulk))
        return bulk->options.on_room
                   ? SDBS__FAIL(error, SDBS_ERR_INVALID,
                                "on_room needs a loop; a bulk writer with none waits for room")
                   : sdbs__client_new_loop(&bulk->loop, client, NULL, error);
    if (bulk->options.loop->client != client)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the bulk writer needs a table of the loop's own client");
    if (sdbs__loop_check_takes_work(bulk->options.loop, error) < 0)
        return error->status;
    sdbs__loop_writer_start(bulk);
    return SDBS_OK;
}

static sdbs_status set_up(sdbs_bulk *bulk, const sdbs_bulk_options *options, sdbs_error *error)
{
    if (sdbs__options_copy(&bulk->options, sizeof(bulk->options), options, error) < 0)
        return error->status;
    if (bulk->options.timeout_ms == 0)
        bulk->options.timeout_ms = bulk->table->client->timeout_ms;
    if (bulk->options.max_pending == 0) {
        sdbs__layout *layout = sdbs__lease_peek(bulk->table);

        bulk->options.max_pending =
            SDBS__MAX(PENDING_PER_DOMAIN * layout->active.count, MIN_DEFAULT_PENDING);
        sdbs__layout_release(layout);
    }
    bulk->clock = sdbs__now();
    return set_up_loop(bulk, error);
}

sdbs_status sdbs_bulk_open(sdbs_bulk **out, sdbs_table *table, const sdbs_bulk_options *options,
                           sdbs_error **err)
{
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    sdbs_bulk *bulk = calloc(1, sizeof(*bulk));
    if (!bulk)
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    bulk->table = sdbs__table_retain(table);
    sdbs__list_init(&bulk->arrivals);
    sdbs__list_init(&bulk->flushes);
    sdbs__list_init(&bulk->batches);
    sdbs__list_init(&bulk->settling);
    sdbs__list_init(&bulk->claim_waiters);
    sdbs__list_init(&bulk->spare_entries);
    sdbs__queues_init(bulk);

    sdbs_status status = set_up(bulk, options, &error);
    if (status < 0)
        sdbs__bulk_free(bulk);
    else
        *out = bulk;
    return sdbs__report(status, &error, err);
}

static sdbs_status check_is_open(const sdbs_bulk *bulk, sdbs_error *error)
{
    if (!bulk)
        return SDBS__NULL_ARGUMENT(error);
    return bulk->is_closed ? SDBS__FAIL(error, SDBS_ERR_MISUSE, "the bulk writer is closing")
                           : SDBS_OK;
}

static sdbs_status add(sdbs_bulk *bulk, sdbs_op op, sdbs_error **err)
{
    sdbs_error error;
    sdbs_status status = check_is_open(bulk, &error);

    if (status == SDBS_OK) {
        op.table = bulk->table;
        status = sdbs__bulk_is_on_loop(bulk) ? sdbs__loop_writer_add(bulk, &op, &error)
                                             : sdbs__blocking_writer_add(bulk, &op, &error);
    }
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs_bulk_insert(sdbs_bulk *bulk, const sdbs_attr *attrs, size_t attr_count,
                             sdbs_error **err)
{
    return add(bulk,
               (sdbs_op){.kind = SDBS_OP_TABLE_INSERT, .attrs = attrs, .attr_count = attr_count},
               err);
}

sdbs_status sdbs_bulk_insert_numbered(sdbs_bulk *bulk, uint64_t number, const sdbs_attr *attrs,
                                      size_t attr_count, sdbs_error **err)
{
    return add(bulk,
               (sdbs_op){.kind = SDBS_OP_TABLE_INSERT_NUMBERED,
                         .number = number,
                         .attrs = attrs,
                         .attr_count = attr_count},
               err);
}

sdbs_status sdbs_bulk_put(sdbs_bulk *bulk, const char *id, const sdbs_attr *attrs,
                          size_t attr_count, sdbs_error **err)
{
    return add(
        bulk,
        (sdbs_op){.kind = SDBS_OP_TABLE_PUT, .item = id, .attrs = attrs, .attr_count = attr_count},
        err);
}

sdbs_status sdbs_bulk_delete_attrs(sdbs_bulk *bulk, const char *id, const sdbs_attr *attrs,
                                   size_t attr_count, sdbs_error **err)
{
    return add(bulk,
               (sdbs_op){.kind = SDBS_OP_TABLE_DELETE_ATTRS,
                         .item = id,
                         .attrs = attrs,
                         .attr_count = attr_count},
               err);
}

sdbs_status sdbs_bulk_delete_item(sdbs_bulk *bulk, const char *id, sdbs_error **err)
{
    return add(bulk, (sdbs_op){.kind = SDBS_OP_TABLE_DELETE_ITEM, .item = id}, err);
}

sdbs_status sdbs_bulk_flush(sdbs_bulk *bulk, sdbs_error **err)
{
    sdbs_error error;
    sdbs_status status = check_is_open(bulk, &error);

    if (status == SDBS_OK)
        status =
            sdbs__bulk_is_on_loop(bulk)
                ? SDBS__FAIL(&error, SDBS_ERR_MISUSE,
                             "a bulk writer on a loop never waits; use sdbs_bulk_submit_flush()")
                : sdbs__blocking_writer_flush(bulk, &error);
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs_bulk_submit_flush(sdbs_bulk *bulk, sdbs_result_fn *callback, void *data,
                                   sdbs_error **err)
{
    sdbs_error error;
    sdbs_status status = callback ? check_is_open(bulk, &error) : SDBS__NULL_ARGUMENT(&error);

    if (status == SDBS_OK)
        status = sdbs__bulk_is_on_loop(bulk)
                     ? sdbs__loop_writer_flush(bulk, (sdbs__completion){callback, data}, &error)
                     : SDBS__FAIL(&error, SDBS_ERR_MISUSE,
                                  "the bulk writer is not on a loop; use sdbs_bulk_flush()");
    return sdbs__report(status, &error, err);
}

void sdbs_bulk_close(sdbs_bulk *bulk)
{
    if (!bulk)
        return;
    bulk->is_closed = true;
    if (!bulk->loop)
        sdbs__bulk_free(bulk);
    else if (sdbs__bulk_is_on_loop(bulk))
        sdbs__loop_writer_close(bulk);
    else
        sdbs__blocking_writer_close(bulk);
}

void sdbs__bulk_free(sdbs_bulk *bulk)
{
    sdbs__queues_dispose(bulk);
    while (!sdbs__list_is_empty(&bulk->spare_entries))
        free(sdbs__entry_at(sdbs__list_shift(&bulk->spare_entries)));
    sdbs__tickets_dispose(&bulk->tickets);
    sdbs_table_close(bulk->table);
    free(bulk);
}
