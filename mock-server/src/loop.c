#include "loop.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <microhttpd.h>

#include "clock.h"

struct mock_loop {
    struct MHD_Daemon *daemon;
    sdbs__link timers; /* soonest first */
    int stop_event;
    locale_t locale;
    pthread_t thread;
};

static mock_timer *timer_at(sdbs__link *link)
{
    return SDBS__OWNER(link, mock_timer, link);
}

void sdbs__mock_loop_schedule(mock_loop *loop, mock_timer *timer, int64_t delay_ms)
{
    sdbs__link *successor = &loop->timers;

    timer->due_ms = sdbs__mock_monotonic_ms() + 1 + delay_ms; /* the clock rounds down */
    while (successor->previous != &loop->timers &&
           timer_at(successor->previous)->due_ms > timer->due_ms)
        successor = successor->previous;
    sdbs__list_append(successor, &timer->link);
}

/* The milliseconds until the next timer is due, or INT_MAX if there is none. */
static int timer_wait_ms(mock_loop *loop)
{
    if (sdbs__list_is_empty(&loop->timers))
        return INT_MAX;

    int64_t wait_ms = timer_at(loop->timers.next)->due_ms - sdbs__mock_monotonic_ms();
    return wait_ms < 0 ? 0 : (int)SDBS__MIN(wait_ms, INT_MAX);
}

static void fire_due_timers(mock_loop *loop)
{
    while (timer_wait_ms(loop) == 0) {
        mock_timer *timer = timer_at(sdbs__list_shift(&loop->timers));

        timer->fire(timer, false);
    }
}

static void *run(void *argument)
{
    mock_loop *loop = argument;
    struct pollfd watched[] = {
        {loop->stop_event, POLLIN},
        {MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN},
    };

    uselocale(loop->locale);
    while (!watched[0].revents) {
        MHD_UNSIGNED_LONG_LONG daemon_wait_ms;

        /* In this order, since nothing wakes the loop for a connection that a timer resumes. */
        fire_due_timers(loop);
        MHD_run(loop->daemon);

        int wait_ms = timer_wait_ms(loop);
        if (MHD_get_timeout(loop->daemon, &daemon_wait_ms) == MHD_YES)
            wait_ms = (int)SDBS__MIN(daemon_wait_ms, (unsigned)wait_ms);
        poll(watched, SDBS__COUNT(watched), wait_ms);
    }
    uselocale(LC_GLOBAL_LOCALE);
    return NULL;
}

/* The thread inherits a mask that keeps the program's signals, and SIGPIPE, away from it. */
static int start_thread(mock_loop *loop)
{
    sigset_t blocked;
    sigset_t original;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV); /* a crash must still reach a debugger or sanitizer */
    pthread_sigmask(SIG_SETMASK, &blocked, &original);
    int failure = pthread_create(&loop->thread, NULL, run, loop);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return failure;
}

static void free_loop(mock_loop *loop)
{
    if (loop->stop_event >= 0)
        close(loop->stop_event);
    if (loop->locale)
        freelocale(loop->locale);
    free(loop);
}

bool sdbs__mock_loop_start(mock_loop **out, struct MHD_Daemon *daemon, sdbs_mock_error *error)
{
    mock_loop *loop = calloc(1, sizeof(*loop));

    if (!loop)
        return NO_MEMORY(error);
    *out = loop;
    loop->daemon = daemon;
    sdbs__list_init(&loop->timers);
    loop->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    loop->stop_event = eventfd(0, EFD_CLOEXEC);

    int failure = loop->locale && loop->stop_event >= 0 ? start_thread(loop) : errno;
    if (failure) {
        *out = NULL;
        free_loop(loop);
        return SYSTEM_FAILURE(error, "cannot start the server's thread: %s", strerror(failure));
    }
    return true;
}

void sdbs__mock_loop_stop(mock_loop *loop)
{
    if (!loop)
        return;
    eventfd_write(loop->stop_event, 1);
    pthread_join(loop->thread, NULL);
    while (!sdbs__list_is_empty(&loop->timers)) {
        mock_timer *timer = timer_at(sdbs__list_shift(&loop->timers));

        timer->fire(timer, true);
    }
    free_loop(loop);
}
