/* Changing a layout on request: rotating, growing, and new settings. */
#include "admin/alter.h"
#include "table/quota.h"

#include "admin/index_table.h"
#include "base/options.h"
#include "domain/call_options.h"
#include "engine/parallel.h"
#include "route/migration_rules.h"
#include "route/timing.h"
#include "sdbshard/admin.h"
#include "table/grace.h"
#include "table/layout_update.h"

typedef struct growth {
    size_t added;
    size_t most; /* active tags, as is the next */
    size_t wanted_count;
} growth;

typedef struct new_settings {
    sdbs_table_settings settings;
    sdbs__graces graces;
    sdbs__time wait;         /* until nobody acts on an earlier layout */
    uint64_t timing_version; /* that is published by then */
} new_settings;

/* sdbs__call_begin() for a change to the active list. No item moves, so none is waited for. */
static sdbs_status begin_change(sdbs__task *task, sdbs_table *table,
                                const sdbs_call_options *options)
{
    task->loop = NULL;
    if (!table)
        return SDBS__NULL_ARGUMENT(&task->error);
    if (table->opened->kind != SDBS_TABLE_TAGGED)
        return SDBS__FAIL(&task->error, SDBS_ERR_INVALID,
                          "table %s is hashed, so it has no active list to change",
                          table->opened->table);
    return sdbs__call_begin(task, table->client, options);
}

