/*
 * While a split copies, a write to a moving item is first noted in the journal under the current
 * round (C1). The migrator replays a round only after every lease that showed it has ended, so the
 * note serves for as long as the writer's leases show that round.
 */
#ifndef SDBS_TABLE_JOURNAL_H
#define SDBS_TABLE_JOURNAL_H

#include "table/router.h"
#include "table/write.h"

#define SDBS__JOURNAL_FIELD "round"

/*
 * Sends one write or a batch to the router's shard under its lease, after any notes that they need.
 * It borrows the router and the writes, and keeps each write's uncertainty up to date. Pass a
 * failure to sdbs__router_must_reroute().
 */
void sdbs__send_journaled(sdbs__task *parent, sdbs__router *router, sdbs__action action,
                          sdbs__write *const *writes, size_t count, sdbs__step *next);

#endif
