/* The public forms of a migration: split, reshard, merge and move. */
#include <stdio.h>
#include <stdlib.h>

#include "admin/alter.h"
#include "admin/status.h"
#include "base/text.h"
#include "migrate/forecast.h"
#include "migrate/plan.h"
#include "sdbshard/migrate.h"
#include "table/layout_update.h"

typedef struct request request;
typedef sdbs_status planner(sdbs__map *out, const sdbs__layout *layout, request *self);

struct request {
    planner *plan;
    const char *const *domains;
    size_t count; /* of those, or of the domains that a reshard is to leave */
    sdbs__migrator migrator;
};

static sdbs_status plan_split(sdbs__map *out, const sdbs__layout *layout, request *self)
{
    sdbs_error *error = &self->migrator.task.error;
    const sdbs__shard *shard = NULL;

    if (sdbs__shard_argument(&shard, layout, self->domains[0], error) < 0)
        return error->status;
    return sdbs__plan_split(out, layout, shard, self->migrator.options.location, error);
}

static sdbs_status plan_reshard(sdbs__map *out, const sdbs__layout *layout, request *self)
{
    return sdbs__plan_reshard(out, layout, self->count, self->migrator.options.location,
                              &self->migrator.task.error);
}

static sdbs_status plan_merge(sdbs__map *out, const sdbs__layout *layout, request *self)
{
    sdbs_error *error = &self->migrator.task.error;
    const sdbs__shard **shards = calloc(self->count, sizeof(const sdbs__shard *));
    sdbs_status status = shards ? SDBS_OK : SDBS__NO_MEMORY(error);

    for (size_t i = 0; shards && status == SDBS_OK && i < self->count; i++)
        status = sdbs__shard_argument(&shards[i], layout, self->domains[i], error);
    if (shards && status == SDBS_OK)
        status = sdbs__plan_join(out, layout, shards, self->count, self->migrator.options.location,
                                 error);
    free((void *)shards);
    return status;
}

static sdbs_status plan_move(sdbs__map *out, const sdbs__layout *layout, request *self)
{
    const char *location = self->migrator.options.location;
    sdbs_error *error = &self->migrator.task.error;
    size_t count = self->count > 0 ? self->count : sdbs__shard_count(layout);

    for (size_t i = 0; i < count; i++) {
        const sdbs__shard *shard = self->count > 0 ? NULL : sdbs__shard_at(layout, i);

        if ((!shard && sdbs__shard_argument(&shard, layout, self->domains[i], error) < 0) ||
            (strcmp(shard->place.location, location) != 0 &&
             sdbs__plan_join(out, layout, &shard, 1, location, error) < 0))
            return error->status;
    }
    return SDBS_OK;
}

static sdbs_status plan(request *self, bool migrates)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs__map destinations = {0};

    if (sdbs__migrator_lease(migrator, migrates ? 0 : sdbs__now()) < 0)
        return migrator->task.error.status;

    sdbs__layout *basis = sdbs__layout_retain(migrator->lease.layout);
    sdbs_status status = self->plan(&destinations, basis, self);
    if (status == SDBS_OK && migrates)
        status = sdbs__migrate(migrator, basis, &destinations);
    sdbs__map_dispose(&destinations);
    sdbs__layout_release(basis);
    return status;
}

/* A request that makes no sense is refused before a dead migration is waited for and cleared. */
static sdbs_status migrate(request *self)
{
    sdbs__migrator *migrator = &self->migrator;
    const char *location = migrator->options.location;

    if (location && *location && sdbs__location_name_check(location, &migrator->task.error) < 0)
        return migrator->task.error.status;

    sdbs_status status = plan(self, false);
    if (status == SDBS_OK && !migrator->options.dry_run &&
        (status = sdbs__migration_find_dead(migrator)) == SDBS_OK)
        status = sdbs__migration_clear(migrator);
    return status < 0 ? status : plan(self, true);
}

static sdbs_status run(request *self, sdbs_table *table, const sdbs_migration_options *options,
                       sdbs_status (*work)(request *), sdbs_error **err)
{
    sdbs_status status = sdbs__migrator_begin(&self->migrator, table, options);

    return sdbs__migrator_end(&self->migrator, status < 0 ? status : work(self), err);
}

sdbs_status sdbs_table_split(sdbs_table *table, const char *domain,
                             const sdbs_split_options *options, sdbs_error **err)
{
    return run(&(request){plan_split, &domain, 1}, table, options, migrate, err);
}

sdbs_status sdbs_table_merge(sdbs_table *table, const char *const *domains, size_t domain_count,
                             const sdbs_migration_options *options, sdbs_error **err)
{
    if (!domains || domain_count < 2)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "a merge takes two domains or more");
    return run(&(request){plan_merge, domains, domain_count}, table, options, migrate, err);
}

/* In format 1 a tag's place follows from the list, but all of them are at this location by now. */
static sdbs_status edit_to_settle_at(const sdbs__edit *edit)
{
    const char *location = edit->data;
    sdbs__layout *next = edit->next;

    if (next->location_count == 1 && strcmp(next->locations[0].text, location) == 0)
        return SDBS_DONE;
    for (size_t i = 0; next->format < 2 && i < sdbs__shard_count(next); i++) {
        if (strcmp(sdbs__shard_at(next, i)->place.location, location) != 0)
            return SDBS__FAIL(edit->error, SDBS_ERR_BUSY,
                              "table %s has just gained a domain elsewhere; move it again",
                              next->table);
    }
    next->location_count = 1;
    snprintf(next->locations[0].text, sizeof(next->locations[0].text), "%s", location);
    return SDBS_OK;
}