sdbs_status sdbs_table_rotate(sdbs_table *table, const char *tag, const sdbs_call_options *options,
                              sdbs_error **err)
{
    sdbs__tag retired = 0;
    sdbs__task task;

    if (sdbs__tag_argument(&retired, tag, &task.error) < 0)
        return sdbs__report(task.error.status, &task.error, err);

    sdbs_status status = begin_change(&task, table, options);
    if (status == SDBS_OK) {
        sdbs__layout_update(&task, table, sdbs__edit_to_retire, &retired, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    return sdbs__blocking_end(&task, status, err);
}

static sdbs_status edit_to_grow(const sdbs__edit *edit)
{
    growth *self = edit->data;
    sdbs_active_list *active = &edit->next->active;

    /* After an uncertain put the target stays fixed, or our own change would be made twice. */
    if (!edit->may_have_applied)
        self->wanted_count = SDBS__MIN(active->count + self->added, self->most);
    if (active->count >= self->wanted_count)
        return SDBS_DONE;
    return sdbs__active_grow(active, self->wanted_count - active->count, edit->error);
}

static sdbs_status check_room_to_grow(sdbs__task *task, sdbs_table *table, size_t count)
{
    sdbs__lease lease = {0};
    sdbs__layout *grown = NULL;

    if (sdbs__lease_await(&lease, task, table, sdbs__now()) == SDBS_OK &&
        sdbs__layout_successor(&grown, lease.layout, &task->error) == SDBS_OK &&
        sdbs__active_grow(&grown->active, count, &task->error) == SDBS_OK &&
        sdbs__layout_map_tags(grown, &task->error) == SDBS_OK)
        sdbs__check_quota(task, &(sdbs__shard_range){grown, sdbs__shard_count(lease.layout), count},
                          0);
    sdbs__layout_release(grown);
    sdbs__lease_release(&lease);
    return task->error.status;
}

/* A domain that is made for a tag stays for good (D3), so each step takes its own into use (Q2). */
static sdbs_status grow_in_steps(sdbs__task *task, sdbs_table *table, size_t count, size_t most)
{
    size_t stride = SDBS__PARALLEL_WIDTH;
    size_t done = 0;
    sdbs__time time_limit = task->deadline - sdbs__now();

    while (done < count && !sdbs__task_failed(task)) {
        growth step = {SDBS__MIN(stride, count - done), most};

        task->deadline = sdbs__now() + time_limit;
        sdbs__layout_update(task, table, edit_to_grow, &step, SDBS__AWAITED);
        if (sdbs__await(task) == SDBS_OK)
            done += step.added;
        else if (step.added > 1 && !task->error.may_have_applied &&
                 sdbs__task_catch(task, SDBS_ERR_DOMAIN_QUOTA))
            stride = 1;
    }
    if (done > 0 && done < count) {
        sdbs__error_reword(&task->error, task->error.status,
                           "table %s has grown by %zu of the %zu domains, and then: %s",
                           table->opened->table, done, count, task->error.message);
        task->error.may_have_applied = true;
    }
    return task->error.status;
}

sdbs_status sdbs__grow(sdbs__task *task, sdbs_table *table, size_t count, size_t most)
{
    if (count > 1 && check_room_to_grow(task, table, SDBS__MIN(count, SIZE_MAX / 2)) < 0)
        return task->error.status;
    return grow_in_steps(task, table, count, most);
}

sdbs_status sdbs_table_grow(sdbs_table *table, size_t count, const sdbs_call_options *options,
                            sdbs_error **err)
{
    sdbs__task task;

    if (count == 0)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "a table grows by one domain or more");

    sdbs_status status = begin_change(&task, table, options);
    return sdbs__blocking_end(&task,
                              status < 0 ? status : sdbs__grow(&task, table, count, SIZE_MAX), err);
}

static bool has_same_settings(const sdbs__layout *a, const sdbs__layout *b)
{
    return a->format == b->format && a->margin_ms == b->margin_ms && a->capacity == b->capacity &&
           a->own_lease_ms == b->own_lease_ms && a->timing_version == b->timing_version &&
           a->auto_grow == b->auto_grow;
}

static sdbs_status edit_settings(const sdbs__edit *edit)
{
    new_settings *self = edit->data;
    const sdbs_table_settings *wanted = &self->settings;
    sdbs__layout *next = edit->next;

    if (sdbs__layout_record_graces(next, &self->graces, edit->error) < 0)
        return edit->error->status;
    /* A longer lease binds only those who see this change, so it is no part of the wait for it. */
    if (self->wait == 0 || next->wait_ms > next->lease_ms)
        self->wait =
            SDBS__MAX(self->wait, SDBS__MS(next->wait_ms) +
                                      SDBS__MS(SDBS__MAX(next->margin_ms, wanted->margin_ms)));
    if (wanted->margin_ms)
        next->margin_ms = wanted->margin_ms;
    if (wanted->capacity)
        next->capacity = wanted->capacity;
    if (wanted->auto_grow)
        next->auto_grow = wanted->auto_grow == SDBS_AUTO_GROW_OFF ? 0 : (size_t)wanted->auto_grow;
    if (wanted->lease_ms) {
        next->format = 2;
        next->own_lease_ms = (uint32_t)wanted->lease_ms;
        sdbs__layout_set_lease(next,
                               sdbs__is_migrating(next) ? next->lease_ms : next->own_lease_ms);
    }
    self->timing_version = next->timing_version;
    if (has_same_settings(next, edit->current))
        return SDBS_DONE;
    if (sdbs__is_migrating(next))
        return SDBS__FAIL(edit->error, SDBS_ERR_BUSY,
                          "table %s is being split; wait for that, or end it with: sdbshard split "
                          "%s --abort",
                          next->table, next->table);
    return SDBS_OK;
}

/* The margin and the lease are what a grace bears on, so setting either measures it (E2). */
static sdbs_status measure_graces(new_settings *self, sdbs__task *task, sdbs_table *table)
{
    sdbs__lease lease = {0};

    if (!self->settings.margin_ms && !self->settings.lease_ms)
        return SDBS_OK;
    /* No lease is taken, since the table's may be too short to use. */
    sdbs__lease_read(&lease, task, table, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK)
        sdbs__measure_locations(&self->graces, task, lease.layout,
                                self->settings.margin_ms ? self->settings.margin_ms
                                                         : lease.layout->margin_ms);
    sdbs__lease_release(&lease);
    return task->error.status;
}

static sdbs_status set(new_settings *self, sdbs__task *task, sdbs_table *table)
{
    if (measure_graces(self, task, table) < 0)
        return task->error.status;
    sdbs__layout_update(task, table, edit_settings, self, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    sdbs__pause(task, sdbs__now() + self->wait);
    if (self->timing_version == 0)
        return SDBS_OK;

    /* The settings hold by now. If the wait stays high, the next split only takes longer. */
    sdbs__layout_update(task, table, sdbs__edit_to_lower_wait, &self->timing_version,
                        SDBS__AWAITED);
    sdbs__await(task);
    sdbs__task_clear_error(task);
    return SDBS_OK;
}

/* A write needs the leases of its table's indexes too, so they get all the settings but growth. */
static sdbs_status set_with_indexes(new_settings *self, sdbs__task *task, sdbs_table *table)
{
    const sdbs__time time_limit = task->deadline - sdbs__now();
    sdbs_table_settings shared = self->settings;

    shared.auto_grow = 0;
    if (set(self, task, table) < 0 || !(shared.lease_ms || shared.margin_ms || shared.capacity))
        return task->error.status;

    sdbs__layout *layout = sdbs__lease_peek(table);
    for (size_t i = 0; i < sdbs__index_count(layout) && !sdbs__task_failed(task); i++) {
        sdbs_table *claims = NULL;

        task->deadline = sdbs__now() + time_limit;
        sdbs__index_table_open(&claims, task, table, sdbs__index_at(layout, i));
        if (claims)
            set(&(new_settings){shared}, task, claims);
        sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE);
        sdbs_table_close(claims);
    }
    sdbs__layout_release(layout);
    if (sdbs__task_failed(task)) {
        sdbs__error_reword(&task->error, task->error.status,
                           "table %s has the settings, but an index of it may not, so set them "
                           "again: %s",
                           table->opened->table, task->error.message);
        task->error.may_have_applied = true;
    }
    return task->error.status;
}

sdbs_status sdbs_table_set(sdbs_table *table, const sdbs_table_settings *settings,
                           const sdbs_call_options *options, sdbs_error **err)
{
    new_settings self = {0};
    const sdbs_table_settings *wanted = &self.settings;
    sdbs__task task;

    if (!table || !settings)
        return sdbs__report_null_argument(err);
    if (sdbs__options_copy(&self.settings, sizeof(self.settings), settings, &task.error) < 0)
        return sdbs__report(task.error.status, &task.error, err);
    if (wanted->margin_ms > SDBS__MAX_WAIT_MS)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "the margin may be at most %d ms",
                                SDBS__MAX_WAIT_MS);
    if (wanted->lease_ms &&
        (wanted->lease_ms < SDBS__MIN_LEASE_MS || wanted->lease_ms > SDBS__MAX_WAIT_MS))
        return sdbs__report_new(err, SDBS_ERR_INVALID, "the lease must be from %d to %d ms",
                                SDBS__MIN_LEASE_MS, SDBS__MAX_WAIT_MS);
    if (wanted->auto_grow > SDBS_MAX_TAGS && wanted->auto_grow != SDBS_AUTO_GROW_OFF)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "a table can grow to at most %d domains",
                                SDBS_MAX_TAGS);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : set_with_indexes(&self, &task, table),
                              err);
}

unsigned sdbs_table_format(sdbs_table *table)
{
    sdbs__layout *layout = sdbs__lease_peek(table);
    unsigned format = layout->format;

    sdbs__layout_release(layout);
    return format;
}
