/*
 * A server's one thread. It runs libmicrohttpd's epoll set and a queue of timers, and nothing on it
 * ever waits for a client. It blocks signals, and works in the C locale whatever the program's is.
 */
#ifndef SDBS_MOCK_LOOP_H
#define SDBS_MOCK_LOOP_H

#include "base/list.h"
#include "common.h"

struct MHD_Daemon;
typedef struct mock_loop mock_loop;

typedef struct mock_timer {
    sdbs__link link;
    int64_t due_ms;
    /* Called exactly once: when it is due, or as cancelled when the loop stops. */
    void (*fire)(struct mock_timer *timer, bool cancelled);
} mock_timer;

/* `*out` is set before the thread runs. From then until the stop, the daemon is the thread's. */
bool sdbs__mock_loop_start(mock_loop **out, struct MHD_Daemon *daemon, sdbs_mock_error *error);

/* Ends the thread and frees the loop, which may be NULL. */
void sdbs__mock_loop_stop(mock_loop *loop);

/* Only for the loop's own thread. Timers that are due together fire in the order they were set. */
void sdbs__mock_loop_schedule(mock_loop *loop, mock_timer *timer, int64_t delay_ms);

#endif
