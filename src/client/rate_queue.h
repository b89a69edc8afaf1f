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

#endif
