/* Reading many items of a table by their IDs. */
#ifndef SDBS_SELECT_GET_MANY_H
#define SDBS_SELECT_GET_MANY_H

#include "engine/operation.h"

/* For SDBS_OP_TABLE_GET_MANY. */
sdbs__submit_fn sdbs__get_many_submit;

#endif
