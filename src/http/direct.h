/* The options of libcurl that set a request for credentials apart from a request to SimpleDB. */
#ifndef SDBS_HTTP_DIRECT_H
#define SDBS_HTTP_DIRECT_H

#include <curl/curl.h>

#include "http/http.h"

/* False for lack of memory. `*headers` starts as NULL; free it either way, after the transfer. */
bool sdbs__direct_configure(CURL *easy, struct curl_slist **headers,
                            const sdbs__direct_request *request);

/* Wipes them too, since one may hold a token. */
void sdbs__direct_free_headers(struct curl_slist **headers);

#endif
