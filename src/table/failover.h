/*
 * Keeping writes going while one of a table's domains is down, or is full and cannot be rotated
 * out (H1-H5). Each function is about the router's shard, under the router's lease.
 */
#ifndef SDBS_TABLE_FAILOVER_H
#define SDBS_TABLE_FAILOVER_H

#include "table/router.h"

/* How long an insert that has somewhere else to go waits for a rotation. */
#define SDBS__ROTATION_WAIT SDBS__MS(2000)

bool sdbs__shard_is_down(const sdbs__router *router);

/* Whether it is full, and a rotation has just failed. */
bool sdbs__shard_is_stuck(const sdbs__router *router);

/* Whether another active domain is neither down nor full. */
bool sdbs__failover_is_possible(const sdbs__router *router);

/* Whether inserts should skip to another number. If the domain is down, this may start a probe. */
bool sdbs__failover_is_due(const sdbs__router *router, const sdbs__task *task);

/* Waits for a probe, which brings sdbs__shard_is_down() up to date. */
void sdbs__failover_probe(const sdbs__router *router, sdbs__task *task, sdbs__step *next);

/* Whether to try a rotation, rather than skip to another number at once (H4). */
bool sdbs__failover_claim_rotation(const sdbs__router *router);

/* Keeps inserts away from the full domain, for the longer the more time the rotation wasted. */
void sdbs__failover_note_failed_rotation(const sdbs__router *router, sdbs__time wasted);

/* Frees an insert from a domain that has stopped answering while others have not (H3). Zeroed is
 * idle. */
typedef struct sdbs__watchdog {
    sdbs__timer timer;
    sdbs__task *task;
    const sdbs__router *router;
    sdbs__time checked_at;
    bool has_probed;  /* at that check */
    unsigned strikes; /* checks in a row at which only other domains had answered */
} sdbs__watchdog;

/* Watches the child that `task` waits for, and may cancel it. */
void sdbs__watchdog_start(sdbs__watchdog *self, sdbs__task *task, const sdbs__router *router);

/* Call it when that wait ends. True if the task has failed only because the watchdog ended it. */
bool sdbs__watchdog_stop(sdbs__watchdog *self);

#endif
