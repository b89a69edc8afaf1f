/* One place to send requests: its URL, its credentials and its clock. */
#ifndef SDBS_CLIENT_ENDPOINT_H
#define SDBS_CLIENT_ENDPOINT_H

#include "client/hedge_policy.h"
#include "client/server_clock.h"
#include "config/sources.h"
#include "credentials/cache.h"

/* Its target and path never change after set-up. */
typedef struct sdbs__endpoint {
    sdbs__http_target target;
    const char *path; /* within the target's URL */
    sdbs__credential_cache credentials;
    sdbs__server_clock clock;
    sdbs__hedge_policy hedge_policy;
} sdbs__endpoint;

/* Fills a zeroed endpoint. Dispose of it even on failure. */
sdbs_status sdbs__endpoint_init(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error);
void sdbs__endpoint_dispose(sdbs__endpoint *endpoint);

#endif
