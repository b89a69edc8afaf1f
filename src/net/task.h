/*
 * A task is a state machine on a loop: a chain of steps, each of which ends by starting one wait
 * and naming the step that follows it. That step finds the outcome of the wait in `error`.
 *
 * A step is never called from inside the function that names it, so the stack stays flat. Every
 * wait ends: with its result, at the task's deadline, when it is cancelled, or when the loop
 * closes.
 */
#ifndef SDBS_NET_TASK_H
#define SDBS_NET_TASK_H

#include "net/loop.h"

typedef struct sdbs__task sdbs__task;
typedef void sdbs__step(sdbs__task *task);

struct sdbs__task {
    sdbs_loop *loop;
    sdbs__task *parent;  /* that waits for this one, or NULL */
    sdbs__time deadline; /* read it with sdbs__task_deadline() */
    sdbs__step *next;    /* NULL unless it is waiting */
    sdbs__timer timer;
    sdbs__link queued; /* in a list of waiters */
    sdbs__link root;   /* in the loop's list of operations or of jobs, if it is one */
    sdbs__task *child; /* that it waits for, or NULL; any others are its siblings */
    sdbs__task *sibling;
    sdbs__transfer *transfer; /* that it waits for, or NULL */
    bool cancelled;
    sdbs_error error;
};

/* A `timeout_ms` of 0 takes the client's. */
void sdbs__task_init(sdbs__task *task, sdbs_loop *loop, uint32_t timeout_ms);

void sdbs__task_init_until(sdbs__task *task, sdbs_loop *loop, sdbs__time deadline);

/* Makes `parent` wait for a child with the same deadline, which ends by resuming it. */
void sdbs__task_init_child(sdbs__task *child, sdbs__task *parent, sdbs__step *next);

/*
 * The same for a child on the heap: a zeroed struct of `size` bytes that starts with its task. If
 * there is no memory for it, the parent's wait fails and this returns NULL.
 */
void *sdbs__task_spawn(sdbs__task *parent, size_t size, sdbs__step *next);

/* Resumes the parent with the spawned child's outcome, and frees the child. */
void sdbs__task_exit(sdbs__task *child);

/* Gives a task that is not waiting a new deadline; 0 takes the client's timeout. */
void sdbs__task_renew(sdbs__task *task, uint32_t timeout_ms);

sdbs__time sdbs__task_deadline(const sdbs__task *task);

static inline bool sdbs__task_failed(const sdbs__task *task)
{
    return task->error.status < 0;
}

static inline void sdbs__task_clear_error(sdbs__task *task)
{
    task->error.status = SDBS_OK;
}

/* Ends the waits of the task and its children soon, and any later ones at once, as cancelled. */
void sdbs__task_cancel(sdbs__task *task);

/* Fails the task, and says so, if its deadline has come, it is cancelled or its loop is closing. */
bool sdbs__task_must_stop(sdbs__task *task);

/* Goes on to `next` without waiting, with `error` as it is. */
void sdbs__task_continue(sdbs__task *task, sdbs__step *next);

/* Fails at once if `until` is past the deadline. */
void sdbs__task_sleep(sdbs__task *task, sdbs__time until, sdbs__step *next);

/* Sleeps for a random time that grows with the number of tries so far. */
void sdbs__task_back_off(sdbs__task *task, size_t tries, sdbs__step *next);

/* Waits for something that ends by the same deadline and then calls sdbs__task_resume(). */
void sdbs__task_suspend(sdbs__task *task, sdbs__step *next);

/* Waits in a list, until it is resumed from there or its own deadline comes. */
void sdbs__task_queue(sdbs__task *task, sdbs__link *waiters, sdbs__step *next);

/* Waits in a list for shared work, which resumes it. */
void sdbs__task_join(sdbs__task *task, const sdbs__task *work, sdbs__link *waiters,
                     sdbs__step *next);

/* Ends any of those waits with a copy of `outcome`; NULL is success. */
void sdbs__task_resume(sdbs__task *task, const sdbs_error *outcome);

/* Resumes the first of the waiters; false if there is none. */
bool sdbs__task_resume_first(sdbs__link *waiters, const sdbs_error *outcome);

#endif
