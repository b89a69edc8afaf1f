#include "table/plain_op.h"

#include "domain/domain_op.h"

sdbs_status sdbs__plain_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                               sdbs_error *error)
{
    return sdbs__domain_submit(loop, op, completion, error);
}
