#include "table/item_op.h"

#include <stdlib.h>

#include "domain/call_options.h"
#include "route/id.h"
#include "table/read.h"
#include "table/write_op.h"

typedef struct get_op {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs_id id;
    sdbs_item *wanted;
    sdbs__read read;
} get_op;

static void on_got(sdbs__task *task)
{
    get_op *self = SDBS__STEP(task, get_op);

    sdbs__operation_complete(&self->operation, &(sdbs_result){.item = self->read.item});
    sdbs_table_close(self->table);
    sdbs_item_free(self->wanted);
    free(self);
}

static sdbs_status submit_get(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                              sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__call_options_load(&options, op->options, SDBS__HONOURS_NAMES, error) < 0)
        return error->status;

    get_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (sdbs__id_parse(&self->id, op->table->opened->kind, op->item,
                       sdbs__op_item_length(op, &options), error) < 0 ||
        sdbs__options_names(&self->wanted, &options, error) < 0) {
        free(self);
        return error->status;
    }
    self->table = sdbs__table_retain(op->table);
    self->read = (sdbs__read){&self->id, self->wanted, options.consistency != SDBS_READ_EVENTUAL};
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__read_item(&self->operation.task, self->table, &self->read, on_got);
    return SDBS_OK;
}

static sdbs_status submit_write(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    sdbs__honours honours =
        op->kind == SDBS_OP_TABLE_NEXT_ID ? SDBS__HONOURS_NONE : SDBS__HONOURS_CONDITION_AND_SETTLE;
    sdbs_call_options options;

    if (sdbs__call_options_load(&options, op->options, honours, error) < 0)
        return error->status;

    sdbs__write_op *self = sdbs__write_op_new(op->table, 1);
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (sdbs__write_init(self->writes, op, &options, error) < 0) {
        sdbs__write_op_free(self);
        return error->status;
    }
    sdbs__write_op_start(self, loop, options.timeout_ms, completion);
    return SDBS_OK;
}

sdbs_status sdbs__table_op_check(const sdbs_loop *loop, const sdbs_op *op, sdbs_error *error)
{
    if (op->table && op->table->client == loop->client)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "the operation needs a table of the loop's own client");
}

sdbs_status sdbs__item_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                              sdbs_error *error)
{
    if (sdbs__table_op_check(loop, op, error) < 0)
        return error->status;
    return (op->kind == SDBS_OP_TABLE_GET ? submit_get : submit_write)(loop, op, completion, error);
}
