#include "engine/job.h"

#include <assert.h>
#include <stdlib.h>

static sdbs__job *find_or_start(sdbs_loop *loop, const sdbs__job_spec *spec, sdbs__time deadline,
                                bool to_join)
{
    for (sdbs__link *link = loop->jobs.next; link != &loop->jobs; link = link->next) {
        sdbs__job *job = SDBS__OWNER(link, sdbs__job, task.root);
        bool is_stale =
            job->was_left && (to_join || sdbs__now() >= sdbs__task_deadline(&job->task));

        if (job->spec.first == spec->first && job->spec.owner == spec->owner &&
            job->spec.key == spec->key && !job->task.cancelled && !is_stale)
            return job;
    }

    sdbs__job *job = calloc(1, spec->size);
    if (!job)
        return NULL;
    job->spec = *spec;
    if (spec->retain)
        spec->retain(spec->owner);
    sdbs__list_init(&job->waiters);
    sdbs__list_append(&loop->jobs, &job->task.root);
    sdbs__task_init_until(&job->task, loop, deadline);
    sdbs__task_continue(&job->task, spec->first);
    return job;
}

void sdbs__job_join(sdbs__task *task, sdbs__job_spec spec, sdbs__step *next)
{
    sdbs__job *job = find_or_start(task->loop, &spec, sdbs__task_deadline(task), true);

    if (!job) {
        sdbs__task_out_of_memory(task, next);
    } else if (task->deadline < job->task.deadline || task->cancelled) {
        sdbs__task_queue(task, &job->waiters, next);
    } else {
        /* The job ends in time, and its error says more than a timer's would. */
        sdbs__task_suspend(task, next);
        sdbs__list_append(&job->waiters, &task->queued);
    }
}

void sdbs__job_start_ahead(const sdbs__task *task, sdbs__job_spec spec, sdbs__time time_limit)
{
    find_or_start(task->loop, &spec, sdbs__now() + time_limit, false);
}

void sdbs__job_finish(sdbs__task *task)
{
    sdbs__job *job = SDBS__OWNER(task, sdbs__job, task);

    assert(sdbs__task_is_idle(task));
    while (!sdbs__list_is_empty(&job->waiters)) {
        sdbs__task *waiter = SDBS__OWNER(job->waiters.next, sdbs__task, queued);
        bool has_time_left =
            task->error.status == SDBS_ERR_TIMEOUT && waiter->deadline > task->deadline;

        sdbs__task_resume(waiter, has_time_left ? NULL : &task->error);
    }
    sdbs__list_remove(&task->root);
    if (job->spec.release)
        job->spec.release(job->spec.owner);
    free(job);
}

static bool has_job_to_finish(const sdbs_loop *loop)
{
    for (sdbs__link *link = loop->jobs.next; link != &loop->jobs; link = link->next) {
        const sdbs__job *job = SDBS__OWNER(link, sdbs__job, task.root);

        if (!job->spec.may_be_left || job->task.cancelled)
            return true;
    }
    return false;
}

void sdbs__loop_finish(sdbs_loop *loop)
{
    while (loop->pending > 0 || has_job_to_finish(loop))
        sdbs__loop_turn(loop, SDBS__NEVER);
    for (sdbs__link *link = loop->jobs.next; link != &loop->jobs; link = link->next)
        SDBS__OWNER(link, sdbs__job, task.root)->was_left = true;
}
