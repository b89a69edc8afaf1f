/* The two ends of a migration, which any process may bring about (S5, S7). */
#include "client/client.h"
#include "migrate/migrator.h"
#include "table/empty_domain.h"
#include "table/layout_update.h"
#include "table/list_domains.h"

enum {
    WATCH_EVERY_MS = 250,
    CHANGES_THAT_SHOW_LIFE = 2 /* one could be a dead process's last, arriving late */
};

/* It is fenced, since a later table of the same name might come to use the domain's name. */
static sdbs_status delete_domain(sdbs__migrator *self, const sdbs_place *place)
{
    sdbs__send_fenced(&self->task, self->table, &self->lease, place,
                      (sdbs__change){SDBS__DELETE_DOMAIN}, SDBS__AWAITED);
    self->delete_was_refused =
        sdbs__await(&self->task) < 0 && sdbs__is_refused_delete(&self->task.error);
    return self->task.error.status;
}

static sdbs_status delete_if_empty(sdbs__migrator *self, const sdbs_place *place)
{
    sdbs__ensure_empty_domain(&self->task, place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
    return sdbs__await(&self->task) < 0 ? self->task.error.status : delete_domain(self, place);
}

sdbs_status sdbs__migrator_drop_if_empty(sdbs__migrator *self, const sdbs_place *place)
{
    while (sdbs__migrator_lease(self, 0) == SDBS_OK &&
           delete_if_empty(self, place) == SDBS__LEASE_EXPIRED)
        continue;
    return self->task.error.status;
}

/* Whether the lease shows the migration in the phase that ends it. */
static bool is_ending(const sdbs__migrator *self)
{
    return sdbs__migration_is(self->lease.layout, self->plan->migration.id) &&
           self->lease.layout->migration.phase == self->phase;
}

/* Once the migration has left the layout, its domains are deleted only if they are empty (D1). */
static sdbs_status drop_own(sdbs__migrator *self, const sdbs_place *place)
{
    while (sdbs__migrator_lease(self, 0) == SDBS_OK &&
           (is_ending(self) ? delete_domain : delete_if_empty)(self, place) == SDBS__LEASE_EXPIRED)
        continue;
    sdbs__task_catch(&self->task, SDBS_ERR_EXISTS);
    return self->task.error.status;
}

static sdbs_status drop_journals(sdbs__migrator *self)
{
    for (size_t i = 0; i < self->plan->migration.journal_count; i++) {
        const sdbs_place journal = sdbs__journal_at(self->plan, i);

        if (drop_own(self, &journal) < 0)
            return self->task.error.status;
    }
    return SDBS_OK;
}

static sdbs_status find_journals(bool *has_all, sdbs__migrator *self)
{
    sdbs_domain_info ignored;

    *has_all = true;
    for (size_t i = 0; *has_all && i < self->plan->migration.journal_count; i++) {
        const sdbs_place journal = sdbs__journal_at(self->plan, i);

        sdbs__domain_metadata(&ignored, &self->task, &journal, SDBS__AWAITED);
        *has_all = sdbs__await(&self->task) == SDBS_OK;
    }
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN);
    return self->task.error.status;
}

/*
 * A switch deletes the journals first. So a destination with items but no journals is in use, under
 * a later layout than the catalog now shows (D2). Then so are the others, even if they are empty.
 */
