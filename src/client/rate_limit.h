/*
 * Finding the rate of writes that a domain takes, from its answers alone. Each second is a round.
 * After one with a 503, the rate drops a little below what was accepted; after one without, it
 * creeps up. The step up has a fixed part, so that clients who share a domain reach equal shares.
 */
#ifndef SDBS_CLIENT_RATE_LIMIT_H
#define SDBS_CLIENT_RATE_LIMIT_H

#include "os/os.h"

/* Zeroed, it holds nothing back. */
typedef struct sdbs__rate_limit {
    double rate; /* requests a second, or 0 for no limit */
    sdbs__time next_slot;

    sdbs__time round_start; /* 0 until a 503 starts one */
    unsigned accepted;
    unsigned throttled;

    unsigned clean_rounds; /* in a row */
    unsigned steps_up;     /* in those */
    unsigned throttled_rounds;
    double early_yield; /* writes a second that were accepted early in those throttled rounds */
} sdbs__rate_limit;

/* Takes note of the service's answer to a write. */
void sdbs__rate_limit_record(sdbs__rate_limit *limit, bool throttled, sdbs__time now);

/* The next time to write, which may be past. That slot is booked unless it is after `latest`. */
sdbs__time sdbs__rate_limit_book(sdbs__rate_limit *limit, sdbs__time now, sdbs__time latest);

#endif
