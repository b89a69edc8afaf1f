/* Virtual time. It stands still while code runs, and jumps from one event to the next. */
#ifndef SIM_CLOCK_H
#define SIM_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Microseconds since the run began. */
typedef int64_t sim_time;

#define SIM_MS(count) ((sim_time)(count)*1000)
#define SIM_SECONDS(count) (SIM_MS(count) * 1000)
#define SIM_NEVER (INT64_MAX / 4)

/* The true date when a run begins, in microseconds since 1970. */
#define SIM_EPOCH SIM_SECONDS(1700000000)

sim_time sim_now(void);

/* The time in nanoseconds, but no two moments are equal, so they order what happens at one time. */
typedef int64_t sim_moment;

#define SIM_MOMENTS(duration) ((sim_moment)(duration)*1000)

sim_moment sim_moment_now(void);

/* Zero it, and set `fire`, which may not wait. */
typedef struct sim_event {
    void (*fire)(struct sim_event *event);
    sim_time due;
    uint64_t order;
    size_t slot; /* in the queue, counted from 1; 0 if it is not scheduled */
} sim_event;

/* Moves an event that is scheduled already. Events of one time fire in the order of these calls. */
void sim_schedule(sim_event *event, sim_time due);
void sim_cancel(sim_event *event);

/* Moves the clock to the next event and fires it. False if there is none. */
bool sim_fire_next(void);

#endif
