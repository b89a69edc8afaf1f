#include "http/sockets.h"

#include <errno.h>
#include <unistd.h>

#include "http/descriptors.h"
#include "http/epoll.h"
#include "os/sigpipe.h"

enum {
    MAX_WAIT_MS = 60000,
    FEW_SOCKETS = 16 /* for which poll() is the cheaper way */
};

static struct pollfd *watched(const sdbs__sockets *sockets)
{
    return (struct pollfd *)(void *)sockets->watched.data;
}

static size_t watched_count(const sdbs__sockets *sockets)
{
    return sockets->watched.length / sizeof(struct pollfd);
}

static bool add_watched(sdbs__sockets *sockets, struct pollfd entry)
{
    sdbs__buffer_append(&sockets->watched, &entry, sizeof(entry));

    bool added = !sockets->watched.failed;
    sockets->watched.failed = false;
    return added;
}

/* libcurl then keeps a pointer for the socket, which marks it as one that epoll watches. */
static bool add_to_epoll(sdbs__sockets *sockets, struct pollfd entry)
{
    if (sockets->epoll_fd < 0 && watched_count(sockets) >= FEW_SOCKETS &&
        (sockets->epoll_fd = sdbs__epoll_open()) >= 0 &&
        !add_watched(sockets, (struct pollfd){.fd = sockets->epoll_fd, .events = POLLIN})) {
        close(sockets->epoll_fd);
        sockets->epoll_fd = -1;
    }
    if (sockets->epoll_fd < 0 || !sdbs__epoll_set(sockets->epoll_fd, entry, false))
        return false;
    curl_multi_assign(sockets->multi, entry.fd, sockets);
    return true;
}

static void watch(sdbs__sockets *sockets, curl_socket_t fd, int what, bool in_epoll)
{
    size_t count = watched_count(sockets);
    size_t at = 0;
    struct pollfd entry = {
        .fd = fd,
        .events =
            (short)(((what & CURL_POLL_IN) ? POLLIN : 0) | ((what & CURL_POLL_OUT) ? POLLOUT : 0)),
    };

    if (in_epoll) {
        sdbs__epoll_set(sockets->epoll_fd, entry, true);
        if (!entry.events)
            curl_multi_assign(sockets->multi, fd, NULL);
        return;
    }
    while (at < count && watched(sockets)[at].fd != fd)
        at++;

    if (at < count && what == CURL_POLL_REMOVE) {
        watched(sockets)[at] = watched(sockets)[count - 1];
        sockets->watched.length -= sizeof(entry);
    } else if (at < count) {
        watched(sockets)[at].events = entry.events;
    } else if (entry.events && !add_to_epoll(sockets, entry)) {
        /* Without memory to watch it, this one transfer times out; -1 would kill the handle. */
        add_watched(sockets, entry);
    }
}

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *data, void *socket_data)
{
    sdbs__sockets *sockets = data;

    (void)easy;
    if (sockets->hooks)
        sockets->hooks->watch(fd,
                              ((what & CURL_POLL_IN) ? SDBS_READABLE : 0U) |
                                  ((what & CURL_POLL_OUT) ? SDBS_WRITABLE : 0U),
                              sockets->hooks->data);
    else
        watch(sockets, fd, what, socket_data != NULL);
    return 0;
}

static int on_timer(CURLM *multi, long wait_ms, void *data)
{
    sdbs__sockets *sockets = data;

    (void)multi;
    sockets->curl_due = wait_ms < 0 ? SDBS__NEVER : sdbs__now() + SDBS__MS(wait_ms);
    return 0;
}

