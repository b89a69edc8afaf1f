/*
 * A client that is told "full" takes its put for not stored, and may store it under another ID. But
 * it may have sent that put before, through a process that has since died (W3).
 */
#ifndef SDBS_TABLE_CONFIRM_FULL_H
#define SDBS_TABLE_CONFIRM_FULL_H

#include "table/router.h"
#include "table/write.h"

/*
 * For puts that the router's shard refused together at `refused_at`. It waits until no write from
 * before then can apply, and succeeds if the items hold the puts. SDBS_ERR_DOMAIN_FULL means that
 * they do not. Any other failure leaves the puts in doubt. It borrows the router and the puts.
 */
void sdbs__confirm_full(sdbs__task *parent, sdbs__router *router, sdbs__write *const *puts,
                        size_t count, sdbs__time refused_at, sdbs__step *next);

#endif
