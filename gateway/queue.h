/*
 * Calls that wait for one of a number of slots. They stand in lanes by the domain that they name,
 * and no lane takes all the slots, so a domain that is slow or throttled holds up no other.
 */
#ifndef SDBS_GATEWAY_QUEUE_H
#define SDBS_GATEWAY_QUEUE_H

#include <stddef.h>

#include "base/list.h"

typedef struct queue_lane {
    struct call_queue *queue;
    sdbs__link calls; /* oldest first */
    sdbs__link link;  /* in the queue's list, while it has calls */
    size_t slots;     /* that its earlier calls hold */
} queue_lane;

typedef struct call_queue {
    size_t free_slots;
    sdbs__link waiting_lanes;
    queue_lane lanes[1021]; /* by hash, so now and then two domains share one */
} call_queue;

void queue_init(call_queue *queue, size_t slots);

queue_lane *queue_lane_for(call_queue *queue, const char *domain, bool writes);

void queue_add(queue_lane *lane, sdbs__link *call);

/* A call that may start, or NULL. It holds a slot until that is released. */
sdbs__link *queue_take(call_queue *queue);

void queue_release(queue_lane *lane);

/* Takes out a call that has waited too long, with no slot. NULL if there is none. */
sdbs__link *queue_withdraw(call_queue *queue, bool (*is_overdue)(sdbs__link *call));

#endif
