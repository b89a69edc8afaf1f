/* The engine: timers and transfers, run by one thread at a time. */
#ifndef SDBS_NET_LOOP_H
#define SDBS_NET_LOOP_H

#include "net/http.h"
#include "net/timer.h"
#include "sdbshard/loop.h"
#include "wire/xml.h"

struct sdbs_loop {
    sdbs_client *client;
    sdbs__http http;
    sdbs__timers timers;
    sdbs__signer signer;
    sdbs__xml_parser parser;

    size_t free_slots;       /* how many more requests may be in flight */
    sdbs__link slot_waiters; /* tasks that wait for one */
    sdbs__link jobs;         /* work that several tasks share; see table/job.h */
    sdbs__link key_fetches;  /* the same for keys; see keys/keyring.h */
    sdbs__link gates;        /* see gate.h */
    sdbs__link operations;   /* those whose callback is still to come */
    size_t pending;          /* how many they are */
    sdbs__time paused;       /* time that does not count against any deadline */
    bool closing;

    sdbs_loop_hooks hooks; /* zeroed unless the caller does the waiting */
    sdbs__time hook_due;   /* of the caller's timer */

    uint32_t fork_count;
    sdbs__link link; /* in the client's pool */
};

/* NULL for lack of memory. The loop takes no hold on the client. */
sdbs_loop *sdbs__loop_new(sdbs_client *client);

/* Cancels its work and frees it. */
void sdbs__loop_free(sdbs_loop *loop);

/* Whether it was made before a fork, and this is the child. */
bool sdbs__loop_is_inherited(const sdbs_loop *loop);

/* Fails inside a callback, and on an inherited loop. `loop` may be NULL. */
sdbs_status sdbs__loop_check_can_run(const sdbs_loop *loop, sdbs_error *error);

bool sdbs__loop_is_busy(const sdbs_loop *loop);

/* Whether no request is in flight and no step is due. */
bool sdbs__loop_only_sleeps(const sdbs_loop *loop);

/* Does what is ready or, if nothing is, waits for something, at most until `until`. */
void sdbs__loop_turn(sdbs_loop *loop, sdbs__time until);

/* Does what is ready without waiting. `fd` is a socket that the caller found ready, or -1. */
void sdbs__loop_act(sdbs_loop *loop, int fd, unsigned events);

/* Sets the caller's timer, if there are hooks. Any public call that makes work ends with it. */
void sdbs__loop_tell_hooks(sdbs_loop *loop);

/* Turns until it is no longer busy. */
void sdbs__loop_drain(sdbs_loop *loop);

#endif
