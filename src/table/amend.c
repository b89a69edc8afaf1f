#include "table/amend.h"

#include "route/split.h"
#include "table/lease.h"

typedef struct amend_task {
    sdbs__task task;
    sdbs__catalog_call call;
    sdbs_table *table;
    sdbs__edit_fn *edit;
    void *data;
    sdbs__layout *proposed;
    size_t tries;
} amend_task;

static void read_layout(sdbs__task *task);

static amend_task *amend_of(sdbs__task *task)
{
    return SDBS__OWNER(task, amend_task, task);
}

static void finish(amend_task *self)
{
    sdbs__layout_release(self->proposed);
    sdbs__request_dispose(&self->call.request);
    sdbs__task_exit(&self->task);
}

static void on_written(sdbs__task *task)
{
    amend_task *self = amend_of(task);

    if (task->error.status == SDBS_ERR_CONDITION) {
        sdbs__task_back_off(task, ++self->tries, read_layout);
        return;
    }
    if (!sdbs__task_failed(task))
        sdbs__lease_offer(self->table, self->proposed, self->call.request.sent_at);
    finish(self);
}

static void on_read(sdbs__task *task)
{
    amend_task *self = amend_of(task);
    sdbs__layout *current = NULL;

    sdbs__layout_release(self->proposed);
    self->proposed = NULL;
    if (sdbs__lease_learn(&current, &self->call, task, self->table) == SDBS_OK &&
        sdbs__layout_successor(&self->proposed, current, &task->error) == SDBS_OK &&
        self->edit(self->proposed, self->data, &task->error) == SDBS_OK)
        sdbs__catalog_write_layout(&self->call, task, self->proposed, current, on_written);
    else
        finish(self);
    sdbs__layout_release(current);
}

static void read_layout(sdbs__task *task)
{
    amend_task *self = amend_of(task);

    if (sdbs__task_failed(task))
        finish(self);
    else
        sdbs__catalog_read_layout(&self->call, task, self->table->opened->table, on_read);
}

void sdbs__amend(sdbs__task *parent, sdbs_table *table, sdbs__edit_fn *edit, void *data,
                 sdbs__step *next)
{
    amend_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->edit = edit;
    self->data = data;
    read_layout(&self->task);
}

sdbs_status sdbs__edit_to_abort(sdbs__layout *next, void *split_id, sdbs_error *error)
{
    (void)error;
    if (!sdbs__split_is(next, *(const uint64_t *)split_id) || next->split.phase > SDBS_SPLIT_FROZEN)
        return SDBS_DONE;
    next->split.phase = SDBS_SPLIT_ABORTING;
    return SDBS_OK;
}
