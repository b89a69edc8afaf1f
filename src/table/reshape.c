#include "table/reshape.h"

#include "engine/job.h"
#include "table/lease.h"
#include "table/vacancy.h"

typedef struct reshape_task {
    sdbs__task task;
    sdbs__catalog_call call;
    sdbs_table *table;
    sdbs__reshape_goal goal;
    size_t wanted_count; /* of active tags, when growing */
    sdbs__layout *current;
    sdbs__layout *proposed;
    sdbs__tag_range new_tags;
    size_t tries;
    bool uncertain;            /* one of our puts may have applied */
    uint64_t occupied_version; /* under which a new domain was found to hold items */
    sdbs_error occupied_error;
} reshape_task;

static void read_layout(sdbs__task *task);

static reshape_task *reshape_of(sdbs__task *task)
{
    return SDBS__OWNER(task, reshape_task, task);
}

static void forget_layouts(reshape_task *self)
{
    sdbs__layout_release(self->current);
    sdbs__layout_release(self->proposed);
    self->current = NULL;
    self->proposed = NULL;
}

static void finish(reshape_task *self)
{
    /* Only the flag: a rotation's failure becomes an insert's, whose own fate is another matter. */
    self->task.error.may_have_applied = self->uncertain;
    forget_layouts(self);
    sdbs__request_dispose(&self->call.request);
    sdbs__task_exit(&self->task);
}

static void on_written(sdbs__task *task)
{
    reshape_task *self = reshape_of(task);

    self->uncertain = self->uncertain || self->call.request.uncertain;
    if (task->error.status == SDBS_ERR_CONDITION) {
        sdbs__task_back_off(task, ++self->tries, read_layout);
        return;
    }
    if (!sdbs__task_failed(task))
        sdbs__lease_offer(self->table, self->proposed, self->call.request.sent_at);
    finish(self);
}

static void on_domains_ready(sdbs__task *task)
{
    reshape_task *self = reshape_of(task);

    if (task->error.status == SDBS_ERR_EXISTS) {
        /* The items are a stranger's only if no rival has activated the domain meanwhile. */
        self->occupied_version = self->current->version;
        self->occupied_error = task->error;
        sdbs__task_clear_error(task);
        read_layout(task);
    } else if (sdbs__task_failed(task)) {
        finish(self);
    } else {
        sdbs__catalog_write_layout(&self->call, task, self->proposed, self->current, on_written);
    }
}

static bool goal_is_met(reshape_task *self)
{
    const sdbs_active_list *active = &self->current->active;

    if (self->goal.grow_by == 0)
        return self->goal.retired < active->next &&
               !sdbs__active_contains(active, self->goal.retired);

    /* After an uncertain put the target stays fixed, or our own change would be made twice. */
    if (!self->uncertain)
        self->wanted_count = active->count + SDBS__MIN(self->goal.grow_by, SIZE_MAX / 2);
    return active->count >= self->wanted_count;
}

static sdbs_status propose(reshape_task *self, sdbs_error *error)
{
    const sdbs__layout *current = self->current;

    if (current->version == self->occupied_version) {
        *error = self->occupied_error;
        return error->status;
    }
    if (self->goal.grow_by == 0 && self->goal.retired >= current->active.next)
        return sdbs__layout_no_such_tag(current, self->goal.retired, error);
    if (sdbs__layout_successor(&self->proposed, current, error) < 0)
        return error->status;
    if (self->goal.grow_by == 0)
        return sdbs__active_rotate(&self->proposed->active, self->goal.retired, error);
    return sdbs__active_grow(&self->proposed->active, self->wanted_count - current->active.count,
                             error);
}

static void on_read(sdbs__task *task)
{
    reshape_task *self = reshape_of(task);

    forget_layouts(self);
    if (sdbs__lease_learn(&self->current, &self->call, task, self->table) < 0 ||
        goal_is_met(self) || propose(self, &task->error) < 0) {
        finish(self);
        return;
    }

    sdbs__tag first = self->current->active.next;
    self->new_tags = (sdbs__tag_range){self->current, first, self->proposed->active.next - first,
                                       SDBS__CREATE_ABSENT};
    sdbs__vacancy_check_range(task, &self->new_tags, on_domains_ready);
}

static void read_layout(sdbs__task *task)
{
    reshape_task *self = reshape_of(task);

    if (sdbs__task_failed(task))
        finish(self);
    else
        sdbs__catalog_read_layout(&self->call, task, self->table->opened->table, on_read);
}

void sdbs__reshape(sdbs__task *parent, sdbs_table *table, sdbs__reshape_goal goal, sdbs__step *next)
{
    reshape_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->goal = goal;
    read_layout(&self->task);
}

static void on_rotated(sdbs__task *task)
{
    task->error.may_have_applied = false;
    sdbs__catalog_job_finish(task);
}

static void rotate(sdbs__task *task)
{
    const sdbs__job_spec *spec = &sdbs__job_of(task)->job.spec;

    sdbs__reshape(task, spec->owner, (sdbs__reshape_goal){.retired = (sdbs__tag)spec->key},
                  on_rotated);
}

bool sdbs__ensure_retired(sdbs__task *task, sdbs_table *table, sdbs__tag tag, sdbs__step *retry)
{
    sdbs__layout *layout = sdbs__lease_peek(table);
    bool retired = !sdbs__active_contains(&layout->active, tag);

    sdbs__layout_release(layout);
    if (!retired)
        sdbs__job_join(task, sdbs__table_job(table, rotate, sizeof(sdbs__catalog_job), tag), retry);
    return retired;
}
