/*
 * HTTP transfers on kept-alive connections, for one loop. Nothing above this header knows libcurl,
 * and the simulator links its own version of these functions.
 */
#ifndef SDBS_HTTP_HTTP_H
#define SDBS_HTTP_HTTP_H

#include "base/buffer.h"
#include "http/reply_cap.h"
#include "os/os.h"
#include "sdbshard/loop.h"

enum {
    /* A select page holds 1 MB of data, but tiny pairs can wrap that in 30 times as much markup. */
    SDBS__MAX_REPLY_BYTES = 64 * 1024 * 1024,
    SDBS__MAX_CREDENTIALS_BYTES = 64 * 1024,
    SDBS__HTTP_OWN_SOCKETS = 2, /* that libcurl keeps for each loop, besides its connections */
    SDBS__HTTP_WAKE_SOCKETS = 2,
    SDBS__MAX_IDLE_SECONDS = 30 /* after which a connection is closed, and not used again */
};

typedef struct sdbs__http sdbs__http;

/* Where forms are posted. It must outlive, unchanged, every sdbs__http that has used it. */
typedef struct sdbs__http_target {
    char *url;
    char *host;    /* as it is both signed and sent */
    char *proxy;   /* or NULL */
    char *ca_file; /* or NULL */
} sdbs__http_target;

/* How libcurl signs a request with Signature Version 4. */
typedef struct sdbs__sigv4 {
    const char *region; /* NULL if the request is not signed */
    const char *service;
    const char *key_id;
    const char *secret;
} sdbs__sigv4;

/* A request for credentials. Its form must last until the transfer ends. */
typedef struct sdbs__direct_request {
    const char *method;
    const char *url;
    const char *header;  /* or NULL */
    const char *form;    /* to POST, or NULL */
    const char *proxy;   /* "" for none, or NULL for libcurl's variables */
    const char *ca_file; /* or NULL */
    sdbs__sigv4 sigv4;
} sdbs__direct_request;

typedef enum sdbs__transfer_result {
    SDBS__TRANSFER_OK, /* a whole reply came, with any status */
    SDBS__TRANSFER_ABORTED,
    SDBS__TRANSFER_TIMED_OUT,
    SDBS__TRANSFER_CUT_SHORT,
    SDBS__TRANSFER_TOO_LARGE,
    SDBS__TRANSFER_OVER_CAP,
    SDBS__TRANSFER_BAD_CERTIFICATE,
    SDBS__TRANSFER_NO_MEMORY,
    SDBS__TRANSFER_NO_DESCRIPTOR,
    SDBS__TRANSFER_FAILED /* no connection, or it broke */
} sdbs__transfer_result;

/* One request and its reply. Transfers, and their buffers, are pooled. */
typedef struct sdbs__transfer {
    /* The caller sets these before the start. */
    sdbs__buffer request;
    bool expects_large_reply;
    sdbs__reply_cap *reply_cap; /* NULL unless it is set */
    bool forbids_resend;        /* it fails where libcurl would resend it; false unless it is set */

    sdbs__transfer_result result;
    const char *detail; /* of a failure; it holds no secret */
    unsigned sends;     /* above 1 if libcurl resent it on finding a reused connection dead */
    int http_status;    /* or 0 */
    int64_t date;       /* the Date header in seconds since 1970, or -1 */
    sdbs__time date_arrived_at;
    sdbs__buffer reply;
} sdbs__transfer;

typedef struct sdbs__socket_use {
    size_t open;           /* for connections, busy or idle */
    sdbs__time ran_out_at; /* when a transfer last failed for lack of a descriptor, or 0 */
} sdbs__socket_use;

/* The transfer returns to the pool afterwards. */
typedef void sdbs__transfer_fn(const sdbs__transfer *transfer, void *data);

/* Once for the process, before any other of these. */
bool sdbs__http_start_library(void);

/* Says so, as a clause, if the process is out of descriptors. Otherwise NULL. */
const char *sdbs__http_shortage(void);
#define SDBS__SHORTAGE_ADVICE "raise the limit on open files (ulimit -n), or close some"

/*
 * NULL for lack of memory or, with some versions of libcurl, of descriptors. With `hooks`, which
 * are borrowed, the caller watches the sockets.
 */
sdbs__http *sdbs__http_new(const sdbs_loop_hooks *hooks);

/* No transfer may be running. */
void sdbs__http_free(sdbs__http *http);

sdbs__socket_use sdbs__http_socket_use(const sdbs__http *http);

/* Beyond `most`, an idle connection is closed as each transfer connects or ends. None waits. */
void sdbs__http_limit_connections(sdbs__http *http, size_t most);

/* A transfer that will POST a form, or NULL for lack of memory. It is free until it is started. */
sdbs__transfer *sdbs__http_prepare(sdbs__http *http, const sdbs__http_target *target);

/* The same for a request for credentials, whose reply is small and is wiped. */
sdbs__transfer *sdbs__http_prepare_direct(sdbs__http *http, const sdbs__direct_request *request);

/* False for lack of memory; otherwise `done` is called from a later wait, act or abort. */
bool sdbs__http_start(sdbs__http *http, sdbs__transfer *transfer, sdbs__time time_limit,
                      sdbs__transfer_fn *done, void *data);

/* Whether any transfer is running. */
bool sdbs__http_is_busy(const sdbs__http *http);

/* Waits for some progress, at most until `until`, and reports the transfers that have ended. */
void sdbs__http_wait(sdbs__http *http, sdbs__time until);

/* The same without waiting. `fd` is a socket that has these sdbs_socket_events, or -1. */
void sdbs__http_act(sdbs__http *http, int fd, unsigned events);

/* When sdbs__http_act() is due even if no socket is ready, or SDBS__NEVER. */
sdbs__time sdbs__http_due(const sdbs__http *http);

/* Once, before any wake. False for lack of memory or of descriptors. */
bool sdbs__http_accept_wakes(sdbs__http *http);

/* Ends the wait that is under way, or the next. Any thread or signal handler may call it. */
void sdbs__http_wake(sdbs__http *http);

/* Whether a wait or an act has found a wake since this was last asked. */
bool sdbs__http_take_wake(sdbs__http *http);

void sdbs__http_abort(sdbs__http *http, sdbs__transfer *transfer);
void sdbs__http_abort_all(sdbs__http *http);

#endif
