/*
 * When a failed request is sent again. Each keeps a schedule of tries. Its later ones draw on a
 * budget that the domain's answers earn, and a try that the budget cannot pay for is skipped. So
 * the callers of a domain that is down send it a trickle between them, and each sees at its next
 * try that the domain is back.
 */
#ifndef SDBS_CLIENT_RETRY_H
#define SDBS_CLIENT_RETRY_H

#include "client/classify.h"
#include "client/domain_stats.h"
#include "engine/task.h"

/* One request's tries, skipped ones included. Zeroed, none has failed. */
typedef struct sdbs__tries {
    size_t failed;
    size_t failed_by_kind[SDBS__FAILURE_KINDS];
    sdbs__failure_kind last_kind;
    bool must_pay; /* for the next */
} sdbs__tries;

/* Counts a failed try, and says whether another follows. `max_attempts` is the client's, or 0. */
bool sdbs__retry_count_failure(sdbs__tries *tries, sdbs__failure_kind kind, size_t max_attempts);

/* Waits until the next try is due. */
void sdbs__retry_wait(sdbs__task *task, const sdbs__tries *tries, const sdbs__domain_stats *stats,
                      sdbs__step *next);

/* Whether the try that is due may be sent. If not, it is skipped, and `retry` runs at the next. */
bool sdbs__retry_pay(sdbs__task *task, sdbs__tries *tries, sdbs__domain_stats *stats,
                     sdbs__step *retry);

#endif
