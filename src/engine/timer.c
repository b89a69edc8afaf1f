#include "engine/timer.h"

static bool sooner(const sdbs__timer *a, const sdbs__timer *b)
{
    return a->due != b->due ? a->due < b->due : a->order < b->order;
}

/* Joins two heaps, either of which may be empty. */
static sdbs__timer *meld(sdbs__timer *a, sdbs__timer *b)
{
    if (!a || !b)
        return a ? a : b;

    sdbs__timer *root = sooner(a, b) ? a : b;
    sdbs__timer *other = root == a ? b : a;

    other->previous = root;
    other->sibling = root->child;
    if (root->child)
        root->child->previous = other;
    root->child = other;
    return root;
}

static sdbs__timer *detach_first(sdbs__timer **siblings)
{
    sdbs__timer *first = *siblings;

    if (first) {
        *siblings = first->sibling;
        first->sibling = NULL;
        first->previous = NULL;
    }
    return first;
}

/* Makes one heap of a run of siblings: in pairs forwards, then one by one backwards. */
static sdbs__timer *meld_siblings(sdbs__timer *siblings)
{
    sdbs__timer *pairs = NULL;
    sdbs__timer *heap = NULL;

    while (siblings) {
        sdbs__timer *first = detach_first(&siblings);
        sdbs__timer *pair = meld(first, detach_first(&siblings));

        pair->sibling = pairs;
        pairs = pair;
    }
    while (pairs)
        heap = meld(heap, detach_first(&pairs));
    return heap;
}

void sdbs__timer_stop(sdbs__timers *timers, sdbs__timer *timer)
{
    if (!timer->fire)
        return;

    if (!timer->previous)
        timers->first = NULL;
    else if (timer->previous->child == timer)
        timer->previous->child = timer->sibling;
    else
        timer->previous->sibling = timer->sibling;
    if (timer->sibling)
        timer->sibling->previous = timer->previous;

    timers->first = meld(timers->first, meld_siblings(timer->child));
    *timer = (sdbs__timer){0};
}

void sdbs__timer_start(sdbs__timers *timers, sdbs__timer *timer, sdbs__time due,
                       sdbs__timer_fn *fire)
{
    sdbs__timer_stop(timers, timer);
    *timer = (sdbs__timer){.fire = fire, .due = due, .order = timers->armed++};
    timers->first = meld(timers->first, timer);
}

bool sdbs__timers_fire_one(sdbs__timers *timers, sdbs__time now)
{
    sdbs__timer *timer = timers->first;

    if (!timer || timer->due > now)
        return false;

    sdbs__timer_fn *fire = timer->fire;
    sdbs__timer_stop(timers, timer);
    fire(timer);
    return true;
}
