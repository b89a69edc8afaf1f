#ifndef SDBS_API_SUBMIT_H
#define SDBS_API_SUBMIT_H

#include "api/tallies.h"
#include "index/look_up_op.h"
#include "select/get_many.h"
#include "select/page_op.h"
#include "table/batch_op.h"
#include "table/item_op.h"
#include "table/open_op.h"
#include "table/plain_op.h"
#include "update/update_op.h"

/* Hands an operation to the layer that carries it out, for loops and blocking calls alike. */
static inline sdbs_status sdbs__submit(sdbs_loop *loop, const sdbs_op *op,
                                       sdbs__completion completion, sdbs_error *error)
{
    completion.tally = sdbs__tally_for(loop->client, op);
    if (op->kind >= SDBS_OP_DOMAIN_CREATE && op->kind <= SDBS_OP_DOMAIN_BATCH_DELETE)
        return sdbs__plain_submit(loop, op, completion, error);
    if (sdbs__is_update(op))
        return sdbs__update_submit(loop, op, completion, error);
    if ((op->kind >= SDBS_OP_TABLE_INSERT && op->kind <= SDBS_OP_TABLE_DELETE_ITEM) ||
        op->kind == SDBS_OP_TABLE_NEXT_ID)
        return sdbs__item_submit(loop, op, completion, error);
    if (op->kind == SDBS_OP_TABLE_BATCH_PUT || op->kind == SDBS_OP_TABLE_BATCH_DELETE)
        return sdbs__batch_submit(loop, op, completion, error);
    if (op->kind == SDBS_OP_TABLE_SELECT)
        return sdbs__select_submit(loop, op, completion, error);
    if (op->kind == SDBS_OP_TABLE_GET_MANY)
        return sdbs__get_many_submit(loop, op, completion, error);
    if (op->kind == SDBS_OP_TABLE_LOOK_UP)
        return sdbs__look_up_submit(loop, op, completion, error);
    if (op->kind == SDBS_OP_TABLE_OPEN)
        return sdbs__open_submit(loop, op, completion, error);
    return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a kind of operation", (int)op->kind);
}

#endif
