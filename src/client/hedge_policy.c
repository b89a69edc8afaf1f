#include "client/hedge_policy.h"

#include <stdlib.h>

#include "base/macros.h"

enum {
    READS_PER_HEDGE = 25,
    MAX_SAVED_HEDGES = 10
};

/* The mean and deviation are smoothed as TCP's are, in RFC 6298. */
void sdbs__hedge_policy_observe(sdbs__hedge_policy *policy, sdbs__action action, sdbs__time latency)
{
    struct sdbs__latency *known = action == SDBS__SELECT ? &policy->selects : &policy->gets;

    policy->credit = SDBS__MIN(policy->credit + 1, MAX_SAVED_HEDGES * READS_PER_HEDGE);
    if (known->mean == 0) {
        known->mean = latency;
        return;
    }

    /* One straggler must not hide the next, so it counts as only just late. */
    sdbs__time error = SDBS__MIN(latency, sdbs__hedge_policy_delay(policy, action)) - known->mean;
    known->deviation += (llabs(error) - known->deviation) / 4;
    known->mean += error / 8;
}

sdbs__time sdbs__hedge_policy_delay(const sdbs__hedge_policy *policy, sdbs__action action)
{
    const struct sdbs__latency *known = action == SDBS__SELECT ? &policy->selects : &policy->gets;

    return SDBS__MAX(known->mean + SDBS__MAX(known->mean, 4 * known->deviation),
                     SDBS__LEAST_HEDGE_DELAY);
}

bool sdbs__hedge_policy_spend(sdbs__hedge_policy *policy)
{
    if (policy->credit < READS_PER_HEDGE)
        return false;
    policy->credit -= READS_PER_HEDGE;
    return true;
}
