/* How busy this gateway keeps each domain, from samples of its client's counters. */
#ifndef SDBS_GATEWAY_ADMIN_TRAFFIC_H
#define SDBS_GATEWAY_ADMIN_TRAFFIC_H

#include "sdbshard/admin.h"
#include "sdbshard/stats.h"

typedef struct traffic_sample {
    sdbs_stats *stats; /* NULL, which has no domains, if memory ran out */
    int64_t taken_at_ms;
} traffic_sample;

/* Free its `stats`. */
traffic_sample traffic_sample_take(sdbs_client *client);

/* Each is a number a second. */
typedef struct rates {
    double requests;
    double writes;
    double throttles;
    double pace; /* that writes are held to, or 0 */
} rates;

rates traffic_between(const traffic_sample *earlier, const traffic_sample *later,
                      const sdbs_shard_info *domain);

#endif
