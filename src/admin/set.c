/* Changing a table's settings. */
#include "base/options.h"
#include "client/client.h"
#include "domain/options.h"
#include "sdbshard/admin.h"
#include "table/amend.h"
#include "table/lease.h"

typedef struct change {
    sdbs_table_settings settings;
    sdbs__time wait; /* the longest under the old margin or the new */
} change;

static sdbs_status edit_settings(sdbs__layout *next, void *data, sdbs_error *error)
{
    change *self = data;
    uint32_t margin_ms = self->settings.margin_ms ? self->settings.margin_ms : next->margin_ms;
    uint64_t capacity = self->settings.capacity ? self->settings.capacity : next->capacity;

    self->wait = SDBS__MAX(self->wait, sdbs__publish_time(next));
    if (margin_ms == next->margin_ms && capacity == next->capacity)
        return SDBS_DONE;
    if (next->split.phase != SDBS_SPLIT_NONE)
        return SDBS__FAIL(error, SDBS_ERR_BUSY,
                          "table %s is being split; wait for that, or end it with: sdbshard split "
                          "%s --abort",
                          next->table, next->table);
    next->margin_ms = margin_ms;
    next->capacity = capacity;
    self->wait = SDBS__MAX(self->wait, sdbs__publish_time(next));
    return SDBS_OK;
}

static sdbs_status set(sdbs__task *task, sdbs_table *table, const sdbs_table_settings *settings)
{
    change wanted = {0};

    if (sdbs__options_copy(&wanted.settings, sizeof(wanted.settings), settings, &task->error) < 0)
        return task->error.status;
    if (wanted.settings.margin_ms > SDBS__MAX_WAIT_MS)
        return SDBS__FAIL(&task->error, SDBS_ERR_INVALID, "the margin may be at most %d ms",
                          SDBS__MAX_WAIT_MS);
    sdbs__amend(task, table, edit_settings, &wanted, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK)
        sdbs__pause(task, sdbs__now() + wanted.wait);
    return task->error.status;
}

sdbs_status sdbs_table_set(sdbs_table *table, const sdbs_table_settings *settings,
                           const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (!table || !settings)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : set(&task, table, settings), err);
}
