/* A limit on the replies to many requests together, which only the large ones can meet. */
#ifndef SDBS_HTTP_REPLY_CAP_H
#define SDBS_HTTP_REPLY_CAP_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

typedef struct sdbs__reply_cap {
    size_t each;   /* the bytes that any reply may have */
    size_t shared; /* what is left for their bytes beyond that */
} sdbs__reply_cap;

/* Whether a reply of `length` bytes may grow by `more`, which is then paid for. NULL is no cap. */
static inline bool sdbs__reply_cap_take(sdbs__reply_cap *cap, size_t length, size_t more)
{
    if (!cap || length + more <= cap->each)
        return true;

    size_t cost = SDBS__MIN(more, length + more - cap->each);
    if (cost > cap->shared)
        return false;
    cap->shared -= cost;
    return true;
}

#endif
