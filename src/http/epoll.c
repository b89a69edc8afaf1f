#include "http/epoll.h"

#ifdef __linux__

#include <sys/epoll.h>

_Static_assert(EPOLLIN == POLLIN && EPOLLOUT == POLLOUT && EPOLLERR == POLLERR &&
                   EPOLLHUP == POLLHUP,
               "events pass between poll and epoll unchanged");

int sdbs__epoll_open(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

bool sdbs__epoll_set(int epoll_fd, struct pollfd entry, bool is_member)
{
    struct epoll_event event = {(uint32_t)entry.events, {.fd = entry.fd}};
    int change = entry.events ? EPOLL_CTL_MOD : EPOLL_CTL_DEL;

    return epoll_ctl(epoll_fd, is_member ? change : EPOLL_CTL_ADD, entry.fd, &event) == 0;
}

size_t sdbs__epoll_ready(struct pollfd out[SDBS__EPOLL_MAX_READY], int epoll_fd)
{
    struct epoll_event events[SDBS__EPOLL_MAX_READY];
    int count = epoll_wait(epoll_fd, events, SDBS__EPOLL_MAX_READY, 0);

    for (int i = 0; i < count; i++)
        out[i] = (struct pollfd){.fd = events[i].data.fd, .revents = (short)events[i].events};
    return count > 0 ? (size_t)count : 0;
}

#else

int sdbs__epoll_open(void)
{
    return -1;
}

bool sdbs__epoll_set(int epoll_fd, struct pollfd entry, bool is_member)
{
    (void)epoll_fd, (void)entry, (void)is_member;
    return false;
}

size_t sdbs__epoll_ready(struct pollfd out[SDBS__EPOLL_MAX_READY], int epoll_fd)
{
    (void)out, (void)epoll_fd;
    return 0;
}

#endif
