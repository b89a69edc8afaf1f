#include "os/sigpipe.h"

#include <signal.h>
#include <time.h>

static sigset_t only_sigpipe(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    return set;
}

static bool is_pending(void)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
}

sdbs__sigpipe sdbs__sigpipe_block(void)
{
    const sigset_t set = only_sigpipe();
    sigset_t before;

    pthread_sigmask(SIG_BLOCK, &set, &before);

    bool was_blocked = sigismember(&before, SIGPIPE) == 1;
    return (sdbs__sigpipe){was_blocked, .was_pending = was_blocked && is_pending()};
}

void sdbs__sigpipe_restore(sdbs__sigpipe before)
{
    const sigset_t set = only_sigpipe();

    if (!before.was_pending && is_pending()) {
#ifdef __APPLE__ /* which has no sigtimedwait() */
        sigwait(&set, &(int){0});
#else
        sigtimedwait(&set, NULL, &(struct timespec){0});
#endif
    }
    if (!before.was_blocked)
        pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
