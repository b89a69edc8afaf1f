#include "table/batch_op.h"

#include "base/attrs.h"
#include "domain/call_options.h"
#include "table/item_op.h"
#include "table/write_op.h"

static sdbs_status check_call(sdbs_call_options *options, const sdbs_op *op, sdbs_error *error)
{
    if (sdbs__call_options_load(options, op->options, SDBS__HONOURS_CONDITION_AND_SETTLE, error) <
        0)
        return error->status;
    if (options->condition)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a put or delete of one item can take a condition");
    return sdbs__batch_check_count(op->items, op->item_count, error);
}

static sdbs_status add_item(sdbs__write_op *self, size_t index, const sdbs_op *op,
                            const sdbs_call_options *options, sdbs_error *error)
{
    sdbs__write *write = &self->writes[index];
    const sdbs_id *id = &write->id;

    if (sdbs__write_init_in_batch(write, op, &op->items[index], options, error) < 0)
        return error->status;
    for (const sdbs__write *earlier = self->writes; earlier < write; earlier++) {
        if (sdbs__batch_check_distinct(id->text, id->length, earlier->id.text, earlier->id.length,
                                       error) < 0)
            return error->status;
    }
    return SDBS_OK;
}

/* The limit is on the whole batch, so that a migration cannot change which batches are taken. */
static sdbs_status check_size(const sdbs__write_op *self, sdbs_error *error)
{
    const sdbs__write *writes = self->writes;
    sdbs__form form = {0};
    size_t bytes = 0;

    for (size_t i = 0; i < self->count; i++)
        bytes += sdbs__params_batch_item_bound(writes[i].id.length, writes[i].pairs);
    if (bytes <= SDBS_MAX_BATCH_BYTES)
        return SDBS_OK;

    for (size_t i = 0; i < self->count; i++)
        sdbs__params_batch_item(&form, i, writes[i].id.text, writes[i].id.length, writes[i].pairs);
    bytes = form.text.length;

    bool has_failed = form.text.failed;
    sdbs__form_dispose(&form);
    if (has_failed)
        return SDBS__NO_MEMORY(error);
    if (bytes > SDBS_MAX_BATCH_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "the batch is %zu bytes once encoded, over the limit of %d; send fewer "
                          "items at a time",
                          bytes, SDBS_MAX_BATCH_BYTES);
    return SDBS_OK;
}

static sdbs_status add_items(sdbs__write_op *self, const sdbs_op *op,
                             const sdbs_call_options *options, sdbs_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        sdbs_status status = add_item(self, i, op, options, error);

        if (status < 0) {
            sdbs__error_reword(error, status, "at index %zu of the batch: %s", i, error->message);
            return status;
        }
    }
    return check_size(self, error);
}

sdbs_status sdbs__batch_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                               sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__table_op_check(loop, op, error) < 0 || check_call(&options, op, error) < 0)
        return error->status;

    sdbs__write_op *self = sdbs__write_op_new(op->table, op->item_count);
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (add_items(self, op, &options, error) < 0) {
        sdbs__write_op_free(self);
        return error->status;
    }
    sdbs__write_op_start(self, loop, options.timeout_ms, completion);
    return SDBS_OK;
}
