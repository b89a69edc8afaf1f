/* The bulk writer's public functions: accepting writes, and running its loop meanwhile. */
#include "bulk/bulk.h"

#include <stdlib.h>

#include "base/options.h"
#include "client/client.h"

enum {
    PENDING_PER_DOMAIN = 300,
    MIN_DEFAULT_PENDING = 1000,
    TURN_EVERY_MS = 1,
    SLOW_CALLER_MS = 100,
    MAX_TAGGED_ID = 20 + SDBS_MAX_TAG_LETTERS
};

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
    if (sdbs__client_new_loop(&bulk->loop, bulk->table->client, NULL, error) < 0)
        return error->status;
    return sdbs__order_init(bulk) ? SDBS_OK : SDBS__NO_MEMORY(error);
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
    sdbs__list_init(&bulk->spare_entries);
    sdbs__queues_init(bulk);

    sdbs_status status = set_up(bulk, options, &error);
    if (status < 0)
        sdbs_bulk_close(bulk);
    else
        *out = bulk;
    return sdbs__report(status, &error, err);
}

/* Nothing moves while the caller is away, so that time is not held against any deadline. */
static sdbs_status enter(sdbs_bulk *bulk, sdbs_error *error)
{
    if (!bulk)
        return SDBS__NULL_ARGUMENT(error);
    if (bulk->loop->closing)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE, "the bulk writer is closing");
    if (sdbs__loop_check_can_run(bulk->loop, error) < 0)
        return error->status;
    if (bulk->entered)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE, "a bulk writer's callback may only close it");

    sdbs__time now = sdbs__now();
    bulk->away = now - bulk->clock;
    bulk->clock = now;
    bulk->loop->paused += bulk->away;
    bulk->entered = true;
    return SDBS_OK;
}

/* The callback may have closed the writer meanwhile. */
static void leave(sdbs_bulk *bulk)
{
    bulk->entered = false;
    if (bulk->loop->closing)
        sdbs_bulk_close(bulk);
}

static void note_wait(sdbs_bulk *bulk)
{
    bulk->clock = sdbs__now();
    bulk->lease_check_due = 0;
}

static void turn(sdbs_bulk *bulk, sdbs__time until)
{
    sdbs__loop_turn(bulk->loop, until);
    note_wait(bulk);
}

static void make_progress(sdbs_bulk *bulk)
{
    sdbs__queues_dispatch(bulk, SDBS__SEND_IF_IDLE);
    turn(bulk, SDBS__NEVER);
}

static void wait_for_room(sdbs_bulk *bulk)
{
    while (bulk->pending >= bulk->options.max_pending ||
           bulk->pending_bytes >= SDBS__MAX_PENDING_BYTES)
        make_progress(bulk);
}

/* A request takes several turns, so between the calls of a slow caller it would time out. */
static void keep_moving(sdbs_bulk *bulk)
{
    if (bulk->accepted % SDBS_MAX_BATCH_ITEMS != 0 &&
        bulk->clock < bulk->turned_at + SDBS__MS(TURN_EVERY_MS))
        return;
    sdbs__queues_dispatch(bulk, SDBS__SEND_FULL);
    turn(bulk, 0);
    while (bulk->away >= SDBS__MS(SLOW_CALLER_MS) && bulk->batches > 0 &&
           !sdbs__loop_only_sleeps(bulk->loop))
        turn(bulk, SDBS__NEVER);
    bulk->turned_at = bulk->clock;
}

static sdbs_status check_lease(sdbs_bulk *bulk, sdbs__task *task)
{
    sdbs__lease lease = {0};
    sdbs_status status = sdbs__lease_await(&lease, task, bulk->table, 0);

    sdbs__lease_release(&lease);
    note_wait(bulk);
    if (status == SDBS_OK)
        bulk->lease_check_due = bulk->clock + SDBS__MS(TURN_EVERY_MS);
    return status;
}

/* Numbering here, and not when a batch leaves, keeps the numbers in the order of the writes. */
static sdbs_status take_number(sdbs_bulk *bulk, sdbs__write *write, sdbs_error *error)
{
    sdbs__task task;

    sdbs__task_init_until(&task, bulk->loop, bulk->clock + SDBS__MS(bulk->options.timeout_ms));

    sdbs_status status = bulk->clock < bulk->lease_check_due ? SDBS_OK : check_lease(bulk, &task);
    write->needs_number = true;
    while (status == SDBS_OK &&
           !sdbs__write_take_number(write, &task, bulk->table, SDBS__BULK_BLOCK, SDBS__AWAITED)) {
        status = sdbs__await(&task);
        note_wait(bulk);
    }
    if (status < 0)
        *error = task.error;
    return status;
}

