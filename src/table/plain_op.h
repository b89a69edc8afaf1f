/* Operations on plain domains, which may have to keep out of tables. */
#ifndef SDBS_TABLE_PLAIN_OP_H
#define SDBS_TABLE_PLAIN_OP_H

#include "engine/operation.h"

/* For any of the SDBS_OP_DOMAIN_ kinds. */
sdbs__submit_fn sdbs__plain_submit;

#endif
