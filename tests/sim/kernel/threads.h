/*
 * Simulated processes and their threads. One thread runs at a time, until it waits. The program's
 * own thread is one of them, in a process with a true clock.
 */
#ifndef SIM_THREADS_H
#define SIM_THREADS_H

#include "kernel/clock.h"
#include "kernel/fiber.h"
#include "kernel/memory.h"

typedef struct sim_thread sim_thread;

typedef struct sim_process {
    const char *name;
    /* Set these before its first thread starts. */
    sim_time uptime;               /* its monotonic clock when the run began */
    sim_time clock_error;          /* how far ahead its date is */
    int64_t drift_ppm;             /* how much faster than the true one its clocks run */
    unsigned preemption_per_mille; /* the chance that a thread is held up as it takes a lock */

    sim_time paused_until;
    sim_time request_delay; /* added to the travel time of the requests that it sends now */
    bool killed;
    SIM_ARRAY(sim_thread *) threads;
} sim_process;

struct sim_thread {
    const char *name;
    sim_process *process;
    bool ended;              /* it has returned, or was killed */
    unsigned callback_depth; /* the library's thread-local variable */

    void (*run)(void *data);
    void *data;
    sim_fiber *fiber;
    sim_event wake_up;
    sim_thread *joiner;
};

sim_process *sim_process_new(const char *name);

/* Its monotonic clock now, and the true time at which that clock will show `reading`. */
sim_time sim_process_clock(const sim_process *process);
sim_time sim_process_true_time(const sim_process *process, sim_time reading);

/* As SIGSTOP and SIGKILL do. Requests that it has sent still arrive. It must not be the caller's.
 */
void sim_process_pause(sim_process *process, sim_time duration);
void sim_process_kill(sim_process *process);

sim_thread *sim_self(void);
sim_thread *sim_thread_start(sim_process *process, void (*run)(void *data), void *data);

/* False if the thread has not ended by `until`. A thread has one joiner at a time. */
bool sim_thread_join(sim_thread *thread, sim_time until);

/* Waits until that time, or until sim_wake(). */
void sim_wait(sim_time until);
void sim_wake(sim_thread *thread);

void sim_sleep(sim_time duration);

#endif
