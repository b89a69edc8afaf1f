#include "admin/remains.h"

#include "route/layout_codec.h"
#include "route/migration_rules.h"

static sdbs_status check_at_rest(const sdbs__layout *layout, sdbs_error *error)
{
    if (layout->state != SDBS__STABLE)
        return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                          "table %s is half created or half dropped; to recover what its domains "
                          "hold, first run: sdbshard drop %s --yes --keep-domains",
                          layout->table, layout->table);
    if (sdbs__is_migrating(layout))
        return SDBS__FAIL(error, SDBS_ERR_BUSY,
                          "table %s has a sound layout, with a migration under way; wait for that, "
                          "or end it with: sdbshard split %s --abort",
                          layout->table, layout->table);
    return SDBS_OK;
}

static sdbs_status decode(sdbs__remains *self, sdbs__task *task, const char *table)
{
    sdbs_error *error = &task->error;
    sdbs_status status = sdbs__layout_decode(&self->layout, table, self->item, error);

    self->is_sound = status == SDBS_OK;
    if (self->is_sound)
        return check_at_rest(self->layout, error);
    if (status != SDBS_ERR_BAD_LAYOUT || sdbs__layout_is_from_later_release(self->item))
        return status;
    sdbs__task_clear_error(task);
    return sdbs__layout_salvage(&self->layout, table, self->item, error);
}

sdbs_status sdbs__remains_read(sdbs__remains *out, sdbs__task *task, const char *table)
{
    sdbs__catalog_read_remains(&out->item, task, table, SDBS__AWAITED);
    if (sdbs__await_unless(task, SDBS_ERR_NO_SUCH_DOMAIN) < 0)
        return task->error.status;
    if (!out->item)
        return (out->layout = sdbs__layout_new(table)) ? SDBS_OK : SDBS__NO_MEMORY(&task->error);
    if (decode(out, task, table) < 0 || !*out->layout->identity)
        return task->error.status;
    sdbs__catalog_read_counter(&out->counter, task, out->layout, SDBS__AWAITED);
    return sdbs__await_unless(task, SDBS_ERR_BAD_LAYOUT);
}

static sdbs_status fail_as_changed(const sdbs__remains *remains, sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_BUSY,
                      "another client has just changed the layout of table %s; look at its status, "
                      "and recover it again if need be",
                      remains->layout->table);
}

sdbs_status sdbs__remains_disable(const sdbs__remains *remains, sdbs__task *task)
{
    const char *table = remains->layout->table;
    sdbs_item *now = NULL;

    if (!remains->item || !sdbs_item_find(remains->item, SDBS__VERSION_FIELD, NULL))
        return SDBS_OK;
    sdbs__catalog_remove_version(task, table, remains->item, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    sdbs__catalog_read_remains(&now, task, table, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK && now && sdbs_item_find(now, SDBS__VERSION_FIELD, NULL))
        fail_as_changed(remains, &task->error);
    sdbs_item_free(now);
    return task->error.status;
}

sdbs_status sdbs__remains_remove(const sdbs__remains *remains, sdbs__task *task)
{
    if (!remains->item)
        return SDBS_OK;
    sdbs__catalog_remove_remains(task, remains->layout->table, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_ERR_CONDITION)
        return fail_as_changed(remains, &task->error);
    return task->error.status;
}

void sdbs__remains_tidy(const sdbs__remains *remains, sdbs__task *task)
{
    if (!*remains->layout->identity)
        return;
    sdbs__catalog_remove_counter(task, remains->layout, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK) {
        sdbs__catalog_remove_heartbeat(task, remains->layout, SDBS__AWAITED);
        sdbs__await(task);
    }
    if (!sdbs__task_failed(task)) {
        sdbs__catalog_remove_throttling(task, remains->layout, SDBS__AWAITED);
        sdbs__await(task);
    }
    sdbs__task_clear_error(task);
}

void sdbs__remains_dispose(sdbs__remains *remains)
{
    sdbs_item_free(remains->item);
    sdbs__layout_release(remains->layout);
}
