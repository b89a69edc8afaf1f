#include "table/freeze_wait.h"

#include "route/migration_rules.h"
#include "table/layout_update.h"

enum {
    POLL_MS = 200,
    HEARTBEAT_POLL_MS = 500
};

typedef struct freeze_job {
    sdbs__job job;
    sdbs__lease lease;
    uint64_t beat;
    sdbs__time asked_at;
} freeze_job;

static void finish(sdbs__task *task)
{
    freeze_job *self = SDBS__STEP(task, freeze_job);
    const sdbs_table *table = self->job.spec.owner;

    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_reword(&task->error, SDBS_ERR_TIMEOUT,
                           "a split of table %s has frozen writes to this item for a while: %s",
                           table->opened->table, task->error.message);
    sdbs__lease_release(&self->lease);
    sdbs__job_finish(task);
}

/* The handle keeps the watch, so that writers who each give up early still see a death in time. */
static void on_heartbeat_read(sdbs__task *task)
{
    freeze_job *self = SDBS__STEP(task, freeze_job);
    sdbs_table *table = self->job.spec.owner;
    sdbs__layout *layout = self->lease.layout;

    sdbs__table_lock(table);
    bool dead = !sdbs__task_failed(task) &&
                sdbs__heartbeat_shows_death(&table->watch, layout, self->beat, self->asked_at);
    sdbs__unlock();

    if (dead)
        sdbs__layout_update(task, table, sdbs__edit_to_abort, &layout->migration.id, finish);
    else
        finish(task);
}

static void on_layout_read(sdbs__task *task)
{
    freeze_job *self = SDBS__STEP(task, freeze_job);
    sdbs_table *table = self->job.spec.owner;

    self->asked_at = sdbs__now();
    sdbs__table_lock(table);
    bool heartbeat_is_due = self->asked_at - table->watch.asked_at >= SDBS__MS(HEARTBEAT_POLL_MS);
    sdbs__unlock();

    if (!sdbs__task_failed(task) && sdbs__is_frozen(self->lease.layout) && heartbeat_is_due)
        sdbs__catalog_read_heartbeat(&self->beat, task, self->lease.layout, on_heartbeat_read);
    else
        finish(task);
}

static void read_layout(sdbs__task *task)
{
    freeze_job *self = SDBS__STEP(task, freeze_job);

    if (sdbs__task_failed(task))
        finish(task);
    else
        sdbs__lease_read(&self->lease, task, self->job.spec.owner, on_layout_read);
}

static void sleep_first(sdbs__task *task)
{
    (void)SDBS__STEP(task, freeze_job);
    sdbs__task_sleep(task, sdbs__now() + SDBS__MS(POLL_MS), read_layout);
}

void sdbs__freeze_wait(sdbs__task *task, sdbs_table *table, sdbs__step *next)
{
    sdbs__job_join(task, sdbs__table_job(table, sleep_first, sizeof(freeze_job), 0), next);
}
