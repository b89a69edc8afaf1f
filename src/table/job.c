#include "table/job.h"

#include <stdlib.h>

static sdbs__job *find(sdbs_loop *loop, const sdbs__job_spec *spec)
{
    for (sdbs__link *link = loop->jobs.next; link != &loop->jobs; link = link->next) {
        sdbs__job *job = SDBS__OWNER(link, sdbs__job, task.root);

        if (job->spec.table == spec->table && job->spec.first == spec->first &&
            job->spec.key == spec->key && !job->task.cancelled)
            return job;
    }
    return NULL;
}

static sdbs__job *find_or_start(sdbs_loop *loop, const sdbs__job_spec *spec, sdbs__time deadline)
{
    sdbs__job *job = find(loop, spec);

    if (job || !(job = calloc(1, spec->size)))
        return job;
    job->spec = *spec;
    sdbs__table_retain(spec->table);
    sdbs__list_init(&job->waiters);
    sdbs__list_append(&loop->jobs, &job->task.root);
    sdbs__task_init_until(&job->task, loop, deadline);
    sdbs__task_continue(&job->task, spec->first);
    return job;
}

void sdbs__job_join(sdbs__task *task, const sdbs__job_spec *spec, sdbs__step *next)
{
    sdbs__job *job = find_or_start(task->loop, spec, sdbs__task_deadline(task));

    if (!job) {
        (void)SDBS__NO_MEMORY(&task->error);
        sdbs__task_continue(task, next);
    } else {
        sdbs__task_join(task, &job->task, &job->waiters, next);
    }
}

void sdbs__job_start_ahead(const sdbs__task *task, const sdbs__job_spec *spec)
{
    find_or_start(task->loop, spec,
                  SDBS__MIN(sdbs__task_deadline(task), sdbs__now() + SDBS__BACKGROUND_TIME));
}

void sdbs__job_finish(sdbs__job *job)
{
    const sdbs__task *own = &job->task;

    while (!sdbs__list_is_empty(&job->waiters)) {
        sdbs__task *waiter = SDBS__OWNER(job->waiters.next, sdbs__task, queued);
        bool has_time_left =
            own->error.status == SDBS_ERR_TIMEOUT && waiter->deadline > own->deadline;

        sdbs__task_resume(waiter, has_time_left ? NULL : &own->error);
    }
    sdbs__list_remove(&job->task.root);
    sdbs__request_dispose(&job->call.request);
    sdbs_table_close(job->spec.table);
    free(job);
}
