/*
 * A task is a state machine on a loop: a chain of steps, each of which ends by starting one wait
 * and naming the step that follows. That step finds the outcome of the wait in the task's `error`.
 * It is never called from inside the function that names it, so the stack stays flat. Every wait
 * ends: with its result, at the task's deadline, when it is cancelled, or when the loop closes.
 *
 * A function that takes a task has one of three forms:
 *
 *     void f(task, ..., next)   Always starts a wait, after which `next` runs.
 *     bool f(task, ..., retry)  True if what was asked for is at hand. Otherwise it has started a
 *                               wait, and the step must return. `retry` then asks again.
 *     sdbs_status f(task, ...)  Sequential code, which runs the loop until it is done. A step may
 *                               not call it.
 *
 * Sequential code uses the first two by naming SDBS__AWAITED as the step, and then awaiting:
 *
 *     sdbs__task_sleep(task, until, SDBS__AWAITED);
 *     status = sdbs__await(task);
 */
#ifndef SDBS_ENGINE_TASK_H
#define SDBS_ENGINE_TASK_H

#include "engine/loop.h"

typedef struct sdbs__task sdbs__task;
typedef void sdbs__step(sdbs__task *task);

struct sdbs__task {
    sdbs_loop *loop;
    sdbs__task *parent;  /* that waits for this one, or NULL */
    sdbs__time deadline; /* read it with sdbs__task_deadline() */
    sdbs__step *next;    /* NULL unless it is waiting */
    sdbs__timer timer;
    sdbs__link queued; /* in a list of waiters */
    sdbs__link root;   /* in a list of operations, jobs or batches, if it is one */
    sdbs__task *child; /* that it waits for, or NULL; any others are its siblings */
    sdbs__task *sibling;
    sdbs__transfer *transfer; /* that it waits for, or NULL */
    sdbs_cost *cost;          /* of the operation that it serves, or NULL */
    bool cancelled;
    sdbs_error error;
};

/* A step's first line: names it in the debug log, and gives the struct that the task starts. */
#define SDBS__STEP(task, type) ((type *)sdbs__task_enter(task, #type, __func__))
void *sdbs__task_enter(sdbs__task *task, const char *type, const char *step);

/* A `timeout_ms` of 0 takes the client's. */
void sdbs__task_init(sdbs__task *task, sdbs_loop *loop, uint32_t timeout_ms);
void sdbs__task_init_until(sdbs__task *task, sdbs_loop *loop, sdbs__time deadline);

/* Gives a task that is not waiting a new deadline; 0 takes the client's timeout. */
void sdbs__task_renew(sdbs__task *task, uint32_t timeout_ms);

/* Starts a child with the deadline of `parent`, and cancelled along with it. */
void sdbs__task_init_child(sdbs__task *child, sdbs__task *parent);

/*
 * Makes `parent` wait for a child on the heap: a zeroed struct of `size` bytes that starts with its
 * task. If there is no memory for it, the parent's wait fails and this returns NULL.
 */
void *sdbs__task_spawn(sdbs__task *parent, size_t size, sdbs__step *next);

/* The last step of a spawned child: resumes the parent with its outcome, and frees it. */
void sdbs__task_exit(sdbs__task *child);

static inline sdbs__time sdbs__task_deadline(const sdbs__task *task)
{
    return task->deadline + task->loop->paused;
}

static inline bool sdbs__task_is_idle(const sdbs__task *task)
{
    return !task->next && !task->timer.fire && !task->child && !task->transfer;
}

static inline bool sdbs__task_failed(const sdbs__task *task)
{
    return task->error.status < 0;
}

static inline void sdbs__task_clear_error(sdbs__task *task)
{
    task->error.status = SDBS_OK;
}

/* Whether the task has failed with `status`. If so, the failure is cleared. */
static inline bool sdbs__task_catch(sdbs__task *task, sdbs_status status)
{
    bool caught = task->error.status == status;

    if (caught)
        sdbs__task_clear_error(task);
    return caught;
}

/* Ends the waits of the task and its children soon, and any later ones at once, as cancelled. */
void sdbs__task_cancel(sdbs__task *task);

/* Fails the task, and says so, if its deadline has come, it is cancelled or its loop is closing. */
bool sdbs__task_must_stop(sdbs__task *task);

/* Goes on to `next` without waiting, with `error` as it is. */
void sdbs__task_continue(sdbs__task *task, sdbs__step *next);

/* The same with SDBS_ERR_NO_MEMORY, for a wait that could not be started. */
void sdbs__task_out_of_memory(sdbs__task *task, sdbs__step *next);

/* Fails at once if `until` is past the deadline. */
void sdbs__task_sleep(sdbs__task *task, sdbs__time until, sdbs__step *next);

/* Sleeps for a random time that grows with the number of tries so far. */
void sdbs__task_back_off(sdbs__task *task, size_t tries, sdbs__step *next);

/* Waits for something that ends by the same deadline and then calls sdbs__task_resume(). */
void sdbs__task_suspend(sdbs__task *task, sdbs__step *next);

/* Waits in a list, until it is resumed from there or its own deadline comes. */
void sdbs__task_queue(sdbs__task *task, sdbs__link *waiters, sdbs__step *next);

/* Gives up a sleep, or a place in a list, for a place in this list. */
void sdbs__task_requeue(sdbs__task *task, sdbs__link *waiters, sdbs__step *next);

/* Ends any of those waits with a copy of `outcome`; NULL is success. */
void sdbs__task_resume(sdbs__task *task, const sdbs_error *outcome);

/* Resumes the first of the waiters with success; false if there is none. */
bool sdbs__task_resume_first(sdbs__link *waiters);

void sdbs__awaited(sdbs__task *task);
#define SDBS__AWAITED sdbs__awaited

/* Runs the loop until the task's wait is over, and returns how that ended. */
sdbs_status sdbs__await(sdbs__task *task);

/* The same, taking one failure for a success. */
sdbs_status sdbs__await_unless(sdbs__task *task, sdbs_status harmless);

/* Sequential code: a sleep that cannot fail, since it does not count against the deadline. */
void sdbs__pause(sdbs__task *task, sdbs__time until);

#endif
