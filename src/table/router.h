/* Finding an ID's domain under a good lease, and routing again when the service disagrees. */
#ifndef SDBS_TABLE_ROUTER_H
#define SDBS_TABLE_ROUTER_H

#include "table/lease.h"

/* It serves one operation, which keeps the table alive. */
typedef struct sdbs__router {
    sdbs_table *table;
    sdbs__time started_at;
    sdbs__time not_before;    /* leases read earlier will not do */
    uint64_t missing_version; /* of the layout under which a domain was missing */
    unsigned absences;        /* of that domain since then */
    sdbs__time resume_at;     /* when to try it again */
    /* A write or journal note that has waited for the rate limit, only to find the layout changed,
     * does not wait again. Otherwise it might never be sent while a split changes the layout. */
    bool write_has_send_slot;
    bool note_has_send_slot;
    bool may_leave; /* its writes can all go elsewhere if the domain is down (H2) */
    sdbs__lease lease;
    sdbs__shard shard;
} sdbs__router;

void sdbs__router_init(sdbs__router *router, sdbs_table *table);
void sdbs__router_dispose(sdbs__router *router);

/* The first fills in `lease`, the second `shard` under that lease, and the third both. */
bool sdbs__router_lease(sdbs__router *router, sdbs__task *task, sdbs__step *retry);
bool sdbs__router_locate(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                         sdbs__step *retry);
bool sdbs__router_find(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                       sdbs__step *retry);

/* Whether the lease was read after `time` (C3). If not, `retry` must take a lease again. */
bool sdbs__router_is_later_than(sdbs__router *router, sdbs__task *task, sdbs__time time,
                                sdbs__step *retry);

/*
 * Whether a newer layout may explain the task's failure (G2): an expired lease, or a missing
 * domain. If so, this clears the failure, and the router's next lease is a newer one. It also
 * clears that of a write which has left a domain that is down, and that of a domain which may be
 * too new to have appeared, to be tried again after a pause (Q4).
 */
bool sdbs__router_must_reroute(sdbs__router *router, sdbs__task *task);

#endif
