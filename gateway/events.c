#include "gateway/events.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <microhttpd.h>

#include "gateway/clock.h"
#include "gateway/keys.h"
#include "gateway/report.h"

#define NEVER INT64_MAX

enum {
    MOST_EVENTS = 256,
    /* A sweep asks the kernel about every idle connection, so it is rare. */
    SWEEPS_PER_TIMEOUT = 10,
    LONGEST_SWEEP_MS = 1000
};

static bool watch(const event_loop *events, int fd, uint32_t wanted)
{
    struct epoll_event event = {wanted, {.fd = fd}};

    return epoll_ctl(events->epoll, EPOLL_CTL_MOD, fd, &event) == 0 ||
           (errno == ENOENT && epoll_ctl(events->epoll, EPOLL_CTL_ADD, fd, &event) == 0);
}

/*
 * The library lets go of a socket after each reply, and soon wants it again. So it stays in the
 * epoll set until it closes, or until it has an event that nobody wants. If memory runs out or the
 * kernel refuses, the socket's request times out.
 */
static void on_watch(int fd, unsigned wanted, void *data)
{
    event_loop *events = data;
    sdbs__buffer *is_wanted = &events->is_wanted;

    is_wanted->failed = false;
    while (is_wanted->length <= (size_t)fd && !is_wanted->failed)
        sdbs__buffer_append(is_wanted, "", 1);
    if (is_wanted->failed)
        return;
    is_wanted->data[fd] = (char)(wanted != 0);
    if (wanted != 0)
        watch(events, fd,
              (wanted & SDBS_READABLE ? EPOLLIN : 0U) | (wanted & SDBS_WRITABLE ? EPOLLOUT : 0U));
}

static void on_set_timer(int64_t wait_ms, void *data)
{
    event_loop *events = data;

    events->timer_due_ms = wait_ms < 0 ? NEVER : monotonic_ms() + wait_ms;
}

sdbs_loop_hooks events_hooks(event_loop *events)
{
    return *SDBS_LOOP_HOOKS(on_watch, on_set_timer, events);
}

bool events_open(event_loop *events)
{
    sigset_t handled;

    sigemptyset(&handled);
    sigaddset(&handled, SIGHUP);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    signal(SIGPIPE, SIG_IGN);

    events->timer_due_ms = NEVER;
    events->signals = signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC);
    events->epoll = epoll_create1(EPOLL_CLOEXEC);
    return (events->signals >= 0 && events->epoll >= 0 &&
            watch(events, events->signals, EPOLLIN)) ||
           COMPLAIN("cannot wait for events: %s", strerror(errno));
}

void events_close(event_loop *events)
{
    close(events->epoll);
    close(events->signals);
    sdbs__buffer_dispose(&events->is_wanted);
}

static void reload_keys(gateway_relay *relay)
{
    const char *path = relay->options->credentials_file;

    if (keys_load(&relay->credentials, path))
        report("read the keys in %s again", path);
    else
        report("the keys stay as they were");
}

static void on_signals(const event_loop *events, gateway_front *front)
{
    struct signalfd_siginfo received;

    while (read(events->signals, &received, sizeof(received)) == sizeof(received)) {
        if (received.ssi_signo == SIGHUP) {
            reload_keys(front->relay);
        } else if (!front->relay->vitals.draining) {
            MHD_run(front->http.daemon); /* for those who have just connected */
            front_drain(front);
        }
    }
}

static void on_socket(const event_loop *events, sdbs_loop *loop, const struct epoll_event *event)
{
    unsigned ready = (event->events & (EPOLLIN | EPOLLERR | EPOLLHUP) ? SDBS_READABLE : 0U) |
                     (event->events & (EPOLLOUT | EPOLLERR | EPOLLHUP) ? SDBS_WRITABLE : 0U);

    if (events->is_wanted.data[event->data.fd])
        sdbs_loop_on_socket(loop, event->data.fd, ready, NULL);
    else
        epoll_ctl(events->epoll, EPOLL_CTL_DEL, event->data.fd, NULL);
}

static void fire_timer_if_due(event_loop *events, sdbs_loop *loop)
{
    if (events->timer_due_ms > monotonic_ms())
        return;
    events->timer_due_ms = NEVER;
    sdbs_loop_on_timer(loop, NULL);
}

static int wait_ms(const event_loop *events, const gateway_front *front, int64_t sweep_due_ms)
{
    int64_t left_ms = SDBS__MIN(events->timer_due_ms, sweep_due_ms) - monotonic_ms();
    MHD_UNSIGNED_LONG_LONG daemon_ms;

    if (left_ms <= 0 || front->has_resumed)
        return 0;
    if (MHD_get_timeout(front->http.daemon, &daemon_ms) == MHD_YES)
        return (int)SDBS__MIN(daemon_ms, (uint64_t)left_ms);
    return (int)left_ms;
}

bool events_run(event_loop *events, gateway_front *front)
{
    gateway_relay *relay = front->relay;
    int daemon = MHD_get_daemon_info(front->http.daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int64_t timeout_ms = relay->options->request_timeout_ms;
    int64_t sweep_ms = SDBS__MIN(timeout_ms / SWEEPS_PER_TIMEOUT, LONGEST_SWEEP_MS);
    int64_t sweep_due_ms = monotonic_ms() + sweep_ms;

    if (!watch(events, daemon, EPOLLIN))
        return COMPLAIN("cannot wait for events: %s", strerror(errno));
    while (!relay->vitals.draining || front->http.exchange_count > 0) {
        struct epoll_event ready[MOST_EVENTS];
        int count =
            epoll_wait(events->epoll, ready, MOST_EVENTS, wait_ms(events, front, sweep_due_ms));

        for (int i = 0; i < count; i++) {
            if (ready[i].data.fd == events->signals)
                on_signals(events, front);
            else if (ready[i].data.fd != daemon)
                on_socket(events, relay->loop, &ready[i]);
        }
        if (sweep_due_ms <= monotonic_ms()) {
            sdbs__server_connections_sweep(&front->http, sweep_ms, timeout_ms);
            relay_sweep(relay);
            sweep_due_ms = monotonic_ms() + sweep_ms;
        }
        /* In this order, replies go out and new requests go on, in one turn. */
        front->has_resumed = false;
        MHD_run(front->http.daemon);
        fire_timer_if_due(events, relay->loop);
    }
    return true;
}
