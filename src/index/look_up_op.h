/* A look-up as an operation on a loop. */
#ifndef SDBS_INDEX_LOOK_UP_OP_H
#define SDBS_INDEX_LOOK_UP_OP_H

#include "engine/operation.h"

/* For SDBS_OP_TABLE_LOOK_UP. */
sdbs__submit_fn sdbs__look_up_submit;

#endif
