/*
 * Finding the rate of writes that a domain takes, from its answers alone. Each second is a round.
 * After one that met the limit, the rate drops a little below what was accepted; after any other,
 * it creeps up. The step up has a fixed part, so that clients who share a domain reach equal
 * shares.
 *
 * A limit's 503s begin when the rate reaches it, and stop when the rate is cut. Noise goes on
 * whatever the rate. So a round met the limit if its 503s end a long run without any, or if they
 * are more than noise accounts for.
 */
#ifndef SDBS_CLIENT_RATE_LIMIT_H
#define SDBS_CLIENT_RATE_LIMIT_H

#include "client/noise.h"
#include "os/os.h"

/* Zeroed, it holds nothing back. */
typedef struct sdbs__rate_limit {
    double rate; /* requests a second, or 0 for no limit */
    sdbs__time next_slot;
    sdbs__noise noise;

    sdbs__time round_start; /* 0 before the first */
    unsigned accepted;
    unsigned throttled;

    /* Runs of rounds, up to the last. */
    unsigned clean_rounds;  /* with no 503 */
    unsigned failed_rounds; /* with nothing else */
    bool was_refused;       /* all through the last round */
    unsigned calm_rounds;   /* with no cut */
    unsigned cut_rounds;

    unsigned steps_up;  /* since the last 503 */
    double early_yield; /* writes a second that were accepted early in the run of cuts */

    /* The last round's cut, for a later round that shows it to have been needless. */
    struct sdbs__rate_cut {
        bool was_sudden; /* the round before it was calm */
        double rate_before;
        double share; /* of 503s, if it began the pacing */
    } cut;
} sdbs__rate_limit;

/* Takes note of the service's answer to a write. */
void sdbs__rate_limit_record(sdbs__rate_limit *limit, bool throttled, sdbs__time now);

/* The next time to write, which may be past. That slot is booked unless it is after `latest`. */
sdbs__time sdbs__rate_limit_book(sdbs__rate_limit *limit, sdbs__time now, sdbs__time latest);

/* Whether the last round had 503s, yet gave no reason to pace. */
bool sdbs__rate_limit_is_only_noise(const sdbs__rate_limit *limit);

#endif
