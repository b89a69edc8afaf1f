/*
 * Where a loop's writes wait for a send slot under one domain's rate limit. They hold no connection
 * meanwhile. Only the first has a slot booked, so a change of rate takes effect at once.
 */
#ifndef SDBS_CLIENT_RATE_QUEUE_H
#define SDBS_CLIENT_RATE_QUEUE_H

#include "client/domain_stats.h"
#include "engine/task.h"

/* Whether the task may write now. If not, `next` runs when it may, or with the failure. */
bool sdbs__rate_queue_pass(sdbs__task *task, sdbs__domain_stats *stats, bool goes_first,
                           sdbs__step *next);

/* The tasks that one domain holds up on one loop. Any may be taken out of its list. */
typedef struct sdbs__held_writes {
    sdbs__link waiting; /* for a slot, in their order */
    sdbs__link resting; /* after a 503 */
} sdbs__held_writes;

/* NULL if there are none. */
sdbs__held_writes *sdbs__rate_queue_held(sdbs_loop *loop, const sdbs__domain_stats *stats);

/* Lists a task that sleeps as resting, if memory allows. Call the second before its next wait. */
void sdbs__rate_queue_begin_rest(sdbs__task *task, sdbs__domain_stats *stats);
void sdbs__rate_queue_end_rest(sdbs__task *task, const sdbs__domain_stats *stats);

#endif
