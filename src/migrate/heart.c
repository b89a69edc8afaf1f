#include "migrate/heart.h"

#include "client/client.h"

static void beat(sdbs__task *task);

static sdbs__heart *heart_of(sdbs__task *task)
{
    return SDBS__OWNER(task, sdbs__heart, task);
}

/* A beat that failed is only skipped. If they all fail, others will rightly abort the split. */
static void rest(sdbs__task *task)
{
    const sdbs__heart *self = heart_of(task);

    task->deadline = SDBS__NEVER;
    sdbs__task_sleep(task, self->beat_at + SDBS__MS(self->layout->lease_ms) / 2, beat);
}

static void beat(sdbs__task *task)
{
    sdbs__heart *self = heart_of(task);

    if (task->cancelled)
        return;
    self->beat_at = sdbs__now();
    sdbs__task_renew(task, self->layout->lease_ms / 2);
    sdbs__catalog_write_beat(&self->call, task, self->layout, (uint64_t)self->beat_at, rest);
}

void sdbs__heart_start(sdbs__heart *heart, sdbs_loop *loop, const sdbs__layout *layout)
{
    if (heart->layout)
        return;
    heart->layout = layout;
    sdbs__task_init(&heart->task, loop, 0);
    sdbs__task_continue(&heart->task, beat);
}

void sdbs__heart_stop(sdbs__heart *heart)
{
    if (!heart->layout)
        return;
    sdbs__task_cancel(&heart->task);
    sdbs__await(&heart->task);
    sdbs__request_dispose(&heart->call.request);
    heart->layout = NULL;
}
