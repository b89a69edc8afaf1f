/* A user's batch of puts or deletes on a table. */
#ifndef SDBS_TABLE_BATCH_OP_H
#define SDBS_TABLE_BATCH_OP_H

#include "engine/operation.h"

/* For SDBS_OP_TABLE_BATCH_PUT and SDBS_OP_TABLE_BATCH_DELETE. */
sdbs__submit_fn sdbs__batch_submit;

#endif
