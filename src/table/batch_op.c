#include "table/batch_op.h"

sdbs_status sdbs__batch_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                               sdbs_error *error)
{
    (void)loop;
    (void)completion;
    return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a kind of operation", (int)op->kind);
}
