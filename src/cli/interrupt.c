#include "interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t got_signal;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    got_signal = 1;
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_interrupt,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};

    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
        struct sigaction inherited;

        /* A signal that is ignored, as under nohup, stays ignored. */
        if (sigaction(signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

bool interrupted(void)
{
    return got_signal;
}