static bool is_all_at(const sdbs__layout *layout, const char *location)
{
    for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
        if (strcmp(sdbs__shard_at(layout, i)->place.location, location) != 0)
            return false;
    }
    return true;
}

/* A rotation during the move still goes to an old location, so a second move may follow. */
static sdbs_status move(request *self)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs__location_name home;

    if (!migrator->options.location)
        return SDBS__FAIL(&migrator->task.error, SDBS_ERR_INVALID,
                          "a move needs a location; \"\" is the client's own endpoint");
    if (migrate(self) < 0 || self->count > 0 || migrator->options.dry_run)
        return migrator->task.error.status;
    snprintf(home.text, sizeof(home.text), "%s", migrator->options.location);
    sdbs__task_renew(&migrator->task, migrator->options.timeout_ms);
    sdbs__layout_update(&migrator->task, migrator->table, edit_to_settle_at, home.text,
                        SDBS__AWAITED);
    if (sdbs__await(&migrator->task) < 0 || sdbs__migrator_lease(migrator, 0) < 0)
        return migrator->task.error.status;
    return is_all_at(migrator->lease.layout, home.text) ? SDBS_OK : migrate(self);
}

sdbs_status sdbs_table_move(sdbs_table *table, const char *const *domains, size_t domain_count,
                            const sdbs_migration_options *options, sdbs_error **err)
{
    if (!domains && domain_count > 0)
        return sdbs__report_null_argument(err);
    return run(&(request){plan_move, domains, domain_count}, table, options, move, err);
}

typedef struct resizing {
    const sdbs_table_info *sizes;
    size_t count;
} resizing;

/* A tag that the status does not know is newer than it, and counts as empty. */
static uint64_t bytes_under(const sdbs_table_info *sizes, sdbs__tag tag)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < sizes->shard_count; i++)
        bytes +=
            sdbs__status_shard(sizes->shards[i])->label.tag == tag ? sizes->shards[i]->bytes : 0;
    return bytes;
}

static sdbs_status edit_to_retire_fullest(const sdbs__edit *edit)
{
    const resizing *self = edit->data;
    sdbs_active_list *active = &edit->next->active;

    if (active->count <= self->count)
        return SDBS_DONE;
    while (active->count > self->count) {
        sdbs__tag fullest = active->tags[0].tag;
        uint64_t most = 0;

        for (size_t i = 0; i < active->count; i++) {
            uint64_t bytes = bytes_under(self->sizes, active->tags[i].tag);

            if (bytes >= most) {
                fullest = active->tags[i].tag;
                most = bytes;
            }
        }
        sdbs__active_remove(active, fullest);
    }
    return SDBS_OK;
}

static sdbs_status forecast_tags(sdbs__migrator *migrator, resizing *wanted)
{
    const sdbs__layout *before = sdbs__status_layout(wanted->sizes);
    sdbs_error *error = &migrator->task.error;
    sdbs__layout *after = NULL;

    if (sdbs__layout_successor(&after, before, error) < 0)
        return error->status;
    sdbs__migration_dispose(&after->migration);
    edit_to_retire_fullest(&(sdbs__edit){before, after, wanted});
    if ((after->active.count == wanted->count ||
         sdbs__active_grow(&after->active, wanted->count - after->active.count, error) ==
             SDBS_OK) &&
        sdbs__layout_map_tags(after, error) == SDBS_OK)
        sdbs__forecast(migrator, before, after);
    sdbs__layout_release(after);
    return error->status;
}

static sdbs_status resize_active_list(request *self)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs__task *task = &migrator->task;
    sdbs_table_info *sizes = NULL;

    if (migrator->options.location)
        return SDBS__FAIL(&task->error, SDBS_ERR_INVALID,
                          "new tags take the table's own locations; move the table instead");
    if (sdbs__status_take(&sizes, task, migrator->table) < 0)
        return task->error.status;

    resizing wanted = {sizes, self->count};
    size_t count = sizes->active->count;
    if (forecast_tags(migrator, &wanted) == SDBS_OK && !migrator->options.dry_run) {
        sdbs__task_renew(task, migrator->options.timeout_ms);
        if (count < wanted.count) {
            sdbs__grow(task, migrator->table, wanted.count - count, wanted.count);
        } else {
            sdbs__layout_update(task, migrator->table, edit_to_retire_fullest, &wanted,
                                SDBS__AWAITED);
            sdbs__await(task);
        }
    }
    sdbs_table_info_free(sizes);
    return task->error.status;
}

sdbs_status sdbs_table_reshard(sdbs_table *table, size_t domain_count,
                               const sdbs_migration_options *options, sdbs_error **err)
{
    bool is_tagged = table && table->opened->kind == SDBS_TABLE_TAGGED;

    if (domain_count == 0 || domain_count > SDBS_MAX_TAGS)
        return sdbs__report_new(err, SDBS_ERR_INVALID, "a table has from 1 to %d domains",
                                SDBS_MAX_TAGS);
    return run(&(request){plan_reshard, .count = domain_count}, table, options,
               is_tagged ? resize_active_list : migrate, err);
}
