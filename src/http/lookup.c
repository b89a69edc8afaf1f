#include "http/lookup.h"

#include <stdlib.h>
#include <string.h>

static sdbs__lookup *lookup_at(sdbs__link *link)
{
    return SDBS__OWNER(link, sdbs__lookup, link);
}

bool sdbs__lookups_can_be_shared(void)
{
    unsigned version = curl_version_info(CURLVERSION_NOW)->version_num;

    return version < CURL_VERSION_BITS(8, 15, 0) || version >= CURL_VERSION_BITS(8, 17, 0);
}

/* libcurl then detaches the resolver's thread, which frees what it holds when it returns. */
void sdbs__lookup_do_not_join(CURL *easy)
{
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#else
    (void)easy;
#endif
}

static const char *url_of(CURL *easy)
{
    char *url = NULL;

    curl_easy_getinfo(easy, CURLINFO_EFFECTIVE_URL, &url);
    return url ? url : "";
}

static curl_socket_t refuse_socket(void *data, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)data, (void)purpose, (void)address;
    return CURL_SOCKET_BAD;
}

/* The copy keeps the URL and the proxy, and lets go of what the transfer lent. */
static bool configure(sdbs__lookup *self, CURL *transfer)
{
    CURL *easy = self->easy = curl_easy_duphandle(transfer);

    if (!easy)
        return false;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, NULL);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, self->detail);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, NULL);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, NULL);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, NULL);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, refuse_socket);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, 0L);
    curl_easy_setopt(easy, CURLOPT_CURLU, NULL);
    return curl_easy_setopt(easy, CURLOPT_URL, url_of(transfer)) == CURLE_OK;
}

sdbs__lookup *sdbs__lookup_for(sdbs__link *lookups, sdbs__sockets *sockets, CURL *transfer)
{
    for (sdbs__link *link = lookups->next; link != lookups; link = link->next) {
        if (strcmp(url_of(lookup_at(link)->easy), url_of(transfer)) == 0)
            return lookup_at(link);
    }

    sdbs__lookup *self = calloc(1, sizeof(*self));
    if (!self)
        return NULL;
    if (!configure(self, transfer) || !sdbs__sockets_add(sockets, self->easy)) {
        curl_easy_cleanup(self->easy);
        free(self);
        return NULL;
    }
    sdbs__list_append(lookups, &self->link);
    return self;
}

sdbs__lookup *sdbs__lookup_find(sdbs__link *lookups, const CURL *easy)
{
    sdbs__link *link = lookups->next;

    while (lookup_at(link)->easy != easy)
        link = link->next;
    return lookup_at(link);
}

void sdbs__lookup_free(sdbs__lookup *lookup, sdbs__sockets *sockets)
{
    sdbs__list_remove(&lookup->link);
    sdbs__sockets_remove(sockets, lookup->easy);
    curl_easy_cleanup(lookup->easy);
    free(lookup);
}

void sdbs__lookups_abandon(sdbs__link *lookups, sdbs__sockets *sockets)
{
    while (!sdbs__list_is_empty(lookups)) {
        sdbs__lookup *lookup = lookup_at(sdbs__list_shift(lookups));

        sdbs__lookup_do_not_join(lookup->easy);
#if CURL_AT_LEAST_VERSION(8, 20, 0)
        curl_multi_setopt(sockets->multi, CURLMOPT_QUICK_EXIT, 1L);
#endif
        sdbs__lookup_free(lookup, sockets);
    }
}
