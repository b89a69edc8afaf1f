/*
 * DNS look-ups that belong to no transfer. Left alone, libcurl starts a resolver thread for each
 * transfer, and joins it when the transfer times out or is removed, which freezes the loop. So the
 * transfers to one URL wait for a single look-up, which fills libcurl's cache and may outlive them.
 */
#ifndef SDBS_HTTP_LOOKUP_H
#define SDBS_HTTP_LOOKUP_H

#include "base/list.h"
#include "http/sockets.h"

/* A copy of a transfer that never connects. Its CURLINFO_PRIVATE is NULL. */
typedef struct sdbs__lookup {
    sdbs__link link;
    CURL *easy;
    char detail[CURL_ERROR_SIZE];
} sdbs__lookup;

/*
 * libcurl 8.16 caches a transfer's refusal to resolve as "no such host", and 8.15 is untried. With
 * those, each transfer has a look-up of its own.
 */
bool sdbs__lookups_can_be_shared(void);

/* Has libcurl leave a handle's look-up behind when the handle is removed, if it can. */
void sdbs__lookup_do_not_join(CURL *easy);

/* The look-up for a transfer's URL, which is started if need be. NULL for lack of memory. */
sdbs__lookup *sdbs__lookup_for(sdbs__link *lookups, sdbs__sockets *sockets, CURL *transfer);

/* The one whose handle this is. */
sdbs__lookup *sdbs__lookup_find(sdbs__link *lookups, const CURL *easy);

static inline bool sdbs__lookup_succeeded(CURLcode code)
{
    return code == CURLE_COULDNT_CONNECT;
}

/* For one that has ended. */
void sdbs__lookup_free(sdbs__lookup *lookup, sdbs__sockets *sockets);

/* Frees them all. Where libcurl cannot abandon one, this waits for it. */
void sdbs__lookups_abandon(sdbs__link *lookups, sdbs__sockets *sockets);

#endif
