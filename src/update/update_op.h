/* The operations that are exact updates. */
#ifndef SDBS_UPDATE_UPDATE_OP_H
#define SDBS_UPDATE_UPDATE_OP_H

#include "engine/operation.h"

/* Whether it is an update, an increment, or a put with `must_exist`. */
bool sdbs__is_update(const sdbs_op *op);

sdbs__submit_fn sdbs__update_submit;

#endif
