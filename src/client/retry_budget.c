#include "client/retry_budget.h"

#include "base/macros.h"

/* This and the longest wait between tries bound the time to notice that an outage is over. */
#define TIME_PER_RETRY SDBS__MS(1500)

enum {
    CAPACITY = 10,
    /* With more than one, the callers that have waited come back in doubling waves. */
    RETRIES_PER_ANSWER = 2
};

bool sdbs__retry_budget_spend(sdbs__retry_budget *budget, sdbs__time now)
{
    sdbs__time full_at = SDBS__MAX(budget->full_at, now) + TIME_PER_RETRY;

    if (full_at - now > CAPACITY * TIME_PER_RETRY)
        return false;
    budget->full_at = full_at;
    return true;
}

void sdbs__retry_budget_earn(sdbs__retry_budget *budget)
{
    budget->full_at = SDBS__MAX(budget->full_at - RETRIES_PER_ANSWER * TIME_PER_RETRY, 0);
}
