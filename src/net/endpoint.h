/* One place to send requests: its URL, its keys and its clock. */
#ifndef SDBS_NET_ENDPOINT_H
#define SDBS_NET_ENDPOINT_H

#include "net/keys/keyring.h"
#include "net/server_clock.h"
#include "net/setting.h"

struct curl_slist;

/* Only `keyring` and `clock` change after set-up. */
typedef struct sdbs__endpoint {
    char *url;
    char *host; /* as it is both signed and sent */
    char *path;
    char *ca_file; /* or NULL */
    char *proxy;   /* or NULL */
    struct curl_slist *headers;
    sdbs__keyring keyring;
    sdbs__server_clock clock;
} sdbs__endpoint;

/* Fills a zeroed endpoint. Dispose of it even on failure. */
sdbs_status sdbs__endpoint_init(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error);
void sdbs__endpoint_dispose(sdbs__endpoint *endpoint);

#endif
