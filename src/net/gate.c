#include "net/gate.h"

#include <stdlib.h>

typedef struct gate {
    sdbs__link link;
    sdbs_loop *loop;
    sdbs__meter *meter;
    sdbs__link waiters;
    sdbs__timer turn;
} gate;

static sdbs__time book_turn(sdbs__meter *meter, sdbs__time now)
{
    sdbs__lock();
    sdbs__time turn = sdbs__pace_book(&meter->pace, now);
    sdbs__unlock();
    return turn;
}

static void on_turn(sdbs__timer *turn)
{
    gate *self = SDBS__OWNER(turn, gate, turn);

    sdbs__task_resume_first(&self->waiters, NULL);
    if (!sdbs__list_is_empty(&self->waiters)) {
        sdbs__timer_start(&self->loop->timers, turn,
                          self->loop->closing ? 0 : book_turn(self->meter, sdbs__now()), on_turn);
        return;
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

/* NULL if the turn has come. Without memory too: the write then risks no more than a 503. */
static gate *open_if_early(sdbs_loop *loop, sdbs__meter *meter)
{
    sdbs__time now = sdbs__now();
    sdbs__time turn = book_turn(meter, now);
    gate *self = turn > now ? calloc(1, sizeof(*self)) : NULL;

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

    if (!self && !(self = open_if_early(task->loop, meter)))
        return true;
    sdbs__task_queue(task, goes_first ? self->waiters.next : &self->waiters, next);
    return false;
}