static sdbs_status drop_destinations(sdbs__migrator *self)
{
    const sdbs__map *destinations = &self->plan->migration.destinations;
    size_t count = sdbs__map_shard_count(destinations);
    bool has_journals = false;

    if (sdbs__migrator_lease(self, 0) < 0 || find_journals(&has_journals, self) < 0)
        return self->task.error.status;
    if (!has_journals) {
        sdbs__ensure_empty_domains(&self->task,
                                   &(sdbs__shard_range){self->plan, 0, count, .map = destinations},
                                   SDBS__AWAITED);
        sdbs__await(&self->task);
    }
    for (size_t i = 0; i < count && !sdbs__task_failed(&self->task); i++)
        (has_journals ? drop_own : sdbs__migrator_drop_if_empty)(
            self, &sdbs__map_shard(destinations, i)->place);
    if (self->task.error.status == SDBS_ERR_EXISTS)
        sdbs__error_set(
            &self->task.error, SDBS_ERR_BAD_LAYOUT,
            "domain %s%s holds items and its journal is gone, so the %s had switched "
            "and the catalog is an older copy; nothing was deleted, so restore a later "
            "copy of the catalog, or rebuild the layout with: sdbshard recover %s",
            sdbs__map_shard(destinations, 0)->place.domain, count > 1 ? " or one of its like" : "",
            sdbs__migration_is_split(self->plan) ? "split" : "migration", self->plan->table);
    return self->task.error.status;
}

/* M3. */
static sdbs_status clear_sources(sdbs__migrator *self)
{
    for (size_t i = 0; i < sdbs__map_shard_count(&self->plan->migration.sources); i++) {
        const sdbs__shard *source = sdbs__migrator_source(self, i);

        if (!sdbs__migrator_empties(self, source)) {
            sdbs__purge(self, source);
        } else if (!source->is_adopted) {
            sdbs__migrator_announce(self, "deleting the old domains", 0);
            if (sdbs__migrator_check(self) == SDBS_OK)
                drop_own(self, &source->place);
        }
        if (sdbs__task_failed(&self->task))
            break;
    }
    return self->task.error.status;
}

/* No later `maintain` may look at a location that the table has left, so S9 is applied now. */
static sdbs_status sweep_vacated_locations(sdbs__migrator *self)
{
    const sdbs__map *sources = &self->plan->migration.sources;
    sdbs__domain_list list = {0};

    for (size_t i = 0; i < sdbs__map_shard_count(sources) && !sdbs__task_failed(&self->task); i++) {
        const sdbs__shard *source = sdbs__map_shard(sources, i);
        const char *location = source->place.location;

        if (sdbs__map_first_at(sources, location) == source &&
            !sdbs__map_first_at(&self->lease.layout->map, location) &&
            sdbs__migrator_check(self) == SDBS_OK)
            sdbs__add_table_domains(&list, &self->task, self->lease.layout, location);
    }
    if (list.count > 0 && !sdbs__task_failed(&self->task))
        sdbs__migrator_lease(self, sdbs__now());
    for (size_t i = 0; i < list.count && !sdbs__task_failed(&self->task); i++) {
        const sdbs__found_domain *found = &list.domains[i];

        if (sdbs__looks_left_over(found, self->lease.layout) &&
            sdbs__could_be_own(found, self->lease.layout))
            sdbs__migrator_drop_if_empty(self, &found->place);
        sdbs__task_catch(&self->task, SDBS_ERR_EXISTS);
    }
    sdbs__buffer_dispose(&list.storage);
    /* No retry brings the right, and an empty domain is not worth blocking later migrations. */
    sdbs__task_catch(&self->task, SDBS_ERR_AUTH);
    return self->task.error.status;
}

static sdbs_status end_migration(sdbs__migrator *self)
{
    if (sdbs__migrator_record(self, SDBS_SPLIT_NONE, 0) < 0)
        return self->task.error.status;
    sdbs__heartbeat_stop(&self->heartbeat);
    return SDBS_OK;
}

