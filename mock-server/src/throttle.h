/* The limit on each domain's writes: a bucket that holds one second's worth and drains evenly. */
#ifndef SDBS_MOCK_THROTTLE_H
#define SDBS_MOCK_THROTTLE_H

#include "base/list.h"
#include "common.h"
#include "server/reply.h"

/* Counts a write to the domain, or refuses the request. `rate` is in writes a second. */
bool sdbs__mock_throttle_admit(sdbs__link *buckets, int64_t domain_id, int64_t rate,
                               server_reply *reply);

void sdbs__mock_throttle_clear(sdbs__link *buckets);

#endif
