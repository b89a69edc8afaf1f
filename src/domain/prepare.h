/* Checking a user's operation on a plain domain, and turning it into a request. */
#ifndef SDBS_DOMAIN_PREPARE_H
#define SDBS_DOMAIN_PREPARE_H

#include "client/request.h"

/* A get's request borrows `op->item`. */
sdbs_status sdbs__prepare_action(sdbs__request *request, const sdbs_op *op,
                                 const sdbs_call_options *options, sdbs_error *error);

sdbs_status sdbs__expression_check(const char *expression, sdbs_error *error);

#endif