sdbs_status sdbs__migration_finish(sdbs__migrator *self)
{
    sdbs__heartbeat_start(&self->heartbeat, self->task.loop, self->lease.layout);

    sdbs_status status = drop_journals(self);
    if (status == SDBS_OK && (status = sdbs__migrator_wait_for_leases(self)) == SDBS_OK &&
        (status = clear_sources(self)) == SDBS_OK &&
        (status = sweep_vacated_locations(self)) == SDBS_OK)
        status = end_migration(self);
    if (status < 0)
        sdbs__migrator_explain_failure(self);
    status = self->task.error.status;
    /* After the switch, another client can only have finished it. */
    if (status == SDBS_OK || sdbs__task_catch(&self->task, SDBS_ERR_ABORTED))
        return SDBS_OK;
    if (status == SDBS_ERR_NO_SUCH_TABLE)
        return status;
    if (sdbs__migration_is_split(self->plan))
        sdbs__error_reword(&self->task.error, status,
                           "domain %s is split, but still holds old copies, since %s; delete them "
                           "with: sdbshard maintain %s",
                           sdbs__migrator_source(self, 0)->place.domain, self->task.error.message,
                           self->plan->table);
    else
        sdbs__error_reword(&self->task.error, status,
                           "the %s has switched, but old domains remain, since %s; delete them "
                           "with: sdbshard maintain %s",
                           sdbs__migrator_title(self).text, self->task.error.message,
                           self->plan->table);
    return status;
}

/* A destination stays in the layout until a later migration is done with it. */
static bool names_a_destination(const sdbs__layout *layout, const sdbs__layout *plan)
{
    const sdbs__map *destinations = &plan->migration.destinations;

    for (size_t i = 0; i < sdbs__map_shard_count(destinations); i++) {
        const char *domain = sdbs__map_shard(destinations, i)->place.domain;

        if (sdbs__map_find_domain(&layout->map, domain) ||
            sdbs__map_find_domain(&layout->migration.sources, domain))
            return true;
    }
    return false;
}

/* Aborts the migration if that is still possible, and tells whether it was not. */
static sdbs_status try_to_abort(bool *has_switched, sdbs__migrator *self)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__layout_update(&self->task, self->table, sdbs__edit_to_abort, &self->plan->migration.id,
                        SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0 || sdbs__migrator_lease(self, 0) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    *has_switched = names_a_destination(layout, self->plan);
    self->phase = *has_switched ? SDBS_SPLIT_SWITCHED : SDBS_SPLIT_ABORTING;
    self->round = layout->migration.round;
    return SDBS_OK;
}

static sdbs_status finish_abort(sdbs__migrator *self)
{
    self->aborting = true;
    sdbs__migrator_announce(self, "deleting the new domains", 0);
    sdbs__migrator_report(self);
    if (drop_destinations(self) == SDBS_OK && drop_journals(self) == SDBS_OK)
        return end_migration(self);
    if (self->delete_was_refused)
        sdbs__error_reword(&self->task.error, self->task.error.status,
                           "the %s is aborted and no item is lost, but %s; then finish "
                           "with: sdbshard maintain %s",
                           sdbs__migrator_title(self).text, self->task.error.message,
                           self->plan->table);
    return self->task.error.status;
}

sdbs_status sdbs__migration_clear(sdbs__migrator *self)
{
    bool has_switched = false;

    if (try_to_abort(&has_switched, self) < 0)
        return self->task.error.status;
    return has_switched ? sdbs__migration_finish(self) : finish_abort(self);
}

sdbs_status sdbs__migration_give_up(sdbs__migrator *self)
{
    sdbs__migrator_explain_failure(self);

    const sdbs_error cause = self->task.error;
    bool has_switched = false;
    sdbs_status status = try_to_abort(&has_switched, self);

    if (status == SDBS_OK && has_switched)
        return sdbs__migration_finish(self);
    if (status == SDBS_OK)
        status = finish_abort(self);
    if (status == SDBS_ERR_NO_SUCH_TABLE)
        return status;

    const sdbs_error obstacle = self->task.error;
    bool is_uncertain = status < 0 && (cause.may_have_applied || obstacle.may_have_applied);
    self->task.error = cause;
    self->task.error.may_have_applied = is_uncertain;
    if (status == SDBS_OK)
        sdbs__error_reword(&self->task.error, cause.status,
                           "the %s was aborted, and no item has moved: %s",
                           sdbs__migrator_title(self).text, cause.message);
    else if (self->delete_was_refused)
        sdbs__error_reword(&self->task.error, cause.status, "%.400s; %s", cause.message,
                           obstacle.message);
    else
        sdbs__error_reword(&self->task.error, cause.status,
                           "the %s failed: %s; no item is lost, but clear it with: "
                           "sdbshard split %s --abort",
                           sdbs__migrator_title(self).text, cause.message,
                           self->table->opened->table);
    return cause.status;
}

