#include "table/heartbeat.h"

static void send_beat(sdbs__task *task);

/* A beat that failed is only skipped. If they all fail, others will rightly abort the split. */
static void sleep_until_due(sdbs__task *task)
{
    const sdbs__heartbeat *self = SDBS__STEP(task, sdbs__heartbeat);

    task->deadline = SDBS__NEVER;
    sdbs__task_sleep(task, self->beat_at + SDBS__MS(self->layout->lease_ms) / 2, send_beat);
}

static void send_beat(sdbs__task *task)
{
    sdbs__heartbeat *self = SDBS__STEP(task, sdbs__heartbeat);

    if (task->cancelled)
        return;
    self->beat_at = sdbs__now();
    sdbs__task_renew(task, self->layout->lease_ms / 2);
    sdbs__catalog_write_heartbeat(task, self->layout, (uint64_t)self->beat_at, sleep_until_due);
}

void sdbs__heartbeat_start(sdbs__heartbeat *heartbeat, sdbs_loop *loop, sdbs__layout *layout)
{
    if (heartbeat->layout)
        return;
    heartbeat->layout = sdbs__layout_retain(layout);
    sdbs__task_init(&heartbeat->task, loop, 0);
    sdbs__task_continue(&heartbeat->task, send_beat);
}

void sdbs__heartbeat_stop(sdbs__heartbeat *heartbeat)
{
    if (!heartbeat->layout)
        return;
    sdbs__task_cancel(&heartbeat->task);
    sdbs__await(&heartbeat->task);
    sdbs__layout_release(heartbeat->layout);
    heartbeat->layout = NULL;
}

bool sdbs__heartbeat_shows_death(sdbs__heartbeat_watch *watch, const sdbs__layout *layout,
                                 uint64_t beat, sdbs__time asked_at)
{
    uint64_t split_id = layout->migration.id;
    bool is_same_split = watch->split_id == split_id;

    if (!is_same_split || watch->beat != beat)
        *watch = (sdbs__heartbeat_watch){split_id, beat, is_same_split ? watch->changes + 1 : 0,
                                         sdbs__now()};
    watch->asked_at = asked_at;
    return asked_at - watch->unchanged_since >=
           2 * (SDBS__MS(layout->lease_ms) + SDBS__MS(layout->margin_ms));
}
