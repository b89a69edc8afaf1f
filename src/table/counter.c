#include "table/counter.h"

#include <inttypes.h>

#include "table/lease.h"
#include "table/read.h"

typedef struct counter_read {
    sdbs__task task;
    sdbs_table *table;
    uint64_t *out;
    sdbs__lease lease;
    sdbs_error damage;
} counter_read;

typedef struct counter_job {
    sdbs__job job;
    uint64_t counter;
} counter_job;

typedef struct counter_check {
    sdbs__task task;
    sdbs_table *table;
    sdbs__read read;
    uint64_t counter;
} counter_check;

bool sdbs__counter_has_passed(sdbs_table *table, uint64_t number)
{
    sdbs__table_lock(table);
    bool has_passed = number < table->counter_seen;
    sdbs__unlock();
    return has_passed;
}

void sdbs__counter_observe(sdbs_table *table, uint64_t counter)
{
    sdbs__table_lock(table);
    table->counter_seen = SDBS__MAX(table->counter_seen, counter);
    sdbs__unlock();
}

static void on_layout_read(sdbs__task *task)
{
    counter_read *self = SDBS__STEP(task, counter_read);

    if (!sdbs__task_failed(task))
        task->error = self->damage;
    sdbs__lease_release(&self->lease);
    sdbs__task_exit(task);
}

/* A drop removes the counter, so a missing one is damage only if the table is still there. */
static void on_read(sdbs__task *task)
{
    counter_read *self = SDBS__STEP(task, counter_read);

    if (task->error.status == SDBS_ERR_BAD_LAYOUT) {
        self->damage = task->error;
        sdbs__task_clear_error(task);
        sdbs__lease_read(&self->lease, task, self->table, on_layout_read);
        return;
    }
    if (!sdbs__task_failed(task))
        sdbs__counter_observe(self->table, *self->out);
    sdbs__task_exit(task);
}

void sdbs__counter_read(uint64_t *out, sdbs__task *parent, sdbs_table *table, sdbs__step *next)
{
    counter_read *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->out = out;
    sdbs__catalog_read_counter(out, &self->task, table->opened, on_read);
}

static void read_ahead(sdbs__task *task)
{
    counter_job *self = SDBS__STEP(task, counter_job);

    sdbs__counter_read(&self->counter, task, self->job.spec.owner, sdbs__job_finish);
}

static void on_counter_known(sdbs__task *task)
{
    counter_check *self = SDBS__STEP(task, counter_check);
    const sdbs_id *id = self->read.id;

    if (!sdbs__task_failed(task) && id->number >= self->counter)
        sdbs__error_set(&task->error, SDBS_ERR_BAD_ID,
                        "cannot put %s: the counter of table %s is only at %" PRIu64
                        ", so a later insert would collide with it; use insert for new items",
                        id->text, self->table->opened->table, self->counter);
    sdbs__task_exit(task);
}

/* A read that was shared may be older than the number, so only the put's own can refuse it. */
static void read_unless_passed(sdbs__task *task)
{
    counter_check *self = SDBS__STEP(task, counter_check);

    if (sdbs__task_failed(task) || sdbs__counter_has_passed(self->table, self->read.id->number))
        sdbs__task_exit(task);
    else
        sdbs__counter_read(&self->counter, task, self->table, on_counter_known);
}

static void on_item_read(sdbs__task *task)
{
    counter_check *self = SDBS__STEP(task, counter_check);
    uint64_t number = self->read.id->number;

    if (self->read.item && number < UINT64_MAX)
        sdbs__counter_observe(self->table, number + 1);
    sdbs_item_free(self->read.item);
    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    read_unless_passed(task);
}

void sdbs__counter_check(sdbs__task *parent, sdbs_table *table, const sdbs_id *id, sdbs__step *next)
{
    counter_check *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->read = (sdbs__read){id, .consistent = true};

    const sdbs__job_spec shared_read = sdbs__table_job(table, read_ahead, sizeof(counter_job), 0);
    sdbs__layout *layout = sdbs__lease_peek(table);
    bool has_long_lease = sdbs__layout_has_long_lease(layout);
    sdbs__layout_release(layout);
    if (!has_long_lease) {
        sdbs__job_join(&self->task, shared_read, read_unless_passed);
        return;
    }
    /* An item that exists was given its number, and shows that without the catalog (L4). */
    sdbs__job_start_ahead(parent, shared_read, SDBS__BACKGROUND_TIME);
    sdbs__read_item(&self->task, table, &self->read, on_item_read);
}
