#include "sdbshard/id.h"

enum {
    DEFAULT_WRITES_PER_SECOND = 25,
    SECONDS_PER_HOUR = 3600
};

uint64_t sdbs_plan_domains(uint64_t requests_per_hour, uint32_t writes_per_second)
{
    uint64_t rate = writes_per_second ? writes_per_second : DEFAULT_WRITES_PER_SECOND;

    return requests_per_hour == 0 ? 1 : (requests_per_hour - 1) / (rate * SECONDS_PER_HOUR) + 1;
}
