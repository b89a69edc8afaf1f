#include "client/retry.h"

#include "client/client.h"

enum {
    FREE_TRIES = 3,
    LEAST_BRIEF_WAIT_US = 1000,
    MOST_BRIEF_WAIT_US = 5000
};

/* How many tries may fail in each way, unless the client sets one limit for all. */
static const size_t max_tries_by_kind[SDBS__FAILURE_KINDS] = {
    [SDBS__FINAL] = 1,      [SDBS__SKEWED] = 2,           [SDBS__OLD_CREDENTIALS] = 2,
    [SDBS__EXPIRED] = 8,    [SDBS__TOO_SLOW] = 3,         [SDBS__UNLIKELY] = 8,
    [SDBS__TRANSIENT] = 20, [SDBS__THROTTLED] = SIZE_MAX,
};

bool sdbs__retry_count_failure(sdbs__tries *tries, sdbs__failure_kind kind, size_t max_attempts)
{
    bool is_services_fault = kind > SDBS__EXPIRED;

    tries->failed++;
    tries->failed_by_kind[kind]++;
    tries->last_kind = kind;

    bool has_one_limit = max_attempts && is_services_fault;
    size_t used = has_one_limit ? tries->failed : tries->failed_by_kind[kind];
    size_t most = has_one_limit ? max_attempts : max_tries_by_kind[kind];

    /* The last try is free too, so that no call gives up on a domain that is already back. */
    tries->must_pay = is_services_fault && tries->failed >= FREE_TRIES && used + 1 < most;
    return used < most;
}

/* A 503 that is only noise says nothing of load, so waiting it out would be time lost. */
static bool met_only_noise(const sdbs__tries *tries, const sdbs__domain_stats *stats)
{
    if (tries->failed > 1 || tries->last_kind != SDBS__THROTTLED)
        return false;
    sdbs__lock();
    bool is_only_noise = sdbs__rate_limit_is_only_noise(&stats->rate_limit);
    sdbs__unlock();
    return is_only_noise;
}

void sdbs__retry_wait(sdbs__task *task, const sdbs__tries *tries, const sdbs__domain_stats *stats,
                      sdbs__step *next)
{
    if (met_only_noise(tries, stats))
        sdbs__task_sleep(
            task, sdbs__now() + (sdbs__time)sdbs__jitter(LEAST_BRIEF_WAIT_US, MOST_BRIEF_WAIT_US),
            next);
    else
        sdbs__task_back_off(task, tries->failed, next);
}

bool sdbs__retry_pay(sdbs__task *task, sdbs__tries *tries, sdbs__domain_stats *stats,
                     sdbs__step *retry)
{
    if (!tries->must_pay)
        return true;

    sdbs__lock();
    tries->must_pay = !sdbs__retry_budget_spend(&stats->retry_budget, sdbs__now());
    sdbs__unlock();
    if (!tries->must_pay)
        return true;

    sdbs__retry_count_failure(tries, tries->last_kind, task->loop->client->max_attempts);
    sdbs__retry_wait(task, tries, stats, retry);
    return false;
}
