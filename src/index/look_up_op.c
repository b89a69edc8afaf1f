#include "index/look_up_op.h"

#include <stdlib.h>
#include <string.h>

#include "base/attrs.h"
#include "domain/call_options.h"
#include "index/look_up.h"
#include "table/item_op.h"

typedef struct look_up_op {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs_item *sought; /* one pair */
    sdbs_item *wanted;
    sdbs__look_up look_up;
} look_up_op;

static void free_op(look_up_op *self)
{
    sdbs_table_close(self->table);
    sdbs_item_free(self->sought);
    sdbs_item_free(self->wanted);
    free(self);
}

static void on_looked_up(sdbs__task *task)
{
    look_up_op *self = SDBS__STEP(task, look_up_op);

    sdbs__operation_complete(&self->operation, &(sdbs_result){.item = self->look_up.item});
    free_op(self);
}

static sdbs_status copy_sought(sdbs_item **out, const sdbs_op *op, sdbs_error *error)
{
    if (!op->attr_name || !op->attr_value)
        return SDBS__NULL_ARGUMENT(error);

    const sdbs_attr given = {op->attr_name, strlen(op->attr_name), op->attr_value,
                             strlen(op->attr_value)};
    sdbs_attr pair;

    if (sdbs__attr_check(&pair, &given, error) < 0)
        return error->status;
    *out = sdbs__item_new("", 0, &pair, 1);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs__look_up_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                 sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__table_op_check(loop, op, error) < 0 ||
        sdbs__call_options_load(&options, op->options, SDBS__HONOURS_NAMES, error) < 0)
        return error->status;

    look_up_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (copy_sought(&self->sought, op, error) < 0 ||
        sdbs__options_names(&self->wanted, &options, error) < 0) {
        free_op(self);
        return error->status;
    }

    const sdbs_attr *pair = self->sought->attrs;
    self->table = sdbs__table_retain(op->table);
    self->look_up = (sdbs__look_up){pair->name, pair->value, pair->value_length, self->wanted,
                                    options.consistency != SDBS_READ_EVENTUAL};
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__look_up_item(&self->operation.task, self->table, &self->look_up, on_looked_up);
    return SDBS_OK;
}
