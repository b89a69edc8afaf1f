/* One page of a query on a table, as an operation. */
#ifndef SDBS_SELECT_PAGE_OP_H
#define SDBS_SELECT_PAGE_OP_H

#include "engine/operation.h"

/* For SDBS_OP_TABLE_SELECT. */
sdbs__submit_fn sdbs__select_submit;

#endif
