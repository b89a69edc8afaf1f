/* Dividing a batch among the domains of its items (W2). */
#ifndef SDBS_TABLE_SPREAD_H
#define SDBS_TABLE_SPREAD_H

#include "table/router.h"
#include "table/write.h"

/*
 * Calls sdbs__send_writes() for each domain's share under the router's lease, all at once. That
 * lease must know every tag. It borrows the writes, and fails as the first share to fail does.
 */
void sdbs__spread_writes(sdbs__task *parent, const sdbs__router *router, sdbs__write *const *writes,
                         size_t count, sdbs__step *next);

#endif
