/* The one entry to the loop. It is here because this is the first layer that knows every kind. */
#include "base/options.h"
#include "domain/action.h"
#include "select/page_op.h"
#include "table/item_op.h"

static sdbs_status submit(sdbs_loop *loop, const sdbs_op *given, sdbs__completion completion,
                          sdbs_error *error)
{
    sdbs_op op;

    if (sdbs__loop_is_inherited(loop))
        return sdbs__loop_check_can_run(loop, error);
    if (loop->closing)
        return SDBS__FAIL(error, SDBS_ERR_CANCELLED, "the loop is closing, and takes no more work");
    if (sdbs__options_copy(&op, sizeof(op), given, error) < 0)
        return error->status;

    if (op.kind >= SDBS_OP_DOMAIN_CREATE && op.kind <= SDBS_OP_DOMAIN_SELECT)
        return sdbs__domain_submit(loop, &op, completion, error);
    if (op.kind >= SDBS_OP_TABLE_INSERT && op.kind <= SDBS_OP_TABLE_DELETE_ITEM)
        return sdbs__table_submit(loop, &op, completion, error);
    if (op.kind == SDBS_OP_TABLE_SELECT)
        return sdbs__select_submit(loop, &op, completion, error);
    return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a kind of operation", (int)op.kind);
}

sdbs_status sdbs_loop_submit(sdbs_loop *loop, const sdbs_op *op, sdbs_result_fn *callback,
                             void *data, sdbs_error **err)
{
    sdbs_error error;

    if (!loop || !op || !callback)
        return sdbs__report_null_argument(err);

    sdbs_status status = submit(loop, op, (sdbs__completion){callback, data}, &error);
    if (status == SDBS_OK)
        sdbs__loop_tell_hooks(loop);
    return sdbs__report(status, &error, err);
}
