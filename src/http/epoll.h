/*
 * Many sockets behind one descriptor, which is readable when any of them is ready. poll() pays for
 * every socket on every call; this does not. It needs epoll, and elsewhere it never opens.
 */
#ifndef SDBS_HTTP_EPOLL_H
#define SDBS_HTTP_EPOLL_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    SDBS__EPOLL_MAX_READY = 256
};

/* The descriptor, to close() afterwards, or -1. */
int sdbs__epoll_open(void);

/* Adds a socket, or changes its events; with none, removes it. */
bool sdbs__epoll_set(int epoll_fd, struct pollfd entry, bool is_member);

/* Gives the sockets that are ready, with their `revents`, without waiting. */
size_t sdbs__epoll_ready(struct pollfd out[SDBS__EPOLL_MAX_READY], int epoll_fd);

#endif
