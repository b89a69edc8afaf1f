#include "engine/task.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FIRST_BACKOFF_MS = 25,
    MAX_BACKOFF_MS = 1000,
    MAX_DOUBLINGS = 16
};

static const char *failure_name(const sdbs__task *task)
{
    if (task->error.status == SDBS__DOMAIN_DOWN)
        return "leaving a domain that is down";
    return task->error.status == SDBS__LEASE_EXPIRED ? "the end of its lease"
                                                     : sdbs_status_name(task->error.status);
}

void *sdbs__task_enter(sdbs__task *task, const char *type, const char *step)
{
    const sdbs__logger *logger = &task->loop->logger;

    assert(sdbs__task_is_idle(task));
    if (sdbs__log_wants(logger, SDBS_LOG_DEBUG))
        sdbs__log(logger, SDBS_LOG_DEBUG, "", "step %s.%s%s%s", type, step,
                  sdbs__task_failed(task) ? " after " : "",
                  sdbs__task_failed(task) ? failure_name(task) : "");
    return task;
}

void sdbs__task_init_until(sdbs__task *task, sdbs_loop *loop, sdbs__time deadline)
{
    task->loop = loop;
    task->parent = NULL;
    task->deadline = deadline - loop->paused;
    task->next = NULL;
    task->child = task->sibling = NULL;
    task->transfer = NULL;
    task->cost = NULL;
    task->cancelled = false;
    task->timer = (sdbs__timer){0};
    sdbs__list_init(&task->queued);
    sdbs__task_clear_error(task);
}

void sdbs__task_init(sdbs__task *task, sdbs_loop *loop, uint32_t timeout_ms)
{
    sdbs__task_init_until(task, loop, 0);
    sdbs__task_renew(task, timeout_ms);
}

void sdbs__task_renew(sdbs__task *task, uint32_t timeout_ms)
{
    const sdbs_loop *loop = task->loop;

    assert(!task->next);
    task->deadline =
        sdbs__now() + SDBS__MS(timeout_ms ? timeout_ms : loop->timeout_ms) - loop->paused;
}

void sdbs__task_init_child(sdbs__task *child, sdbs__task *parent)
{
    sdbs__task_init_until(child, parent->loop, sdbs__task_deadline(parent));
    child->parent = parent;
    child->cost = parent->cost;
    child->cancelled = parent->cancelled;
    child->sibling = parent->child;
    parent->child = child;
}

void *sdbs__task_spawn(sdbs__task *parent, size_t size, sdbs__step *next)
{
    sdbs__task *child = calloc(1, size);

    if (child) {
        sdbs__task_suspend(parent, next);
        sdbs__task_init_child(child, parent);
    } else {
        sdbs__task_out_of_memory(parent, next);
    }
    return child;
}

void sdbs__task_exit(sdbs__task *child)
{
    assert(sdbs__task_is_idle(child) && child->parent->child == child);
    sdbs__task_resume(child->parent, &child->error);
    free(child);
}

static bool would_stop_by(sdbs__task *task, sdbs__time when)
{
    if (task->loop->closing)
        sdbs__error_set(&task->error, SDBS_ERR_CANCELLED,
                        "cancelled: its loop or bulk writer was closed");
    else if (task->cancelled)
        sdbs__error_set(&task->error, SDBS_ERR_CANCELLED, "cancelled by the caller");
    else if (when >= sdbs__task_deadline(task))
        sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT,
                        "out of time; try again, or raise the timeout");
    else
        return false;
    return true;
}

bool sdbs__task_must_stop(sdbs__task *task)
{
    return would_stop_by(task, sdbs__now());
}

static sdbs__task *task_of(sdbs__timer *timer)
{
    return SDBS__OWNER(timer, sdbs__task, timer);
}

static void run_next_step(sdbs__timer *timer)
{
    sdbs__task *task = task_of(timer);
    sdbs__step *next = task->next;

    task->next = NULL;
    next(task);
}

static void schedule_next_step(sdbs__task *task)
{
    task->child = NULL;
    sdbs__timer_start(&task->loop->timers, &task->timer, 0, run_next_step);
}

void sdbs__task_continue(sdbs__task *task, sdbs__step *next)
{
    assert(sdbs__task_is_idle(task)); /* a step starts only one wait */
    task->next = next;
    schedule_next_step(task);
}

void sdbs__task_out_of_memory(sdbs__task *task, sdbs__step *next)
{
    (void)SDBS__NO_MEMORY(&task->error);
    sdbs__task_continue(task, next);
}

