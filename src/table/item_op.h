/* The operations on one item of a table. */
#ifndef SDBS_TABLE_ITEM_OP_H
#define SDBS_TABLE_ITEM_OP_H

#include "domain/operation.h"

/* For any of the SDBS_OP_TABLE_ kinds. */
sdbs__submit_fn sdbs__table_submit;

#endif
