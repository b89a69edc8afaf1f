/* Changing a layout on request: rotating, growing, and new settings. */
#include "base/options.h"
#include "domain/call_options.h"
#include "route/split_rules.h"
#include "sdbshard/admin.h"
#include "table/layout_update.h"

typedef struct growth {
    size_t added;
    size_t wanted_count; /* of active tags */
} growth;

typedef struct new_settings {
    sdbs_table_settings settings;
    sdbs__time wait; /* the longest under the old margin or the new */
} new_settings;

/* `wait` is how long the change takes to publish, as the edit has left it. */
static sdbs_status alter(sdbs_table *table, sdbs__edit_fn *edit, void *data, const sdbs__time *wait,
                         const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;
    sdbs_status status = sdbs__call_begin(&task, table->client, options);

    if (status == SDBS_OK) {
        sdbs__layout_update(&task, table, edit, data, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    if (status == SDBS_OK && wait)
        sdbs__pause(&task, sdbs__now() + *wait);
    return sdbs__blocking_end(&task, status, err);
}

/* No item moves, so there is nothing to wait for. */
static sdbs_status alter_active_list(sdbs_table *table, sdbs__edit_fn *edit, void *data,
                                     const sdbs_call_options *options, sdbs_error **err)
{
    if (!table)
        return sdbs__report_null_argument(err);
    if (table->opened->kind == SDBS_TABLE_TAGGED)
        return alter(table, edit, data, NULL, options, err);
    return sdbs__report_new(err, SDBS_ERR_INVALID,
                            "table %s is hashed, so it has no active list to change",
                            table->opened->table);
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

static sdbs_status edit_settings(const sdbs__edit *edit)
{
    new_settings *self = edit->data;
    sdbs__layout *next = edit->next;
    uint32_t margin_ms = self->settings.margin_ms ? self->settings.margin_ms : next->margin_ms;
    uint64_t capacity = self->settings.capacity ? self->settings.capacity : next->capacity;

    self->wait = SDBS__MAX(self->wait, sdbs__publish_time(next));
    if (margin_ms == next->margin_ms && capacity == next->capacity)
        return SDBS_DONE;
    if (sdbs__is_splitting(next))
        return SDBS__FAIL(edit->error, SDBS_ERR_BUSY,
                          "table %s is being split; wait for that, or end it with: sdbshard split "
                          "%s --abort",
                          next->table, next->table);
    next->margin_ms = margin_ms;
    next->capacity = capacity;
    self->wait = SDBS__MAX(self->wait, sdbs__publish_time(next));
    return SDBS_OK;
}

sdbs_status sdbs_table_set(sdbs_table *table, const sdbs_table_settings *settings,
                           const sdbs_call_options *options, sdbs_error **err)
{
    new_settings wanted = {0};
    sdbs_error error;

    if (!table || !settings)
        return sdbs__report_null_argument(err);
    if (sdbs__options_copy(&wanted.settings, sizeof(wanted.settings), settings, &error) < 0)
        return sdbs__report(error.status, &error, err);
    if (wanted.settings.margin_ms > SDBS__MAX_WAIT_MS)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "the margin may be at most %d ms",
                                SDBS__MAX_WAIT_MS);
    return alter(table, edit_settings, &wanted, &wanted.wait, options, err);
}
