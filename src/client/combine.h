/*
 * Combined writes (B1, B2). A domain limits requests, so a write whose turn has come carries others
 * that the domain holds up, as one batch. Each passenger remains a request of its own, with its own
 * deadline, tries and uncertainty.
 */
#ifndef SDBS_CLIENT_COMBINE_H
#define SDBS_CLIENT_COMBINE_H

#include "client/classify.h"
#include "client/request.h"

typedef struct sdbs__request_task sdbs__request_task;

typedef enum sdbs__ride {
    SDBS__NO_RIDE,
    SDBS__ABOARD,  /* another request's attempt holds its write */
    SDBS__ARRIVED, /* that attempt's outcome is its own */
    SDBS__SET_DOWN /* that attempt failed for a reason that need not be its own */
} sdbs__ride;

/* Set it up with sdbs__combining_init(). */
typedef struct sdbs__combining {
    size_t most_together; /* the largest batch that it may join; 1 if it goes alone */

    /* As a carrier. */
    size_t batch_size;     /* of its last attempt; 1 if that held only its own write */
    sdbs__link passengers; /* tasks; one that stops waiting leaves the list, but not the batch */

    /* As a passenger. */
    bool has_rested;
    sdbs__ride ride;
    sdbs__failure_kind failure;
} sdbs__combining;

void sdbs__combining_init(sdbs__request_task *self);

/* Whether the request would go in a batch now, if it had company. */
bool sdbs__may_combine(const sdbs__request_task *self);

/* The action of the request's last attempt, unless that was a probe. */
sdbs__action sdbs__combined_action(const sdbs__request_task *self);

/*
 * Takes the writes that can go with this one from its domain's queue, and makes `batch` of them
 * all. They now wait for `next`. False if there are none.
 */
bool sdbs__combine_gather(sdbs__form *batch, sdbs__request_task *carrier, sdbs__step *next);

/*
 * Whether the service has refused the batch for what may be the fault of one write, or of its being
 * a batch. If so, each of its writes will go in a smaller one, or alone.
 */
bool sdbs__combine_split_up(sdbs__request_task *carrier);

/* Ends the passengers' waits. Those that have arrived get the carrier's outcome and `failure`. */
void sdbs__combine_unload(sdbs__request_task *carrier, sdbs__ride ride, sdbs__failure_kind failure);

/*
 * Offers a write that sleeps after a 503 as a passenger. It then needs no retry from the budget,
 * since it makes no request. Its next step must end the rest.
 */
void sdbs__combine_rest(sdbs__request_task *self);
void sdbs__combine_end_rest(sdbs__request_task *self);

/* The request's fence cannot be renewed, so this ends the waiting writes that have the same one. */
void sdbs__combine_share_lost_fence(const sdbs__request_task *self);

#endif