static void end_sleep(sdbs__timer *timer)
{
    if (task_of(timer)->loop->closing || task_of(timer)->cancelled)
        sdbs__task_must_stop(task_of(timer));
    run_next_step(timer);
}

void sdbs__task_sleep(sdbs__task *task, sdbs__time until, sdbs__step *next)
{
    sdbs__task_suspend(task, next);
    if (would_stop_by(task, until))
        schedule_next_step(task);
    else
        sdbs__timer_start(&task->loop->timers, &task->timer, until, end_sleep);
}

void sdbs__task_back_off(sdbs__task *task, size_t tries, sdbs__step *next)
{
    size_t doublings = SDBS__MIN(tries > 0 ? tries - 1 : 0, MAX_DOUBLINGS);
    uint64_t most_ms = SDBS__MIN((uint64_t)FIRST_BACKOFF_MS << doublings, MAX_BACKOFF_MS);

    sdbs__task_sleep(task, sdbs__now() + SDBS__MS(sdbs__jitter(most_ms / 4, most_ms)), next);
}

void sdbs__task_suspend(sdbs__task *task, sdbs__step *next)
{
    assert(sdbs__task_is_idle(task));
    sdbs__task_clear_error(task);
    task->next = next;
}

static void leave_queue(sdbs__timer *timer)
{
    sdbs__task *task = task_of(timer);

    /* A pause of the loop may have moved the deadline since the timer was set. */
    if (!sdbs__task_must_stop(task)) {
        sdbs__timer_start(&task->loop->timers, timer, sdbs__task_deadline(task), leave_queue);
        return;
    }
    sdbs__list_remove(&task->queued);
    run_next_step(timer);
}

void sdbs__task_queue(sdbs__task *task, sdbs__link *waiters, sdbs__step *next)
{
    sdbs__task_suspend(task, next);
    sdbs__list_append(waiters, &task->queued);
    sdbs__timer_start(&task->loop->timers, &task->timer,
                      task->cancelled ? 0 : sdbs__task_deadline(task), leave_queue);
}

void sdbs__task_requeue(sdbs__task *task, sdbs__link *waiters, sdbs__step *next)
{
    sdbs__list_remove(&task->queued);
    sdbs__timer_stop(&task->loop->timers, &task->timer);
    task->next = NULL;
    sdbs__task_queue(task, waiters, next);
}

void sdbs__task_cancel(sdbs__task *task)
{
    sdbs__timers *timers = &task->loop->timers;

    task->cancelled = true;
    for (sdbs__task *child = task->child, *sibling; child; child = sibling) {
        sibling = child->sibling; /* a child whose transfer is aborted may exit at once */
        sdbs__task_cancel(child);
    }
    if (task->transfer)
        sdbs__http_abort(task->loop->http, task->transfer);
    else if (!sdbs__list_is_empty(&task->queued))
        sdbs__timer_start(timers, &task->timer, 0, leave_queue);
    else if (task->timer.fire == end_sleep)
        sdbs__timer_start(timers, &task->timer, 0, end_sleep);
}

void sdbs__task_resume(sdbs__task *task, const sdbs_error *outcome)
{
    assert(task->next);
    if (outcome && outcome->status < 0)
        task->error = *outcome;
    sdbs__list_remove(&task->queued);
    schedule_next_step(task);
}

bool sdbs__task_resume_first(sdbs__link *waiters)
{
    if (sdbs__list_is_empty(waiters))
        return false;
    sdbs__task_resume(SDBS__OWNER(waiters->next, sdbs__task, queued), NULL);
    return true;
}

void sdbs__awaited(sdbs__task *task)
{
    (void)task;
}

sdbs_status sdbs__await(sdbs__task *task)
{
    while (task->next)
        sdbs__loop_turn(task->loop, SDBS__NEVER);
    return task->error.status;
}

sdbs_status sdbs__await_unless(sdbs__task *task, sdbs_status harmless)
{
    sdbs__await(task);
    sdbs__task_catch(task, harmless);
    return task->error.status;
}

void sdbs__pause(sdbs__task *task, sdbs__time until)
{
    sdbs__time deadline = task->deadline + SDBS__MAX(until - sdbs__now(), 0);

    task->deadline = SDBS__NEVER;
    sdbs__task_sleep(task, until, SDBS__AWAITED);
    sdbs__await(task);
    task->deadline = deadline;
}
