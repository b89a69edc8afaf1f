/* A domain's token bucket of retries. Answers fill it, and time does so slowly. */
#ifndef SDBS_CLIENT_RETRY_BUDGET_H
#define SDBS_CLIENT_RETRY_BUDGET_H

#include "os/os.h"

/* Zeroed, it is full. */
typedef struct sdbs__retry_budget {
    sdbs__time full_at; /* if no answer comes */
} sdbs__retry_budget;

/* Takes one retry, if there is one. */
bool sdbs__retry_budget_spend(sdbs__retry_budget *budget, sdbs__time now);

/* Takes note of an answer that needs no retry. */
void sdbs__retry_budget_earn(sdbs__retry_budget *budget);

#endif
