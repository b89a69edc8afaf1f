/* Changing a layout on request: rotating, growing, and new settings. */
#include "base/options.h"
#include "domain/call_options.h"
#include "route/split_rules.h"
#include "route/timing.h"
#include "sdbshard/admin.h"
#include "table/grace.h"
#include "table/layout_update.h"

typedef struct growth {
    size_t added;
    size_t wanted_count; /* of active tags */
} growth;

typedef struct new_settings {
    sdbs_table_settings settings;
    sdbs__graces graces;
    sdbs__time wait;         /* until nobody acts on an earlier layout */
    uint64_t timing_version; /* that is published by then */
} new_settings;

/* No item moves, so there is nothing to wait for. */
static sdbs_status alter_active_list(sdbs_table *table, sdbs__edit_fn *edit, void *data,
                                     const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (!table)
        return sdbs__report_null_argument(err);
    if (table->opened->kind != SDBS_TABLE_TAGGED)
        return sdbs__report_new(err, SDBS_ERR_INVALID,
                                "table %s is hashed, so it has no active list to change",
                                table->opened->table);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    if (status == SDBS_OK) {
        sdbs__layout_update(&task, table, edit, data, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    return sdbs__blocking_end(&task, status, err);
}

sdbs_status sdbs_table_rotate(sdbs_table *table, const char *tag, const sdbs_call_options *options,
                              sdbs_error **err)
{
    sdbs__tag retired = 0;
    sdbs_error error;

    if (sdbs__tag_argument(&retired, tag, &error) < 0)
        return sdbs__report(error.status, &error, err);
    return alter_active_list(table, sdbs__edit_to_retire, &retired, options, err);
}

static sdbs_status edit_to_grow(const sdbs__edit *edit)
{
    growth *self = edit->data;
    sdbs_active_list *active = &edit->next->active;

    /* After an uncertain put the target stays fixed, or our own change would be made twice. */
    if (!edit->may_have_applied)
        self->wanted_count = active->count + self->added;
    if (active->count >= self->wanted_count)
        return SDBS_DONE;
    return sdbs__active_grow(active, self->wanted_count - active->count, edit->error);
}

sdbs_status sdbs_table_grow(sdbs_table *table, size_t count, const sdbs_call_options *options,
                            sdbs_error **err)
{
    growth wanted = {SDBS__MIN(count, SIZE_MAX / 2)};

    if (count == 0)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "a table grows by one domain or more");
    return alter_active_list(table, edit_to_grow, &wanted, options, err);
}

static bool has_same_settings(const sdbs__layout *a, const sdbs__layout *b)
{
    return a->format == b->format && a->margin_ms == b->margin_ms && a->capacity == b->capacity &&
           a->own_lease_ms == b->own_lease_ms && a->timing_version == b->timing_version;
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
    if (wanted->lease_ms) {
        next->format = 2;
        next->own_lease_ms = (uint32_t)wanted->lease_ms;
        sdbs__layout_set_lease(next,
                               sdbs__is_splitting(next) ? next->lease_ms : next->own_lease_ms);
    }
    self->timing_version = next->timing_version;
    if (has_same_settings(next, edit->current))
        return SDBS_DONE;
    if (sdbs__is_splitting(next))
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
    return SDBS_OK;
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

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : set(&self, &task, table), err);
}

unsigned sdbs_table_format(sdbs_table *table)
{
    sdbs__layout *layout = sdbs__lease_peek(table);
    unsigned format = layout->format;

    sdbs__layout_release(layout);
    return format;
}
