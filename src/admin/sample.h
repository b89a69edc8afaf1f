/* Estimating from a sample of a domain's items how a split would divide its bytes. */
#ifndef SDBS_ADMIN_SAMPLE_H
#define SDBS_ADMIN_SAMPLE_H

#include "base/text.h"
#include "engine/task.h"
#include "route/shard.h"

typedef struct sdbs__balance {
    double smaller_half; /* a share, from 0 to 0.5 */
    sdbs__short_text heaviest_key;
    double heaviest_share;
} sdbs__balance;

/* Sequential code. Each request gets `timeout_ms` afresh. */
sdbs_status sdbs__sample(sdbs__balance *out, sdbs__task *task, const sdbs__layout *layout,
                         const sdbs__shard *shard, uint32_t timeout_ms);

#endif
