#include "engine/tally.h"

#include <assert.h>

const sdbs__time sdbs__latency_bounds[SDBS__LATENCY_BOUNDS] = {
    SDBS__MS(1),    SDBS__MS(2),    SDBS__MS(5),     SDBS__MS(10),    SDBS__MS(25),
    SDBS__MS(50),   SDBS__MS(100),  SDBS__MS(250),   SDBS__MS(500),   SDBS__MS(1000),
    SDBS__MS(2500), SDBS__MS(5000), SDBS__MS(10000), SDBS__MS(30000), SDBS__MS(60000),
};

void sdbs__tally_add(sdbs__tally *tally, sdbs_status status, const sdbs_cost *cost,
                     sdbs__time started_at)
{
    /* The caller of a domain that is a table asks the table next, and that is what counts. */
    if (!tally || status == SDBS_ERR_IS_TABLE)
        return;

    sdbs__time latency = sdbs__now() - started_at;
    bool is_error = status < 0 && status != SDBS_ERR_NOT_FOUND;
    size_t bound = 0;

    assert(-status < SDBS__STATUS_SLOTS);
    while (bound < SDBS__LATENCY_BOUNDS && latency > sdbs__latency_bounds[bound])
        bound++;

    sdbs__lock();
    tally->operations++;
    tally->cost.requests += cost->requests;
    tally->cost.throttles += cost->throttles;
    tally->cost.box_usage += cost->box_usage;
    tally->latency_us += (uint64_t)latency;
    tally->within[bound]++;
    if (is_error && -status < SDBS__STATUS_SLOTS)
        tally->errors[-status]++;
    sdbs__unlock();
}
