/*
 * When a read to an endpoint is late enough to send again, and whether that can be afforded.
 * Callers share it under sdbs__lock().
 */
#ifndef SDBS_CLIENT_HEDGE_POLICY_H
#define SDBS_CLIENT_HEDGE_POLICY_H

#include "os/os.h"
#include "wire/action.h"

/* Below this, a late reply is as likely to be a busy machine's doing as the service's. */
#define SDBS__LEAST_HEDGE_DELAY SDBS__MS(50)

/* Zeroed, it knows no latency and affords no hedge. */
typedef struct sdbs__hedge_policy {
    struct sdbs__latency {
        sdbs__time mean;
        sdbs__time deviation;
    } gets, selects;
    unsigned credit; /* in reads that were answered */
} sdbs__hedge_policy;

/* Learns from a read that was answered. */
void sdbs__hedge_policy_observe(sdbs__hedge_policy *policy, sdbs__action action,
                                sdbs__time latency);

/* How long to wait for a reply before hedging. */
sdbs__time sdbs__hedge_policy_delay(const sdbs__hedge_policy *policy, sdbs__action action);

/* Takes one hedge from the budget, if it has one. */
bool sdbs__hedge_policy_spend(sdbs__hedge_policy *policy);

#endif
