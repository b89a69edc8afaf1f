#include "client/rate_queue.h"

#include <stdlib.h>

typedef struct rate_queue {
    sdbs__link link;
    sdbs_loop *loop;
    sdbs__domain_stats *stats;
    sdbs__held_writes held;
    sdbs__timer slot; /* idle if tasks only rest here */
} rate_queue;

/* A slot that a write could not use would be lost to the others. */
static sdbs__time book_slot(sdbs__domain_stats *stats, const sdbs__task *task, sdbs__time now)
{
    sdbs__time latest = SDBS__MAX(sdbs__task_deadline(task), now);

    sdbs__lock();
    sdbs__time slot = sdbs__rate_limit_book(&stats->rate_limit, now, latest);
    sdbs__unlock();
    return slot <= latest ? slot : SDBS__NEVER;
}

static void refuse(sdbs__task *task)
{
    sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT, "out of time");
    sdbs__task_resume(task, NULL);
}

static void close_if_unused(rate_queue *self)
{
    if (self->slot.fire || !sdbs__list_is_empty(&self->held.resting))
        return;
    sdbs__list_remove(&self->link);
    free(self);
}

static void on_send_slot(sdbs__timer *slot)
{
    rate_queue *self = SDBS__OWNER(slot, rate_queue, slot);

    sdbs__task_resume_first(&self->held.waiting);
    while (!sdbs__list_is_empty(&self->held.waiting)) {
        sdbs__task *first = SDBS__OWNER(self->held.waiting.next, sdbs__task, queued);
        sdbs__time next = self->loop->closing ? 0 : book_slot(self->stats, first, sdbs__now());

        if (next != SDBS__NEVER) {
            sdbs__timer_start(&self->loop->timers, slot, next, on_send_slot);
            return;
        }
        refuse(first);
    }
    close_if_unused(self);
}

static rate_queue *find(sdbs_loop *loop, const sdbs__domain_stats *stats)
{
    for (sdbs__link *link = loop->rate_queues.next; link != &loop->rate_queues; link = link->next) {
        if (SDBS__OWNER(link, rate_queue, link)->stats == stats)
            return SDBS__OWNER(link, rate_queue, link);
    }
    return NULL;
}

static rate_queue *find_or_open(sdbs_loop *loop, sdbs__domain_stats *stats)
{
    rate_queue *self = find(loop, stats);

    if (self || !(self = calloc(1, sizeof(*self))))
        return self;
    self->loop = loop;
    self->stats = stats;
    sdbs__list_init(&self->held.waiting);
    sdbs__list_init(&self->held.resting);
    sdbs__list_append(&loop->rate_queues, &self->link);
    return self;
}

bool sdbs__rate_queue_pass(sdbs__task *task, sdbs__domain_stats *stats, bool goes_first,
                           sdbs__step *next)
{
    rate_queue *self = find(task->loop, stats);

    if (!self || !self->slot.fire) {
        sdbs__time now = sdbs__now();
        sdbs__time slot = book_slot(stats, task, now);

        if (slot == SDBS__NEVER) {
            sdbs__task_suspend(task, next);
            refuse(task);
            return false;
        }
        /* Without memory for a queue, the write risks no more than a 503. */
        if (slot <= now || !(self = find_or_open(task->loop, stats)))
            return true;
        sdbs__timer_start(&task->loop->timers, &self->slot, slot, on_send_slot);
    }
    sdbs__task_queue(task, goes_first ? self->held.waiting.next : &self->held.waiting, next);
    return false;
}

sdbs__held_writes *sdbs__rate_queue_held(sdbs_loop *loop, const sdbs__domain_stats *stats)
{
    rate_queue *self = find(loop, stats);

    return self ? &self->held : NULL;
}

void sdbs__rate_queue_begin_rest(sdbs__task *task, sdbs__domain_stats *stats)
{
    rate_queue *self = find_or_open(task->loop, stats);

    if (self)
        sdbs__list_append(&self->held.resting, &task->queued);
}

void sdbs__rate_queue_end_rest(sdbs__task *task, const sdbs__domain_stats *stats)
{
    rate_queue *self = find(task->loop, stats);

    sdbs__list_remove(&task->queued);
    if (self)
        close_if_unused(self);
}
