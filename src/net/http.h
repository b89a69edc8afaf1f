/* HTTP POSTs on kept-alive connections. Transfers, and their buffers, are pooled. */
#ifndef SDBS_NET_HTTP_H
#define SDBS_NET_HTTP_H

#include "base/list.h"
#include "net/endpoint.h"
#include "net/sockets.h"

/* A select page holds 1 MB of data, but tiny pairs can wrap that in 30 times as much markup. */
enum {
    SDBS__MAX_REPLY_BYTES = 64 * 1024 * 1024
};

typedef struct sdbs__http {
    sdbs__sockets sockets;
    sdbs__link running;
    sdbs__link idle;
} sdbs__http;

typedef struct sdbs__transfer sdbs__transfer;

/* The transfer returns to the pool afterwards. */
typedef void sdbs__transfer_fn(const sdbs__transfer *transfer, void *data);

struct sdbs__transfer {
    sdbs__buffer request;                 /* the caller fills this, */
    const sdbs__credentials *credentials; /* signs it with these, */
    bool expects_much;                    /* and says whether the reply is likely to be large */

    CURLcode result; /* CURLE_ABORTED_BY_CALLBACK if it was aborted */
    char detail[CURL_ERROR_SIZE];
    unsigned sends; /* above 1 if libcurl resent it on finding a reused connection dead */
    int http_status;
    int64_t date; /* the Date header in seconds since 1970, or -1 */
    sdbs__time date_arrived_at;
    sdbs__buffer reply;

    sdbs__link link;
    CURL *easy;
    const sdbs__endpoint *endpoint; /* NULL for a direct transfer */
    sdbs__transfer_fn *done;
    void *data;
    struct {
        char line[64];
        int64_t seconds;
    } last_date; /* it changes once a second, and is slow to parse */
};

/* The struct must not move afterwards. False for lack of memory; dispose of it even then. */
bool sdbs__http_init(sdbs__http *http, size_t max_connections);

/* An idle transfer, or NULL for lack of memory. It stays in the pool until it is started. */
sdbs__transfer *sdbs__http_prepare(sdbs__http *http, const sdbs__endpoint *endpoint);

/*
 * The same for a request for keys: it has no body and uses no proxy, and its reply is small and is
 * wiped. It borrows the headers.
 */
sdbs__transfer *sdbs__http_prepare_direct(sdbs__http *http, const char *method, const char *url,
                                          struct curl_slist *headers);

/* False for lack of memory; otherwise `done` is called from a later wait or abort. */
bool sdbs__http_start(sdbs__http *http, sdbs__transfer *transfer, sdbs__time time_limit,
                      sdbs__transfer_fn *done, void *data);

/* Waits for some progress, at most until `until`, and reports the transfers that have ended. */
void sdbs__http_wait(sdbs__http *http, sdbs__time until);

/* The same without waiting; see sdbs__sockets_act(). */
void sdbs__http_act(sdbs__http *http, int fd, unsigned events);

void sdbs__http_abort(sdbs__http *http, sdbs__transfer *transfer);
void sdbs__http_abort_all(sdbs__http *http);

/* No transfer may be running. */
void sdbs__http_dispose(sdbs__http *http);

#endif
