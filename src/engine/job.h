/*
 * Work that the tasks of one loop share: a thousand inserts that find the lease expired make one
 * read. Jobs are never shared between loops, so no thread waits on another's progress (G2).
 */
#ifndef SDBS_ENGINE_JOB_H
#define SDBS_ENGINE_JOB_H

#include "engine/task.h"

/* Two jobs are the same if they have the same first step, owner and key. */
typedef struct sdbs__job_spec {
    sdbs__step *first;
    size_t size; /* of a struct that starts with an sdbs__job, and is zeroed at the start */
    void *owner;
    uint64_t key;
    /* If set, they keep the owner alive for as long as the job runs. */
    void (*retain)(void *owner);
    void (*release)(void *owner);
    bool may_be_left; /* unfinished on its loop, once no operation is left there (L1) */
} sdbs__job_spec;

typedef struct sdbs__job {
    sdbs__task task;
    sdbs__job_spec spec;
    sdbs__link waiters;
    bool was_left; /* so it may be long out of date, and nobody joins it */
} sdbs__job;

/*
 * Makes `task` wait for such a job, starting one if none is under way. A job that runs out of time
 * before the task does counts as a success, so `next` must check again for what it needs.
 */
void sdbs__job_join(sdbs__task *task, sdbs__job_spec spec, sdbs__step *next);

/* Starts the job, if it can, with nobody waiting and `time_limit` to run. */
void sdbs__job_start_ahead(const sdbs__task *task, sdbs__job_spec spec, sdbs__time time_limit);

/* The last step of a job: hands its outcome to the waiters, and frees it. */
void sdbs__job_finish(sdbs__task *task);

/* Runs the loop until its operations are over, and its jobs too but for those that may be left. */
void sdbs__loop_finish(sdbs_loop *loop);

#endif
