#include "table/item_op.h"

#include <stdlib.h>

#include "domain/call_options.h"
#include "route/id.h"
#include "table/grace.h"
#include "table/read.h"
#include "table/write.h"

typedef struct get_op {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs_id id;
    sdbs_item *wanted;
    sdbs__read read;
} get_op;

typedef struct write_op {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs__write write;
    bool settle;
    sdbs_error outcome; /* kept while settling */
} write_op;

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

static void free_write(write_op *self)
{
    sdbs__write_dispose(&self->write);
    sdbs_table_close(self->table);
    free(self);
}

static void complete_write(write_op *self)
{
    const sdbs_id *id = sdbs__write_conclude(&self->write, &self->operation.task.error);

    sdbs__operation_complete(&self->operation, &(sdbs_result){.id = id});
    free_write(self);
}

static void on_settled(sdbs__task *task)
{
    write_op *self = SDBS__STEP(task, write_op);

    /* The wait is over, and only the check of the grace (E3) could not be made. */
    bool has_waited =
        sdbs__is_outage(task->error.status) && sdbs__now() >= self->write.uncertainty.settled_at;

    if (sdbs__task_failed(task) && !has_waited)
        sdbs__error_reword(&task->error, task->error.status,
                           "could not wait until a lost attempt has expired: %s",
                           task->error.message);
    else
        task->error = self->outcome;
    complete_write(self);
}

static void on_sent(sdbs__task *task)
{
    write_op *self = SDBS__STEP(task, write_op);

    if (self->settle && self->write.uncertainty.may_have_applied) {
        sdbs__layout *layout = sdbs__lease_peek(self->table);
        const sdbs_place place = sdbs__shard_of(layout, &self->write.id)->place;

        sdbs__layout_release(layout);
        self->outcome = task->error;
        sdbs__wait_until_settled(task, self->table, &place, &self->write.uncertainty, on_settled);
    } else {
        complete_write(self);
    }
}

static sdbs_status submit_write(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__call_options_load(&options, op->options, SDBS__HONOURS_CONDITION_AND_SETTLE, error) <
        0)
        return error->status;

    write_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (sdbs__write_init(&self->write, op, &options, error) < 0) {
        free_write(self);
        return error->status;
    }
    self->table = sdbs__table_retain(op->table);
    self->settle = options.settle;
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__send_write(&self->operation.task, self->table, &self->write, on_sent);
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
