/* A curl multi handle, driven through its socket interface by poll() or the caller's hooks. */
#ifndef SDBS_HTTP_SOCKETS_H
#define SDBS_HTTP_SOCKETS_H

#include <curl/curl.h>

#include "base/buffer.h"
#include "os/os.h"
#include "sdbshard/loop.h"

typedef struct sdbs__sockets {
    CURLM *multi;
    const sdbs_loop_hooks *hooks; /* or NULL */
    sdbs__buffer watched;         /* an array of struct pollfd */
    int epoll_fd;        /* -1 or, once there were many sockets, what watches the later ones */
    bool raises_sigpipe; /* this libcurl does */
    sdbs__time curl_due; /* when libcurl wants a call even if no socket is ready */
    size_t max_connections;
    size_t transfers; /* no fewer than libcurl is running */
    int wake_fds[2];  /* -1, or the ends to read and to write */
    bool was_woken;
} sdbs__sockets;

/* The struct must not move afterwards. False for lack of memory. */
bool sdbs__sockets_init(sdbs__sockets *sockets, const sdbs_loop_hooks *hooks);

/* As sdbs__http_limit_connections(). */
void sdbs__sockets_limit(sdbs__sockets *sockets, size_t max_connections);

/* As their namesakes in http.h. */
bool sdbs__sockets_accept_wakes(sdbs__sockets *sockets);
void sdbs__sockets_wake(const sdbs__sockets *sockets);

/* False for lack of memory. */
bool sdbs__sockets_add(sdbs__sockets *sockets, CURL *easy);

/* Harmless if it was not added. */
void sdbs__sockets_remove(sdbs__sockets *sockets, CURL *easy);

/* Waits for a socket, for libcurl's timer or until `until`, and lets libcurl act. */
void sdbs__sockets_wait(sdbs__sockets *sockets, sdbs__time until);

/* Lets libcurl act on a ready socket, unless `fd` is -1, and on its timer if that is due. */
void sdbs__sockets_act(sdbs__sockets *sockets, int fd, unsigned events);

void sdbs__sockets_dispose(sdbs__sockets *sockets);

#endif
