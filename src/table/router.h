/* Finding an ID's domain under a good lease, and refreshing when the service disagrees. */
#ifndef SDBS_TABLE_ROUTER_H
#define SDBS_TABLE_ROUTER_H

#include "table/lease.h"

/* It serves one operation, which keeps the table alive. */
typedef struct sdbs__router {
    sdbs_table *table;
    sdbs__time started_at;
    sdbs__time not_before;    /* leases read earlier will not do */
    uint64_t doubted_version; /* of the layout under which a domain was missing */
    sdbs__lease lease;
    sdbs__shard shard;
} sdbs__router;

void sdbs__router_init(sdbs__router *router, sdbs_table *table);

/* These fill in `lease`, then `shard` under that lease, or return false as sdbs__lease_take() does.
 */
bool sdbs__router_lease(sdbs__router *router, sdbs__task *task, sdbs__step *retry);
bool sdbs__router_locate(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                         sdbs__step *retry);

/* Both in one. */
bool sdbs__router_find(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                       sdbs__step *retry);

/*
 * A frozen split may switch at any moment, so a reply from its source counts only under a lease
 * that was read later. False if the router's is not; `retry` then runs, and must take a lease
 * again.
 */
bool sdbs__router_outlasts(sdbs__router *router, sdbs__task *task, sdbs__time answered_at,
                           sdbs__step *retry);

/* Clears the failure, and asks for a newer lease, if it is a missing domain that may be explained.
 */
bool sdbs__router_doubt(sdbs__router *router, sdbs__task *task);

/* Whether a failed request should be routed again under a newer lease. If so, clears the failure.
 */
bool sdbs__router_should_retry(sdbs__router *router, sdbs__task *task,
                               const sdbs__request *request);

void sdbs__router_dispose(sdbs__router *router);

#endif
