/* Taking a URL apart, as libcurl will when it connects. */
#ifndef SDBS_HTTP_URL_H
#define SDBS_HTTP_URL_H

#include "base/error.h"
#include "http/http.h"

/* A part is NULL if the URL lacks it, and all are if the text is no URL. */
typedef struct sdbs__url {
    char *scheme;
    char *user;
    char *host;
    char *port; /* NULL for the scheme's default too */
    char *path;
    char *query;
} sdbs__url;

/* False for lack of memory. Dispose of it either way. */
bool sdbs__url_parse(sdbs__url *out, const char *text);
void sdbs__url_dispose(sdbs__url *url);

/* Checks a URL, which messages call `name`, and sets a zeroed target's URL and host from it. */
sdbs_status sdbs__http_target_init(sdbs__http_target *out, const char *url, const char *name,
                                   sdbs_error *error);
const char *sdbs__http_target_path(const sdbs__http_target *target);
void sdbs__http_target_dispose(sdbs__http_target *target);

#endif
