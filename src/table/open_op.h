/* Opening a table that exists, as an operation. */
#ifndef SDBS_TABLE_OPEN_OP_H
#define SDBS_TABLE_OPEN_OP_H

#include "engine/operation.h"

/* For SDBS_OP_TABLE_OPEN. */
sdbs__submit_fn sdbs__open_submit;

#endif
