/* Users' operations on plain domains. */
#ifndef SDBS_DOMAIN_DOMAIN_OP_H
#define SDBS_DOMAIN_DOMAIN_OP_H

#include "engine/operation.h"

/* For any of the SDBS_OP_DOMAIN_ kinds. */
sdbs__submit_fn sdbs__domain_submit;

sdbs_status sdbs__expression_check(const char *expression, sdbs_error *error);

#endif
