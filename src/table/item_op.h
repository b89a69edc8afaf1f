/* The operations on one item of a table. */
#ifndef SDBS_TABLE_ITEM_OP_H
#define SDBS_TABLE_ITEM_OP_H

#include "engine/operation.h"

/* For the SDBS_OP_TABLE_ kinds that name an item, insert one or take an ID for one. */
sdbs__submit_fn sdbs__item_submit;

/* Refuses an operation whose table does not belong to the loop's client. */
sdbs_status sdbs__table_op_check(const sdbs_loop *loop, const sdbs_op *op, sdbs_error *error);

#endif
