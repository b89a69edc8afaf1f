/* The engine: timers and transfers, run by one thread at a time. */
#ifndef SDBS_ENGINE_LOOP_H
#define SDBS_ENGINE_LOOP_H

#include <stdatomic.h>

#include "base/list.h"
#include "base/log.h"
#include "base/tickets.h"
#include "engine/socket_budget.h"
#include "engine/timer.h"
#include "http/http.h"
#include "wire/sign.h"
#include "wire/xml.h"

/* Something of the user's that works on a loop, and may outlive it. */
typedef struct sdbs__guest {
    sdbs__link link;
    void (*on_loop_freed)(struct sdbs__guest *guest); /* after all its waits have ended */
} sdbs__guest;

struct sdbs_loop {
    sdbs__http *http;
    sdbs__timers timers;
    sdbs__link operations; /* those whose callback is still to come */
    size_t pending;        /* those callbacks, and the ones that guests owe */
    sdbs__link jobs;
    sdbs__link guests;
    sdbs__tickets item_tickets; /* of the turns */
    sdbs__time paused;          /* time that does not count against any deadline */
    bool running;               /* so a callback of its own may be the caller */
    bool closing;               /* from the next turn on, every wait ends at once as cancelled */
    uint32_t fork_count;

    sdbs_loop_hooks hooks; /* zeroed unless the caller does the waiting */
    sdbs__time hook_due;   /* of the caller's timer */

    sdbs_wake_fn *on_wake; /* NULL unless it accepts wakes */
    void *wake_data;
    atomic_bool wake_is_due; /* so other wakes need not be sent */

    /* The client sets these, and its requests use them. */
    sdbs_client *client;
    sdbs__logger logger;
    uint32_t timeout_ms;           /* of a task that sets none */
    size_t in_flight;              /* requests that have taken a connection */
    sdbs__link connection_waiters; /* tasks */
    sdbs__timer connection_timer;
    sdbs__socket_claim sockets;
    sdbs__link rate_queues;
    sdbs__signer signer;
    sdbs__xml_parser parser;
    sdbs__link link; /* in the client's pool */
    sdbs__time pooled_at;
};

/* NULL for lack of memory. It borrows `budget`. `hooks` may be NULL. */
sdbs_loop *sdbs__loop_new(sdbs__socket_budget *budget, const sdbs_loop_hooks *hooks);

/* Cancels its work and frees it. It must not be running. */
void sdbs__loop_free(sdbs_loop *loop);

/* Whether it was made before a fork, and this is the child. */
bool sdbs__loop_is_inherited(const sdbs_loop *loop);

/* Fails inside a callback, and on an inherited loop. `loop` may be NULL. */
sdbs_status sdbs__loop_check_can_run(const sdbs_loop *loop, sdbs_error *error);

/* Fails on a loop that is closing, or inherited. */
sdbs_status sdbs__loop_check_takes_work(const sdbs_loop *loop, sdbs_error *error);

/* False for lack of memory or of descriptors. */
bool sdbs__loop_accept_wakes(sdbs_loop *loop, sdbs_wake_fn *callback, void *data);

/* As sdbs_loop_wake(). */
void sdbs__loop_wake(sdbs_loop *loop);

/* Whether no request is in flight and no step is due. */
bool sdbs__loop_only_sleeps(const sdbs_loop *loop);

/* Does what is ready or, if nothing is, waits for something, at most until `until`. */
void sdbs__loop_turn(sdbs_loop *loop, sdbs__time until);

/* Turns until no timer or transfer is left. */
void sdbs__loop_drain(sdbs_loop *loop);

/* Does what is ready without waiting. `fd` is a socket that the caller found ready, or -1. */
void sdbs__loop_act(sdbs_loop *loop, int fd, unsigned events);

/* Sets the caller's timer, if there are hooks. Any public call that makes work ends with it. */
void sdbs__loop_tell_hooks(sdbs_loop *loop);

#endif
