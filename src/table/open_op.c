#include "table/open_op.h"

#include <stdio.h>
#include <stdlib.h>

#include "domain/call_options.h"
#include "table/table.h"

typedef struct open_op {
    sdbs__operation operation;
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs__lease seen;
} open_op;

sdbs_status sdbs__check_can_open(const sdbs__layout *layout, sdbs_error *error)
{
    if (sdbs__layout_is_dropping(layout))
        return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TABLE,
                          "table %s is being dropped; wait for that, or drop it again to finish it",
                          layout->table);
    if (layout->state == SDBS__CREATING)
        return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TABLE,
                          "table %s is only half created; wait for that, or create it again to "
                          "finish it",
                          layout->table);
    return SDBS_OK;
}

static void on_read(sdbs__task *task)
{
    open_op *self = SDBS__STEP(task, open_op);
    sdbs_result result = {0};

    if (!sdbs__task_failed(task) &&
        sdbs__check_can_open(self->seen.layout, &task->error) == SDBS_OK &&
        !(result.table = sdbs__table_new(task->loop->client, &self->seen)))
        (void)SDBS__NO_MEMORY(&task->error);
    sdbs__operation_complete(&self->operation, &result);
    sdbs_table_close(result.table);
    sdbs__lease_release(&self->seen);
    free(self);
}

sdbs_status sdbs__open_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                              sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__table_name_check(op->table_name, error) < 0 ||
        sdbs__call_options_load(&options, op->options, SDBS__HONOURS_NONE, error) < 0)
        return error->status;

    open_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    snprintf(self->name, sizeof(self->name), "%s", op->table_name);
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__catalog_read_layout(&self->seen, &self->operation.task, self->name, on_read);
    return SDBS_OK;
}
