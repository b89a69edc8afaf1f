/* The totals of a kind of operation, from which a client's metrics are written. */
#ifndef SDBS_ENGINE_TALLY_H
#define SDBS_ENGINE_TALLY_H

#include "os/os.h"
#include "sdbshard/loop.h"

enum {
    SDBS__LATENCY_BOUNDS = 15,
    SDBS__STATUS_SLOTS = 64 /* more than the lowest status is below zero */
};

/* In rising order. */
extern const sdbs__time sdbs__latency_bounds[SDBS__LATENCY_BOUNDS];

/* Use it under sdbs__lock(). */
typedef struct sdbs__tally {
    uint64_t operations;
    sdbs_cost cost;
    uint64_t latency_us;
    uint64_t within[SDBS__LATENCY_BOUNDS + 1]; /* by the first bound that the latency kept to */
    uint64_t errors[SDBS__STATUS_SLOTS];       /* by negated status */
} sdbs__tally;

/* Counts an operation that has just ended. It takes the lock. `tally` may be NULL. */
void sdbs__tally_add(sdbs__tally *tally, sdbs_status status, const sdbs_cost *cost,
                     sdbs__time started_at);

#endif
