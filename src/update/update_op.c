#include "update/update_op.h"

#include <stdlib.h>

#include "base/options.h"
#include "domain/call_options.h"
#include "route/id.h"
#include "table/item_op.h"
#include "table/write.h"
#include "update/increment.h"
#include "update/update.h"

typedef struct update_op {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs__update update;
    sdbs__write put; /* that a put or an increment amounts to, checked and copied but never sent */
    sdbs__increment increment;
} update_op;

static void free_op(update_op *self)
{
    sdbs__write_dispose(&self->put);
    sdbs_table_close(self->table);
    free(self);
}

static void complete(sdbs__task *task)
{
    update_op *self = SDBS__STEP(task, update_op);
    sdbs_result result = {.id = &self->update.id, .unsettled = self->update.is_unsettled};

    if (!sdbs__task_failed(task)) {
        task->error.status = self->update.was_declined ? SDBS_DONE : SDBS_OK;
        result.sum = self->increment.sum;
    }
    sdbs__operation_complete(&self->operation, &result);
    free_op(self);
}

static void on_turn(sdbs__task *task)
{
    update_op *self = SDBS__STEP(task, update_op);

    if (sdbs__task_failed(task))
        complete(task);
    else
        sdbs__update_item(task, self->table, &self->update, complete);
}

/* Of many updates to one item that ran at once, all but one would lose each round. */
static bool take_turn(update_op *self)
{
    const sdbs__layout *layout = self->table->opened;
    uint64_t key =
        sdbs__write_item_key(&(sdbs__write){.kind = SDBS__PUT, .id = self->update.id}, layout);

    return sdbs__turn_take(&self->operation.turn, &self->operation.task, layout->table, &key, 1,
                           on_turn);
}

static sdbs_status put_pairs(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    const sdbs_item *pairs = data;

    (void)item;
    return sdbs_changes_put(changes, pairs->attrs, pairs->attr_count);
}

static sdbs_status init_put(update_op *self, const sdbs_op *op, const sdbs_call_options *options,
                            sdbs_error *error)
{
    if (sdbs__write_init(&self->put, op, options, error) < 0)
        return error->status;
    self->update.callback = put_pairs;
    self->update.data = self->put.pairs;
    return SDBS_OK;
}

/* The name is checked as that of a put. The value is one that no table's key can have. */
static sdbs_status init_increment(update_op *self, const sdbs_op *op,
                                  const sdbs_call_options *options, sdbs_error *error)
{
    const sdbs_attr pair = SDBS_ATTR(op->attr_name, "");
    const sdbs_op put = {.kind = SDBS_OP_TABLE_PUT,
                         .table = op->table,
                         .item = op->item,
                         .attrs = &pair,
                         .attr_count = 1};

    if (sdbs__write_init(&self->put, &put, options, error) < 0)
        return error->status;
    self->increment = (sdbs__increment){self->put.pairs->attrs->name, op->amount, options->encoded};
    self->update.callback = sdbs__increment_apply;
    self->update.data = &self->increment;
    self->update.mode = SDBS_PUT_REPLACE;
    return SDBS_OK;
}

static sdbs_status init(update_op *self, const sdbs_op *op, const sdbs_call_options *options,
                        sdbs_error *error)
{
    self->update = (sdbs__update){.callback = op->update,
                                  .data = op->update_data,
                                  .mode = options->mode ? options->mode : SDBS_PUT_REPLACE,
                                  .must_exist = options->must_exist,
                                  .settles = options->settle};
    if (options->confirm_full)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "an update, or a put with must_exist, cannot take confirm_full");
    if (sdbs__id_parse(&self->update.id, op->table->opened->kind, op->item,
                       sdbs__op_item_length(op, options), error) < 0)
        return error->status;
    if (op->kind == SDBS_OP_TABLE_PUT)
        return init_put(self, op, options, error);
    if (op->kind == SDBS_OP_TABLE_INCREMENT)
        return init_increment(self, op, options, error);
    return op->update ? SDBS_OK : SDBS__NULL_ARGUMENT(error);
}

bool sdbs__is_update(const sdbs_op *op)
{
    sdbs_call_options options;
    sdbs_error ignored; /* the put itself reports bad options */

    if (op->kind != SDBS_OP_TABLE_PUT)
        return op->kind == SDBS_OP_TABLE_UPDATE || op->kind == SDBS_OP_TABLE_INCREMENT;
    return sdbs__options_copy(&options, sizeof(options), op->options, &ignored) == SDBS_OK &&
           options.must_exist;
}

sdbs_status sdbs__update_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__table_op_check(loop, op, error) < 0 ||
        sdbs__call_options_load(&options, op->options, SDBS__HONOURS_SETTLE_AND_MUST_EXIST, error) <
            0)
        return error->status;

    update_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    self->table = sdbs__table_retain(op->table);
    if (init(self, op, &options, error) < 0) {
        free_op(self);
        return error->status;
    }
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    if (take_turn(self))
        on_turn(&self->operation.task);
    return SDBS_OK;
}
