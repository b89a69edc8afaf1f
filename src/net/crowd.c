#include "net/crowd.h"

#ifdef __linux__

#include <sys/epoll.h>

_Static_assert(EPOLLIN == POLLIN && EPOLLOUT == POLLOUT && EPOLLERR == POLLERR &&
                   EPOLLHUP == POLLHUP,
               "events pass between poll and epoll unchanged");

int sdbs__crowd_open(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

bool sdbs__crowd_set(int crowd, struct pollfd entry, bool is_member)
{
    struct epoll_event event = {(uint32_t)entry.events, {.fd = entry.fd}};
    int change = entry.events ? EPOLL_CTL_MOD : EPOLL_CTL_DEL;

    return epoll_ctl(crowd, is_member ? change : EPOLL_CTL_ADD, entry.fd, &event) == 0;
}

size_t sdbs__crowd_ready(struct pollfd out[SDBS__CROWD_MOST_READY], int crowd)
{
    struct epoll_event events[SDBS__CROWD_MOST_READY];
    int count = epoll_wait(crowd, events, SDBS__CROWD_MOST_READY, 0);

    for (int i = 0; i < count; i++)
        out[i] = (struct pollfd){.fd = events[i].data.fd, .revents = (short)events[i].events};
    return count > 0 ? (size_t)count : 0;
}

#else

int sdbs__crowd_open(void)
{
    return -1;
}

bool sdbs__crowd_set(int crowd, struct pollfd entry, bool is_member)
{
    (void)crowd, (void)entry, (void)is_member;
    return false;
}

size_t sdbs__crowd_ready(struct pollfd out[SDBS__CROWD_MOST_READY], int crowd)
{
    (void)out, (void)crowd;
    return 0;
}

#endif
