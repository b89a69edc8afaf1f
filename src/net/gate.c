#include "net/gate.h"

#include <stdlib.h>

typedef struct gate {
    sdbs__link link;
    sdbs_loop *loop;
    sdbs__meter *meter;
    sdbs__link waiters;
    sdbs__timer turn;
} gate;

/* A turn that a write could not use would be lost to the others. */
static sdbs__time book_turn(sdbs__meter *meter, const sdbs__task *task, sdbs__time now)
{
    sdbs__time latest = SDBS__MAX(sdbs__task_deadline(task), now);

    sdbs__lock();
    sdbs__time turn = sdbs__pace_book(&meter->pace, now, latest);
    sdbs__unlock();
    return turn <= latest ? turn : SDBS__NEVER;
}

static void refuse(sdbs__task *task)
{
    sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT, "out of time");
    sdbs__task_resume(task, NULL);
}

static void on_turn(sdbs__timer *turn)
{
    gate *self = SDBS__OWNER(turn, gate, turn);

    sdbs__task_resume_first(&self->waiters, NULL);
    while (!sdbs__list_is_empty(&self->waiters)) {
        sdbs__task *first = SDBS__OWNER(self->waiters.next, sdbs__task, queued);
        sdbs__time next = self->loop->closing ? 0 : book_turn(self->meter, first, sdbs__now());

        if (next != SDBS__NEVER) {
            sdbs__timer_start(&self->loop->timers, turn, next, on_turn);
            return;
        }
        refuse(first);
    }
    sdbs__list_remove(&self->link);
    free(self);
}

static gate *find(sdbs_loop *loop, const sdbs__meter *meter)
{
    for (sdbs__link *link = loop->gates.next; link != &loop->gates; link = link->next) {
        if (SDBS__OWNER(link, gate, link)->meter == meter)
            return SDBS__OWNER(link, gate, link);
    }
    return NULL;
}

static gate *open_gate(sdbs_loop *loop, sdbs__meter *meter, sdbs__time turn)
{
    gate *self = calloc(1, sizeof(*self));

    if (!self)
        return NULL;
    self->loop = loop;
    self->meter = meter;
    sdbs__list_init(&self->waiters);
    sdbs__list_append(&loop->gates, &self->link);
    sdbs__timer_start(&loop->timers, &self->turn, turn, on_turn);
    return self;
}

bool sdbs__gate_pass(sdbs__task *task, sdbs__meter *meter, bool goes_first, sdbs__step *next)
{
    gate *self = find(task->loop, meter);

    if (!self) {
        sdbs__time now = sdbs__now();
        sdbs__time turn = book_turn(meter, task, now);

        if (turn == SDBS__NEVER) {
            sdbs__task_suspend(task, next);
            refuse(task);
            return false;
        }
        /* Without memory for a gate, the write risks no more than a 503. */
        if (turn <= now || !(self = open_gate(task->loop, meter, turn)))
            return true;
    }
    sdbs__task_queue(task, goes_first ? self->waiters.next : &self->waiters, next);
    return false;
}
