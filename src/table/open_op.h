/* Opening a table that exists, as an operation. */
#ifndef SDBS_TABLE_OPEN_OP_H
#define SDBS_TABLE_OPEN_OP_H

#include "engine/operation.h"
#include "route/layout.h"

/* SDBS_ERR_NO_SUCH_TABLE if the table is only half created, or is being dropped. */
sdbs_status sdbs__check_can_open(const sdbs__layout *layout, sdbs_error *error);

/* For SDBS_OP_TABLE_OPEN. */
sdbs__submit_fn sdbs__open_submit;

#endif
