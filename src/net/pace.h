/*
 * Finding the rate of writes that a domain takes, from its answers alone. Each second is a round.
 * After one with a 503, the rate drops a little below what was accepted; after one without, it
 * creeps up. The step up has a fixed part, so that clients who share a domain reach equal shares.
 */
#ifndef SDBS_NET_PACE_H
#define SDBS_NET_PACE_H

#include "net/process.h"

/* Zeroed, it holds nothing back. */
typedef struct sdbs__pace {
    double rate; /* requests a second, or 0 for no limit */
    sdbs__time next_turn;

    sdbs__time round_start; /* 0 until a 503 starts one */
    unsigned accepted;
    unsigned throttled;

    unsigned clean_rounds; /* in a row */
    unsigned steps_up;     /* in those */
    unsigned throttled_rounds;
    double early_yield; /* writes a second that were accepted early in those throttled rounds */
} sdbs__pace;

/* Takes note of the service's answer to a write. */
void sdbs__pace_record(sdbs__pace *pace, bool throttled, sdbs__time now);

/* The next turn to write, which may be `now` or earlier. It is booked unless it is after `latest`.
 */
sdbs__time sdbs__pace_book(sdbs__pace *pace, sdbs__time now, sdbs__time latest);

#endif
