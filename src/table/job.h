/*
 * Catalog work that the tasks of one loop share: a thousand inserts that find the lease expired
 * make one read. Jobs are never shared between loops, so no thread waits on another's progress.
 */
#ifndef SDBS_TABLE_JOB_H
#define SDBS_TABLE_JOB_H

#include "table/catalog.h"
#include "table/table.h"

/* A blocking call finishes the jobs that it starts, so one that nobody waits for is kept short. */
#define SDBS__BACKGROUND_TIME SDBS__MS(2000)

/* Jobs are the same if they have the same table, first step and key. */
typedef struct sdbs__job_spec {
    sdbs_table *table;
    sdbs__step *first;
    uint64_t key;
    size_t size; /* of a struct that starts with an sdbs__job, and is zeroed at the start */
} sdbs__job_spec;

typedef struct sdbs__job {
    sdbs__task task;
    sdbs__job_spec spec;
    sdbs__catalog_call call;
    sdbs__link waiters;
} sdbs__job;

/*
 * Makes `task` wait for such a job, starting one if none is under way. A job that runs out of time
 * before the task does counts as a success, so `next` must check again for what it needs.
 */
void sdbs__job_join(sdbs__task *task, const sdbs__job_spec *spec, sdbs__step *next);

/* Starts the job, if it can, on the task's loop, with nobody waiting. */
void sdbs__job_start_ahead(const sdbs__task *task, const sdbs__job_spec *spec);

/* Hands the outcome to the waiters, and frees the job. */
void sdbs__job_finish(sdbs__job *job);

static inline sdbs__job *sdbs__job_of(sdbs__task *task)
{
    return SDBS__OWNER(task, sdbs__job, task);
}

#endif
