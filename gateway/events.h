/* The one thread that serves requests: epoll over the daemon, the library's loop and signals. */
#ifndef SDBS_GATEWAY_EVENTS_H
#define SDBS_GATEWAY_EVENTS_H

#include "gateway/front.h"

typedef struct event_loop {
    int epoll;
    int signals;
    sdbs__buffer is_wanted; /* a byte for each descriptor: whether the library watches it */
    int64_t timer_due_ms;   /* the library's timer */
} event_loop;

/*
 * Call it before any thread starts, since it blocks the signals that it will read. It says why if
 * it fails.
 */
bool events_open(event_loop *events);

/* For sdbs_loop_open_hooked(). */
sdbs_loop_hooks events_hooks(event_loop *events);

/* Serves until a signal to stop has come, and every request is over. */
bool events_run(event_loop *events, gateway_front *front);

/* After the library's loop has closed. */
void events_close(event_loop *events);

#endif
