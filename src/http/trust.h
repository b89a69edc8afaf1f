/*
 * The system's certificates. libcurl may know them both as a bundle and as a directory, and given
 * both, it parses the whole bundle for every connection. So it is given one, and the other only if
 * that fails to verify the server. The same servers pass.
 */
#ifndef SDBS_HTTP_TRUST_H
#define SDBS_HTTP_TRUST_H

#include <curl/curl.h>
#include <stdbool.h>

typedef enum sdbs__trust {
    SDBS__TRUST_DEFAULT, /* libcurl has no such choice */
    SDBS__TRUST_DIRECTORY,
    SDBS__TRUST_BUNDLE
} sdbs__trust;

/* The cheaper one with this libcurl. */
sdbs__trust sdbs__trust_first(void);

static inline sdbs__trust sdbs__trust_other(sdbs__trust trust)
{
    return trust == SDBS__TRUST_BUNDLE ? SDBS__TRUST_DIRECTORY : SDBS__TRUST_BUNDLE;
}

/* Each makes the handle trust nothing else. False for lack of memory. */
bool sdbs__trust_system(CURL *easy, sdbs__trust trust);
bool sdbs__trust_file(CURL *easy, const char *path);

#endif
