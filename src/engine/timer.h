/* Timers in a pairing heap whose nodes are the timers themselves, so arming one cannot fail. */
#ifndef SDBS_ENGINE_TIMER_H
#define SDBS_ENGINE_TIMER_H

#include "os/os.h"

typedef struct sdbs__timer sdbs__timer;
typedef void sdbs__timer_fn(sdbs__timer *timer);

/* Zeroed is idle. */
struct sdbs__timer {
    sdbs__timer_fn *fire; /* NULL while idle */
    sdbs__time due;
    uint64_t order; /* of arming; it breaks ties */
    sdbs__timer *child;
    sdbs__timer *sibling;
    sdbs__timer *previous; /* the elder sibling, or else the parent */
};

typedef struct sdbs__timers {
    sdbs__timer *first; /* the soonest, or NULL */
    uint64_t armed;
} sdbs__timers;

/* Arms the timer, or moves it if it is armed. */
void sdbs__timer_start(sdbs__timers *timers, sdbs__timer *timer, sdbs__time due,
                       sdbs__timer_fn *fire);

/* Harmless on an idle timer. */
void sdbs__timer_stop(sdbs__timers *timers, sdbs__timer *timer);

/* Fires the soonest timer if it is due by `now`, and tells whether it did. */
bool sdbs__timers_fire_one(sdbs__timers *timers, sdbs__time now);

#endif