bool sdbs__sockets_init(sdbs__sockets *sockets, const sdbs_loop_hooks *hooks)
{
    *sockets = (sdbs__sockets){.multi = curl_multi_init(),
                               .hooks = hooks,
                               .epoll_fd = -1,
                               .curl_due = SDBS__NEVER,
                               .wake_fds = {-1, -1}};
    sockets->raises_sigpipe =
        curl_version_info(CURLVERSION_NOW)->version_num < CURL_VERSION_BITS(7, 87, 0);
    /* The room is taken now, since libcurl's callback has no way to fail one transfer. */
    if (!sockets->multi ||
        !sdbs__buffer_reserve(&sockets->watched, (FEW_SOCKETS + 1) * sizeof(struct pollfd)))
        return false;
    curl_multi_setopt(sockets->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(sockets->multi, CURLMOPT_SOCKETDATA, sockets);
    curl_multi_setopt(sockets->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(sockets->multi, CURLMOPT_TIMERDATA, sockets);
    return true;
}

static void close_wake_fds(sdbs__sockets *sockets)
{
    if (sockets->wake_fds[0] < 0)
        return;
    if (sockets->hooks)
        sockets->hooks->watch(sockets->wake_fds[0], 0, sockets->hooks->data);
    close(sockets->wake_fds[0]);
    close(sockets->wake_fds[1]);
    sockets->wake_fds[0] = sockets->wake_fds[1] = -1;
}

bool sdbs__sockets_accept_wakes(sdbs__sockets *sockets)
{
    if (!sdbs__socket_pair_open(sockets->wake_fds))
        return false;
    if (sockets->hooks)
        sockets->hooks->watch(sockets->wake_fds[0], SDBS_READABLE, sockets->hooks->data);
    else if (!add_watched(sockets, (struct pollfd){.fd = sockets->wake_fds[0], .events = POLLIN}))
        close_wake_fds(sockets);
    return sockets->wake_fds[0] >= 0;
}

/* A signal handler must leave errno as it was. */
void sdbs__sockets_wake(const sdbs__sockets *sockets)
{
    int fd = sockets->wake_fds[1];
    int saved_errno = errno;

    while (write(fd, "", 1) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

static void read_wake(sdbs__sockets *sockets)
{
    char byte = 0;

    if (read(sockets->wake_fds[0], &byte, 1) == 1)
        sockets->was_woken = true;
}

/* At this limit, libcurl closes an idle connection to open one. It must never have to wait. */
static void limit_total(const sdbs__sockets *sockets)
{
    curl_multi_setopt(sockets->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS,
                      (long)SDBS__MAX(sockets->max_connections, sockets->transfers));
}

void sdbs__sockets_limit(sdbs__sockets *sockets, size_t max_connections)
{
    if (max_connections == sockets->max_connections)
        return;
    sockets->max_connections = max_connections;
    curl_multi_setopt(sockets->multi, CURLMOPT_MAXCONNECTS, (long)max_connections);
    limit_total(sockets);
}

/* These two go around each call in which libcurl may write to a socket. */
static sdbs__sigpipe begin_writing(const sdbs__sockets *sockets)
{
    return sockets->raises_sigpipe ? sdbs__sigpipe_block() : (sdbs__sigpipe){0};
}

static void end_writing(const sdbs__sockets *sockets, sdbs__sigpipe before)
{
    if (sockets->raises_sigpipe)
        sdbs__sigpipe_restore(before);
}

bool sdbs__sockets_add(sdbs__sockets *sockets, CURL *easy)
{
    sockets->transfers++;
    limit_total(sockets);
    return curl_multi_add_handle(sockets->multi, easy) == CURLM_OK;
}

void sdbs__sockets_remove(sdbs__sockets *sockets, CURL *easy)
{
    sdbs__sigpipe before = begin_writing(sockets);

    curl_multi_remove_handle(sockets->multi, easy);
    end_writing(sockets, before);
}

static void act(sdbs__sockets *sockets, curl_socket_t fd, int events)
{
    sdbs__sigpipe before = begin_writing(sockets);
    int running = 0;

    curl_multi_socket_action(sockets->multi, fd, events, &running);
    sockets->transfers = (size_t)running;
    end_writing(sockets, before);
}

static void act_on(sdbs__sockets *sockets, struct pollfd ready)
{
    act(sockets, ready.fd,
        ((ready.revents & (POLLIN | POLLHUP)) ? CURL_CSELECT_IN : 0) |
            ((ready.revents & POLLOUT) ? CURL_CSELECT_OUT : 0) |
            ((ready.revents & (POLLERR | POLLNVAL)) ? CURL_CSELECT_ERR : 0));
}

static void act_on_epoll(sdbs__sockets *sockets)
{
    struct pollfd ready[SDBS__EPOLL_MAX_READY];
    size_t count = sdbs__epoll_ready(ready, sockets->epoll_fd);

    for (size_t i = 0; i < count; i++)
        act_on(sockets, ready[i]);
}

/* Backwards, since acting may move the last entry into a gap; entries already seen are cleared. */
static void act_on_ready_sockets(sdbs__sockets *sockets)
{
    for (size_t at = watched_count(sockets); at-- > 0;) {
        if (at >= watched_count(sockets) || watched(sockets)[at].revents == 0)
            continue;

        struct pollfd ready = watched(sockets)[at];
        watched(sockets)[at].revents = 0;
        if (ready.fd == sockets->epoll_fd)
            act_on_epoll(sockets);
        else if (ready.fd == sockets->wake_fds[0])
            read_wake(sockets);
        else
            act_on(sockets, ready);
    }
}

void sdbs__sockets_wait(sdbs__sockets *sockets, sdbs__time until)
{
    sdbs__time wait = SDBS__MIN(until, sockets->curl_due) - sdbs__now();
    int wait_ms = wait <= 0 ? 0 : (int)SDBS__MIN((wait + 999) / 1000, MAX_WAIT_MS);
    bool has_use = watched_count(sockets) > 0 || wait_ms > 0;

    /* An interrupted poll is just a short wait: the caller comes round again. */
    if (has_use && poll(watched(sockets), watched_count(sockets), wait_ms) > 0)
        act_on_ready_sockets(sockets);
    sdbs__sockets_act(sockets, -1, 0);
}

void sdbs__sockets_act(sdbs__sockets *sockets, int fd, unsigned events)
{
    if (fd >= 0 && fd == sockets->wake_fds[0])
        read_wake(sockets);
    else if (fd >= 0)
        act(sockets, fd,
            ((events & SDBS_READABLE) ? CURL_CSELECT_IN : 0) |
                ((events & SDBS_WRITABLE) ? CURL_CSELECT_OUT : 0));
    if (sockets->curl_due <= sdbs__now()) {
        long next_ms = -1;

        act(sockets, CURL_SOCKET_TIMEOUT, 0);
        /* libcurl does not repeat a time that it has given, even if we came too early for it. */
        curl_multi_timeout(sockets->multi, &next_ms);
        on_timer(sockets->multi, next_ms, sockets);
    }
}

void sdbs__sockets_dispose(sdbs__sockets *sockets)
{
    sdbs__sigpipe before = begin_writing(sockets);

    if (sockets->multi)
        curl_multi_cleanup(sockets->multi);
    end_writing(sockets, before);
    close_wake_fds(sockets);
    if (sockets->epoll_fd >= 0)
        close(sockets->epoll_fd);
    sockets->epoll_fd = -1;
    sockets->curl_due = SDBS__NEVER;
    sdbs__buffer_dispose(&sockets->watched);
}