static sdbs_status read_heartbeat(bool *dead, sdbs__heartbeat_watch *watch, sdbs__migrator *self)
{
    sdbs__time asked_at = sdbs__now();
    uint64_t beat = 0;

    sdbs__catalog_read_heartbeat(&beat, &self->task, self->lease.layout, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        *dead = sdbs__heartbeat_shows_death(watch, self->lease.layout, beat, asked_at);
    return self->task.error.status;
}

sdbs_status sdbs__migration_find_dead(sdbs__migrator *self)
{
    sdbs__heartbeat_watch watch = {0};

    sdbs__migrator_announce(self, "checking whether an earlier split lives", 0);
    while (sdbs__migrator_lease(self, sdbs__now()) == SDBS_OK) {
        bool dead = false;

        if (self->lease.layout->migration.phase == SDBS_SPLIT_NONE)
            return SDBS_DONE;
        sdbs__migrator_take_over(self, self->lease.layout);
        if (self->phase == SDBS_SPLIT_ABORTING || read_heartbeat(&dead, &watch, self) < 0 || dead ||
            sdbs__migrator_report(self) < 0)
            break;
        if (watch.changes >= CHANGES_THAT_SHOW_LIFE)
            return SDBS__FAIL(
                &self->task.error, SDBS_ERR_BUSY,
                "another process is %s %s, and a table has one split or migration at a time; "
                "wait for that, or end it with: sdbshard split %s --abort",
                sdbs__migration_is_split(self->plan) ? "splitting" : "migrating",
                sdbs__migrator_source(self, 0)->place.domain, self->plan->table);
        sdbs__pause(&self->task, sdbs__now() + SDBS__MS(WATCH_EVERY_MS));
    }
    return self->task.error.status;
}

/*
 * A location that cannot be reached must not keep the table from its next split for good. A refused
 * delete passes, and only a split that is still in the layout can finish it then (D5).
 */
static sdbs_status leave_domains_behind(sdbs__migrator *self)
{
    const sdbs_error cause = self->task.error;
    bool recorded = sdbs__migrator_record(self, SDBS_SPLIT_NONE, 0) == SDBS_OK;

    self->task.error = cause;
    self->task.error.may_have_applied = true; /* it is aborted in any case */
    if (recorded)
        sdbs__error_reword(&self->task.error, cause.status,
                           "the split is aborted, but delete its domains %s and %s%s yourself, "
                           "with \"sdbshard domain delete DOMAIN --yes --force\": %s",
                           sdbs__migration_describe(self->plan).destination,
                           sdbs__journal_at(self->plan, 0).domain,
                           sdbs__migration_is_split(self->plan) ? "" : ", and any like them,",
                           cause.message);
    return cause.status;
}

sdbs_status sdbs_table_abort_split(sdbs_table *table, const sdbs_split_options *options,
                                   sdbs_error **err)
{
    sdbs__migrator self;
    sdbs_status status = sdbs__migrator_begin(&self, table, options);

    if (status == SDBS_OK && self.options.dry_run)
        status = SDBS__FAIL(&self.task.error, SDBS_ERR_INVALID,
                            "an abort has no dry run; the table's status shows what it would end");
    if (status == SDBS_OK && (status = sdbs__migrator_lease(&self, sdbs__now())) == SDBS_OK &&
        self.lease.layout->migration.phase != SDBS_SPLIT_NONE) {
        sdbs__migrator_take_over(&self, self.lease.layout);
        status = sdbs__migration_clear(&self);
        if (status < 0 && status != SDBS_ERR_BAD_LAYOUT && self.aborting &&
            !self.delete_was_refused)
            status = leave_domains_behind(&self);
    }
    return sdbs__migrator_end(&self, status, err);
}
