#include "table/layout_update.h"

#include "route/layout_codec.h"
#include "route/migration_rules.h"
#include "route/timing.h"
#include "table/empty_domain.h"

#define LONGEST_LOOK SDBS__MS(5000)

typedef struct update_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__edit_fn *edit;
    void *data;
    sdbs__lease current;
    sdbs__lease proposed;
    sdbs__shard_range new_tags;
    size_t tries;
    sdbs__uncertainty uncertainty;
    uint64_t occupied_version; /* under which a new tag's domain was found to hold items */
    sdbs_error occupied_error;
    sdbs__tag relocated_tag;
    size_t failed_locations; /* that could not take that tag */
} update_task;

typedef struct rotation_job {
    sdbs__job job;
    sdbs__tag tag;
} rotation_job;

static void read_layout(sdbs__task *task);

void sdbs__layout_may_have_changed(sdbs_error *error)
{
    if (!error->may_have_applied)
        sdbs__error_reword(
            error, error->status,
            "%.900s; the layout's change may have been made, so check the table's status",
            error->message);
    error->may_have_applied = true;
}

static void finish(update_task *self)
{
    if (sdbs__task_failed(&self->task) && self->uncertainty.may_have_applied)
        sdbs__layout_may_have_changed(&self->task.error);
    sdbs__lease_release(&self->current);
    sdbs__lease_release(&self->proposed);
    sdbs__task_exit(&self->task);
}

static void on_written(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (sdbs__task_catch(task, SDBS_ERR_CONDITION)) {
        sdbs__task_back_off(task, ++self->tries, read_layout);
        return;
    }
    if (!sdbs__task_failed(task))
        sdbs__lease_offer(self->table, &self->proposed);
    finish(self);
}

/* A rotation needs a new domain somewhere. Growing is asked for, and keeps to the order (R4). */
static bool has_another_location(const update_task *self)
{
    const sdbs__layout *current = self->current.layout;

    return self->new_tags.count == 1 &&
           self->proposed.layout->active.count == current->active.count &&
           sdbs__tag_can_relocate(current, current->active.next, self->failed_locations);
}

static void try_another_location(update_task *self)
{
    const sdbs_place place = sdbs__tag_place(self->proposed.layout, self->relocated_tag);

    sdbs__log(&self->task.loop->logger, SDBS_LOG_WARNING, place.domain,
              "trying another location for domain %s, since %s", place.domain,
              self->task.error.message);
    self->failed_locations++;
    sdbs__task_clear_error(&self->task);
    read_layout(&self->task);
}

static void write_layout(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (task->error.status == SDBS_ERR_EXISTS) {
        /* The items are foreign only if no rival has taken the domain into use meanwhile. */
        self->occupied_version = self->current.layout->version;
        self->occupied_error = task->error;
        sdbs__task_clear_error(task);
        read_layout(task);
    } else if ((sdbs__is_outage(task->error.status) ||
                task->error.status == SDBS_ERR_DOMAIN_QUOTA) &&
               has_another_location(self)) {
        try_another_location(self);
    } else if (sdbs__task_failed(task)) {
        finish(self);
    } else {
        self->proposed.read_at = sdbs__now();
        sdbs__catalog_replace_layout(task, self->proposed.layout, self->current.layout,
                                     &self->uncertainty, on_written);
    }
}

static void create_domains(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    task->deadline = task->parent->deadline;
    self->new_tags.if_absent = SDBS__CREATE_ABSENT;
    if (sdbs__task_failed(task))
        write_layout(task);
    else
        sdbs__ensure_empty_domains(task, &self->new_tags, write_layout);
}

/*
 * A first look creates nothing. So one domain that is refused leaves no others behind, and a silent
 * location leaves time for the next.
 */
static void prepare_domains(update_task *self)
{
    sdbs__task *task = &self->task;
    sdbs__time left = SDBS__MAX(sdbs__task_deadline(task) - sdbs__now(), 0);

    if (has_another_location(self))
        task->deadline -= left - SDBS__MIN(left / 2, LONGEST_LOOK);
    if (has_another_location(self) || self->new_tags.count > 1)
        sdbs__ensure_empty_domains(task, &self->new_tags, create_domains);
    else
        create_domains(task);
}

static void edit_layout(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);
    const sdbs__layout *current = self->current.layout;
    sdbs__layout **next = &self->proposed.layout;

    if (!sdbs__task_failed(task) && current->version == self->occupied_version)
        task->error = self->occupied_error;
    sdbs__lease_release(&self->proposed);
    if (sdbs__task_failed(task) || sdbs__layout_successor(next, current, &task->error) < 0 ||
        self->edit(&(sdbs__edit){current, *next, self->data, self->uncertainty.may_have_applied,
                                 &task->error}) != SDBS_OK) {
        finish(self);
        return;
    }
    if (self->relocated_tag != current->active.next)
        self->failed_locations = 0;
    self->relocated_tag = current->active.next;
    if (self->failed_locations > 0)
        sdbs__tag_relocate(*next, self->relocated_tag, self->failed_locations - 1);

    size_t first_new = sdbs__shard_count(*next);
    if (sdbs__layout_map_tags(*next, &task->error) < 0 ||
        sdbs__layout_check_size(*next, &task->error) < 0) {
        finish(self);
        return;
    }
    self->new_tags = (sdbs__shard_range){*next, first_new, sdbs__shard_count(*next) - first_new};
    prepare_domains(self);
}

static void read_layout(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (sdbs__task_failed(task))
        finish(self);
    else
        sdbs__lease_read(&self->current, task, self->table, edit_layout);
}

void sdbs__layout_update(sdbs__task *parent, sdbs_table *table, sdbs__edit_fn *edit, void *data,
                         sdbs__step *next)
{
    update_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->edit = edit;
    self->data = data;
    read_layout(&self->task);
}

sdbs_status sdbs__edit_to_abort(const sdbs__edit *edit)
{
    return sdbs__migration_abort(edit->next, *(const uint64_t *)edit->data) ? SDBS_OK : SDBS_DONE;
}

sdbs_status sdbs__edit_to_lower_wait(const sdbs__edit *edit)
{
    return sdbs__layout_lower_wait(edit->next, *(const uint64_t *)edit->data) ? SDBS_OK : SDBS_DONE;
}

sdbs_status sdbs__edit_to_retire(const sdbs__edit *edit)
{
    sdbs_active_list *active = &edit->next->active;
    sdbs__tag tag = *(const sdbs__tag *)edit->data;

    if (tag >= active->next)
        return sdbs__layout_no_such_tag(edit->next, tag, edit->error);
    return sdbs__active_contains(active, tag) ? sdbs__active_rotate(active, tag, edit->error)
                                              : SDBS_DONE;
}

static void rotate(sdbs__task *task)
{
    rotation_job *self = SDBS__STEP(task, rotation_job);

    self->tag = (sdbs__tag)self->job.spec.key;
    sdbs__layout_update(task, self->job.spec.owner, sdbs__edit_to_retire, &self->tag,
                        sdbs__job_finish);
}

bool sdbs__ensure_retired(sdbs__task *task, sdbs_table *table, sdbs__tag tag, sdbs__step *retry)
{
    sdbs__layout *layout = sdbs__lease_peek(table);
    bool retired = !sdbs__active_contains(&layout->active, tag);

    sdbs__layout_release(layout);
    if (!retired)
        sdbs__job_join(task, sdbs__table_job(table, rotate, sizeof(rotation_job), tag), retry);
    return retired;
}
