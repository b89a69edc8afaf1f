/* An endpoint's current credentials, which all threads share. They are renewed as a lease is. */
#ifndef SDBS_CREDENTIALS_CACHE_H
#define SDBS_CREDENTIALS_CACHE_H

#include "credentials/source.h"

/* Zeroed, with `current` or a source set, it is ready. */
typedef struct sdbs__credential_cache {
    sdbs__credential_source source;

    /* Under sdbs__lock(). The times count only if there is a source. */
    sdbs__credentials *current;
    sdbs__time fetched_at;
    sdbs__time refresh_at;
    sdbs__time usable_until;
} sdbs__credential_cache;

/*
 * chain.c. Fills a zeroed cache from the first source, in botocore's order, that is set up. STS is
 * reached with the proxy and certificates of `service`, which must outlive the cache.
 */
sdbs_status sdbs__credential_chain_resolve(sdbs__credential_cache *out,
                                           const sdbs__sources *sources,
                                           const sdbs__http_target *service, sdbs_error *error);

/* Gives a reference to credentials that are good now. If they are ageing, it starts a fetch too. */
bool sdbs__credential_cache_take(sdbs__credentials **out, sdbs__task *task,
                                 sdbs__credential_cache *cache, sdbs__step *retry);

/* Notes that the service refused these credentials, and tells whether others may be had. */
bool sdbs__credential_cache_invalidate(sdbs__credential_cache *cache,
                                       const sdbs__credentials *refused);

void sdbs__credential_cache_dispose(sdbs__credential_cache *cache);

#endif
