#include "traffic.h"

#include <string.h>

#include "gateway/clock.h"

traffic_sample traffic_sample_take(sdbs_client *client)
{
    traffic_sample sample = {.taken_at_ms = monotonic_ms()};

    sdbs_client_stats(&sample.stats, client, NULL);
    return sample;
}

/* They are sorted by location and domain. A domain that is not there has had no traffic. */
static sdbs_domain_stats counters_of(const sdbs_stats *stats, const sdbs_shard_info *domain)
{
    for (size_t low = 0, high = sdbs_stats_count(stats); low < high;) {
        size_t middle = low + (high - low) / 2;
        const sdbs_domain_stats *one = sdbs_stats_at(stats, middle);
        int order = strcmp(one->location, domain->location);

        if (order == 0)
            order = strcmp(one->domain, domain->domain);
        if (order == 0)
            return *one;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (sdbs_domain_stats){0};
}

rates traffic_between(const traffic_sample *earlier, const traffic_sample *later,
                      const sdbs_shard_info *domain)
{
    double seconds = (double)(later->taken_at_ms - earlier->taken_at_ms) / 1000;

    if (!earlier->stats || !later->stats || seconds <= 0)
        return (rates){0};

    const sdbs_domain_stats before = counters_of(earlier->stats, domain);
    const sdbs_domain_stats after = counters_of(later->stats, domain);
    return (rates){
        .requests = (double)(after.requests - before.requests) / seconds,
        .writes = (double)(after.writes - before.writes) / seconds,
        .throttles = (double)(after.throttles - before.throttles) / seconds,
        /* The client keeps the last pace for as long as nobody writes. */
        .pace = after.writes > before.writes ? after.write_rate : 0,
    };
}
