/* What a cutoff does to a fence. */
#ifndef SDBS_CLIENT_CUTOFF_H
#define SDBS_CLIENT_CUTOFF_H

#include "client/request.h"

static inline bool sdbs__cutoff_has_come(const sdbs__cutoff *cutoff)
{
    return cutoff->expires_at && sdbs__now() >= cutoff->send_by;
}

/* Makes the fence end by the cutoff, until it is next renewed. */
static inline void sdbs__fence_shorten(sdbs__fence *fence, const sdbs__cutoff *cutoff)
{
    if (!cutoff->expires_at)
        return;
    fence->expires_at = SDBS__MIN(fence->expires_at, cutoff->expires_at);
    fence->send_by = SDBS__MIN(fence->send_by, cutoff->send_by);
}

#endif
