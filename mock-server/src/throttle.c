#include "throttle.h"

#include <inttypes.h>
#include <stdlib.h>

#include "clock.h"

enum {
    BURST_MS = 1000,
    WRITE_COST = 1000 /* so that a bucket drains by `rate` each millisecond */
};

typedef struct bucket {
    sdbs__link link; /* in order of `drained_ms` */
    int64_t domain_id;
    int64_t level;
    int64_t drained_ms;
} bucket;

static bucket *bucket_at(sdbs__link *link)
{
    return SDBS__OWNER(link, bucket, link);
}

static void forget_empty(sdbs__link *buckets, int64_t now_ms)
{
    while (!sdbs__list_is_empty(buckets) &&
           now_ms - bucket_at(buckets->next)->drained_ms >= BURST_MS)
        free(bucket_at(sdbs__list_shift(buckets)));
}

/* Takes the domain's bucket out of the list, or makes one. NULL for lack of memory. */
static bucket *take(sdbs__link *buckets, int64_t domain_id, int64_t now_ms)
{
    for (sdbs__link *link = buckets->previous; link != buckets; link = link->previous) {
        if (bucket_at(link)->domain_id == domain_id) {
            sdbs__list_remove(link);
            return bucket_at(link);
        }
    }

    bucket *made = malloc(sizeof(*made));
    if (made)
        *made = (bucket){.domain_id = domain_id, .drained_ms = now_ms};
    return made;
}

bool sdbs__mock_throttle_admit(sdbs__link *buckets, int64_t domain_id, int64_t rate,
                               server_reply *reply)
{
    int64_t now_ms = sdbs__mock_monotonic_ms();
    int64_t capacity = rate * BURST_MS;

    forget_empty(buckets, now_ms);
    bucket *own = take(buckets, domain_id, now_ms);
    if (!own)
        return REFUSE(reply, InternalError, "The server failed: out of memory.");
    sdbs__list_append(buckets, &own->link);

    int64_t level = SDBS__MIN(own->level, capacity); /* the rate may have been lowered */
    own->level = SDBS__MAX(level - (now_ms - own->drained_ms) * rate, 0);
    own->drained_ms = now_ms;
    if (own->level + WRITE_COST > capacity)
        return REFUSE(reply, ServiceUnavailable,
                      "The domain takes %" PRId64 " writes a second. Try again later.", rate);
    own->level += WRITE_COST;
    return true;
}

void sdbs__mock_throttle_clear(sdbs__link *buckets)
{
    while (!sdbs__list_is_empty(buckets))
        free(bucket_at(sdbs__list_shift(buckets)));
}
