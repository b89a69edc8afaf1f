#include "table/hold.h"

#include "engine/job.h"
#include "table/amend.h"
#include "table/lease.h"

enum {
    POLL_MS = 200,
    PULSE_EVERY_MS = 500
};

typedef struct hold_job {
    sdbs__catalog_job job;
    sdbs__layout *layout;
} hold_job;

static hold_job *hold_of(sdbs__task *task)
{
    return SDBS__OWNER(task, hold_job, job.job.task);
}

static void finish(sdbs__task *task)
{
    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_reword(&task->error, SDBS_ERR_TIMEOUT,
                           "a split of table %s has frozen writes to this item for a while: %s",
                           ((sdbs_table *)hold_of(task)->job.job.spec.owner)->opened->table,
                           task->error.message);
    sdbs__layout_release(hold_of(task)->layout);
    sdbs__catalog_job_finish(task);
}

/* The handle keeps the pulse, so that writers who each give up early still reach a verdict. */
static void on_beat_read(sdbs__task *task)
{
    hold_job *self = hold_of(task);
    sdbs_table *table = ((sdbs_table *)self->job.job.spec.owner);

    sdbs__table_lock(table);
    bool dead =
        !sdbs__task_failed(task) && sdbs__pulse_note(&table->pulse, self->layout, &self->job.call);
    sdbs__unlock();

    if (dead)
        sdbs__amend(task, table, sdbs__edit_to_abort, &self->layout->split.branch.split_id, finish);
    else
        finish(task);
}

static bool pulse_is_due(sdbs_table *table)
{
    sdbs__table_lock(table);
    sdbs__time read_at = table->pulse.read_at;
    sdbs__unlock();
    return sdbs__now() - read_at >= SDBS__MS(PULSE_EVERY_MS);
}

static void on_layout_read(sdbs__task *task)
{
    hold_job *self = hold_of(task);
    sdbs_table *table = ((sdbs_table *)self->job.job.spec.owner);

    if (sdbs__lease_learn(&self->layout, &self->job.call, task, table) == SDBS_OK &&
        self->layout->split.phase == SDBS_SPLIT_FROZEN && pulse_is_due(table))
        sdbs__catalog_read_beat(&self->job.call, task, self->layout, on_beat_read);
    else
        finish(task);
}

static void read_layout(sdbs__task *task)
{
    sdbs__catalog_job *job = sdbs__job_of(task);

    if (sdbs__task_failed(task))
        finish(task);
    else
        sdbs__catalog_read_layout(
            &job->call, task, ((sdbs_table *)job->job.spec.owner)->opened->table, on_layout_read);
}

static void pause_first(sdbs__task *task)
{
    sdbs__task_sleep(task, sdbs__now() + SDBS__MS(POLL_MS), read_layout);
}

void sdbs__hold(sdbs__task *task, sdbs_table *table, sdbs__step *next)
{
    sdbs__job_join(task, sdbs__table_job(table, pause_first, sizeof(hold_job), 0), next);
}
