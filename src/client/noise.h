/*
 * The 503s that a domain gives whatever the rate, as against those of its limit. Each answer earns
 * an allowance for some. Every client starts with the same, so that they share a limit fairly.
 */
#ifndef SDBS_CLIENT_NOISE_H
#define SDBS_CLIENT_NOISE_H

#include <stdbool.h>

/* A larger share of 503s is never taken for noise. */
#define SDBS__MOST_NOISE 0.45

/* Zeroed, none has been seen. */
typedef struct sdbs__noise {
    double share;  /* of 503s, that slowing down has failed to stop */
    double excess; /* 503s beyond the allowance, which later rounds work off */
} sdbs__noise;

/* Takes note of a round, and says whether noise can account for its 503s. */
bool sdbs__noise_excuses(sdbs__noise *noise, unsigned answers, unsigned throttled, bool is_paced);

#endif