/* An insert may take any number, so it need not wait for a slow domain while others have room. */
static sdbs_status take_number_with_room(sdbs_bulk *bulk, sdbs__entry *entry, sdbs_error *error)
{
    sdbs_status status = take_number(bulk, &entry->write, error);

    for (size_t skips = 0; status == SDBS_OK && bulk->table->opened->kind == SDBS_TABLE_TAGGED;) {
        sdbs__room room = sdbs__queues_room_for(entry, skips);

        if (room == SDBS__ROOM_HERE)
            break;
        skips = room == SDBS__ROOM_ELSEWHERE ? skips + 1 : 0;
        if (room == SDBS__ROOM_ELSEWHERE)
            status = take_number(bulk, &entry->write, error);
        else
            make_progress(bulk);
    }
    return status;
}

static sdbs_status accept_write(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error)
{
    sdbs__entry *entry = sdbs__list_is_empty(&bulk->spare_entries)
                             ? malloc(sizeof(*entry))
                             : sdbs__entry_at(sdbs__list_shift(&bulk->spare_entries));

    if (!entry)
        return SDBS__NO_MEMORY(error);
    *entry = (sdbs__entry){.bulk = bulk};

    sdbs_status status = sdbs__write_init(&entry->write, op,
                                          &(sdbs_call_options){.mode = bulk->options.mode}, error);
    if (status == SDBS_OK)
        wait_for_room(bulk);
    if (status == SDBS_OK && entry->write.needs_number)
        status = take_number_with_room(bulk, entry, error);
    if (status == SDBS_OK && bulk->loop->closing)
        status = SDBS__FAIL(error, SDBS_ERR_CANCELLED, "cancelled: the bulk writer was closed");
    if (status < 0) {
        sdbs__write_dispose(&entry->write);
        free(entry);
        return status;
    }

    entry->index = bulk->accepted++;
    entry->bytes = sdbs__params_batch_item_bound(
        bulk->table->opened->kind == SDBS_TABLE_TAGGED ? MAX_TAGGED_ID : SDBS_MAX_TEXT_BYTES,
        entry->write.pairs);
    bulk->pending++;
    bulk->pending_bytes += entry->bytes;
    sdbs__order_admit(entry);
    keep_moving(bulk);
    return SDBS_OK;
}

static sdbs_status add(sdbs_bulk *bulk, sdbs_op op, sdbs_error **err)
{
    sdbs_error error;
    sdbs_status status = enter(bulk, &error);

    if (status == SDBS_OK) {
        op.table = bulk->table;
        status = accept_write(bulk, &op, &error);
        leave(bulk);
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
    sdbs_status status = enter(bulk, &error);

    if (status != SDBS_OK)
        return sdbs__report(status, &error, err);
    while (bulk->pending > 0) {
        sdbs__queues_dispatch(bulk, SDBS__SEND_ALL);
        turn(bulk, SDBS__NEVER);
    }
    while (bulk->options.settle && bulk->unsettled > 0)
        turn(bulk, SDBS__NEVER);

    error = bulk->first_failure;
    bulk->first_failure.status = SDBS_OK;
    leave(bulk);
    return sdbs__report(error.status, &error, err);
}

void sdbs_bulk_close(sdbs_bulk *bulk)
{
    if (!bulk)
        return;
    if (bulk->loop) {
        bool inherited = sdbs__loop_is_inherited(bulk->loop);

        bulk->loop->closing = true;
        if (bulk->entered && !inherited)
            return; /* leave() frees it */
        bulk->entered = true;
        if (inherited) /* the writes are the parent's to report */
            bulk->options.on_result = NULL;
        else
            sdbs__loop_drain(bulk->loop);
        sdbs__queues_dispose(bulk);
        sdbs__loop_free(bulk->loop);
    }
    while (!sdbs__list_is_empty(&bulk->spare_entries))
        free(sdbs__entry_at(sdbs__list_shift(&bulk->spare_entries)));
    free(bulk->buckets);
    sdbs_table_close(bulk->table);
    free(bulk);
}
