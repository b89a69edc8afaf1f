/*
 * An attempt at a read that, if its reply is late, sends a copy of itself and takes whichever is
 * answered first. To its request it is still one attempt, sent when the first was. So a lease that
 * starts from that time never starts later than the read that it rests on.
 */
#ifndef SDBS_CLIENT_HEDGE_H
#define SDBS_CLIENT_HEDGE_H

#include "client/domain_stats.h"
#include "client/endpoint.h"
#include "engine/task.h"

typedef struct sdbs__hedge {
    /* The caller sets these, and zeroes the rest. */
    sdbs__task *task; /* its `transfer` is kept to one that is running */
    sdbs__action action;
    sdbs__endpoint *endpoint;
    sdbs__domain_stats *stats;
    sdbs__transfer_fn *done; /* gets the task as its data */

    struct sdbs__hedge_runner {
        struct sdbs__hedge *hedge;
        sdbs__transfer *transfer; /* or NULL */
        sdbs__time sent_at;
    } first, copy;
    sdbs__time ends_at;
    sdbs__timer timer;
    sdbs__time looks_at; /* when that is due */
    bool is_decided;
} sdbs__hedge;

/*
 * As sdbs__http_start(), for a transfer that holds one of the loop's connections. `done` is called
 * once, with nothing left running. The hedge must not move until then.
 */
bool sdbs__hedge_start(sdbs__hedge *hedge, sdbs__transfer *transfer, sdbs__time time_limit);

#endif
