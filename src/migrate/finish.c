/* The two ends of a split, which any process may bring about (S5, S7). */
#include "client/client.h"
#include "migrate/splitter.h"
#include "table/empty_domain.h"
#include "table/layout_update.h"

enum {
    WATCH_EVERY_MS = 250,
    CHANGES_THAT_SHOW_LIFE = 2 /* one could be a dead process's last, arriving late */
};

/* It is fenced, since a later table of the same name might come to use the domain's name. */
static sdbs_status delete_domain(sdbs__splitter *self, const sdbs_place *place)
{
    sdbs__send_fenced(&self->task, self->table, &self->lease, place,
                      (sdbs__change){SDBS__DELETE_DOMAIN}, SDBS__AWAITED);
    self->delete_was_refused =
        sdbs__await(&self->task) < 0 && sdbs__is_refused_delete(&self->task.error);
    return self->task.error.status;
}

static sdbs_status delete_if_empty(sdbs__splitter *self, const sdbs_place *place)
{
    sdbs__ensure_empty_domain(&self->task, place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
    return sdbs__await(&self->task) < 0 ? self->task.error.status : delete_domain(self, place);
}

sdbs_status sdbs__split_drop_if_empty(sdbs__splitter *self, const sdbs_place *place)
{
    while (sdbs__splitter_lease(self, 0) == SDBS_OK &&
           delete_if_empty(self, place) == SDBS__LEASE_EXPIRED)
        continue;
    return self->task.error.status;
}

/* Whether the lease shows the split in the phase that ends it. */
static bool is_ending(const sdbs__splitter *self)
{
    return sdbs__split_is(self->lease.layout, self->split.branch.split_id) &&
           self->lease.layout->split.phase == self->split.phase;
}

/* Once the split has left the layout, its journal is deleted only if it is empty (D1). */
static sdbs_status drop_journal(sdbs__splitter *self)
{
    const sdbs_place *journal = &self->places.journal;

    while (sdbs__splitter_lease(self, 0) == SDBS_OK &&
           (is_ending(self) ? delete_domain : delete_if_empty)(self, journal) ==
               SDBS__LEASE_EXPIRED)
        continue;
    sdbs__task_catch(&self->task, SDBS_ERR_EXISTS);
    return self->task.error.status;
}

/*
 * A switch deletes the journal first. So a destination with items but no journal is in use, under a
 * later layout than the catalog now shows (D2).
 */
static sdbs_status drop_destination(sdbs__splitter *self)
{
    const sdbs_place *destination = &self->places.destination;
    sdbs_domain_info ignored;

    while (sdbs__splitter_lease(self, 0) == SDBS_OK) {
        sdbs__domain_metadata(&ignored, &self->task, &self->places.journal, SDBS__AWAITED);

        bool has_journal = sdbs__await(&self->task) == SDBS_OK;
        if ((!has_journal && !sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN)) ||
            (has_journal && is_ending(self) ? delete_domain : delete_if_empty)(self, destination) !=
                SDBS__LEASE_EXPIRED)
            break;
    }
    if (self->task.error.status == SDBS_ERR_EXISTS)
        sdbs__error_set(&self->task.error, SDBS_ERR_BAD_LAYOUT,
                        "domain %s holds items and its journal is gone, so the split had switched "
                        "and the catalog is an older copy; nothing was deleted, so restore a later "
                        "copy of the catalog, or add the domain to the layout's branches",
                        destination->domain);
    return self->task.error.status;
}

static sdbs_status end_split(sdbs__splitter *self)
{
    if (sdbs__splitter_record(self, SDBS_SPLIT_NONE, 0) < 0)
        return self->task.error.status;
    sdbs__heartbeat_stop(&self->heartbeat);
    return SDBS_OK;
}

sdbs_status sdbs__split_finish(sdbs__splitter *self)
{
    sdbs__heartbeat_start(&self->heartbeat, self->task.loop, self->lease.layout);

    sdbs_status status = drop_journal(self);
    if (status == SDBS_OK && (status = sdbs__splitter_wait_for_leases(self)) == SDBS_OK &&
        (status = sdbs__purge(self)) == SDBS_OK)
        status = end_split(self);
    if (status == SDBS_ERR_ABORTED) /* after the switch, another client can only have finished it */
        return SDBS_OK;
    if (status < 0 && status != SDBS_ERR_NO_SUCH_TABLE)
        sdbs__error_reword(&self->task.error, status,
                           "domain %s is split, but still holds old copies, since %s; delete them "
                           "with: sdbshard maintain %s",
                           self->places.source.domain, self->task.error.message,
                           self->table->opened->table);
    return status;
}

/* Aborts the split if that is still possible, and tells whether it was not. */
static sdbs_status try_to_abort(bool *has_switched, sdbs__splitter *self)
{
    sdbs__branch *branch = &self->split.branch;
    sdbs__shard ignored;

    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__layout_update(&self->task, self->table, sdbs__edit_to_abort, &branch->split_id,
                        SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0 || sdbs__splitter_lease(self, 0) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    *has_switched = sdbs__shard_find(&ignored, layout, branch->tag, branch->split_id);
    self->split.phase = *has_switched ? SDBS_SPLIT_SWITCHED : SDBS_SPLIT_ABORTING;
    self->split.round = layout->split.round;
    return SDBS_OK;
}

static sdbs_status finish_abort(sdbs__splitter *self)
{
    self->aborting = true;
    sdbs__splitter_announce(self, "deleting the new domains", 0);
    sdbs__splitter_report(self);
    if (drop_destination(self) == SDBS_OK && drop_journal(self) == SDBS_OK)
        return end_split(self);
    if (self->delete_was_refused)
        sdbs__error_reword(&self->task.error, self->task.error.status,
                           "the split of %s is aborted and no item is lost, but %s; then finish "
                           "with: sdbshard maintain %s",
                           self->places.source.domain, self->task.error.message,
                           self->table->opened->table);
    return self->task.error.status;
}

sdbs_status sdbs__split_clear(sdbs__splitter *self)
{
    bool has_switched = false;

    if (try_to_abort(&has_switched, self) < 0)
        return self->task.error.status;
    return has_switched ? sdbs__split_finish(self) : finish_abort(self);
}

sdbs_status sdbs__split_give_up(sdbs__splitter *self)
{
    sdbs__splitter_explain_failure(self);

    const sdbs_error cause = self->task.error;
    bool has_switched = false;
    sdbs_status status = try_to_abort(&has_switched, self);

    if (status == SDBS_OK && has_switched)
        return sdbs__split_finish(self);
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
                           "the split of %s was aborted, and no item has moved: %s",
                           self->places.source.domain, cause.message);
    else if (self->delete_was_refused)
        sdbs__error_reword(&self->task.error, cause.status, "%.400s; %s", cause.message,
                           obstacle.message);
    else
        sdbs__error_reword(&self->task.error, cause.status,
                           "the split of %s failed: %s; no item is lost, but clear it with: "
                           "sdbshard split %s --abort",
                           self->places.source.domain, cause.message, self->table->opened->table);
    return cause.status;
}

static sdbs_status read_heartbeat(bool *dead, sdbs__heartbeat_watch *watch, sdbs__splitter *self)
{
    sdbs__time asked_at = sdbs__now();
    uint64_t beat = 0;

    sdbs__catalog_read_heartbeat(&beat, &self->task, self->lease.layout, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        *dead = sdbs__heartbeat_shows_death(watch, self->lease.layout, beat, asked_at);
    return self->task.error.status;
}

sdbs_status sdbs__split_find_dead(sdbs__splitter *self)
{
    sdbs__heartbeat_watch watch = {0};

    sdbs__splitter_announce(self, "checking whether an earlier split lives", 0);
    while (sdbs__splitter_lease(self, sdbs__now()) == SDBS_OK) {
        bool dead = false;

        if (self->lease.layout->split.phase == SDBS_SPLIT_NONE)
            return SDBS_DONE;
        sdbs__splitter_take_over(self);
        if (self->split.phase == SDBS_SPLIT_ABORTING || read_heartbeat(&dead, &watch, self) < 0 ||
            dead || sdbs__splitter_report(self) < 0)
            break;
        if (watch.changes >= CHANGES_THAT_SHOW_LIFE)
            return SDBS__FAIL(
                &self->task.error, SDBS_ERR_BUSY,
                "another process is splitting %s, and a table has one split at a time; "
                "wait for that, or end it with: sdbshard split %s --abort",
                self->places.source.domain, self->table->opened->table);
        sdbs__pause(&self->task, sdbs__now() + SDBS__MS(WATCH_EVERY_MS));
    }
    return self->task.error.status;
}

/*
 * A location that cannot be reached must not keep the table from its next split for good. A refused
 * delete passes, and only a split that is still in the layout can finish it then (D4).
 */
static sdbs_status leave_domains_behind(sdbs__splitter *self)
{
    const sdbs_error cause = self->task.error;
    bool recorded = sdbs__splitter_record(self, SDBS_SPLIT_NONE, 0) == SDBS_OK;

    self->task.error = cause;
    self->task.error.may_have_applied = true; /* it is aborted in any case */
    if (recorded)
        sdbs__error_reword(&self->task.error, cause.status,
                           "the split is aborted, but delete its domains %s and %s yourself: %s",
                           self->places.destination.domain, self->places.journal.domain,
                           cause.message);
    return cause.status;
}

sdbs_status sdbs_table_abort_split(sdbs_table *table, const sdbs_split_options *options,
                                   sdbs_error **err)
{
    sdbs__splitter self;
    sdbs_status status = sdbs__splitter_begin(&self, table, options);

    if (status == SDBS_OK && (status = sdbs__splitter_lease(&self, sdbs__now())) == SDBS_OK &&
        self.lease.layout->split.phase != SDBS_SPLIT_NONE) {
        sdbs__splitter_take_over(&self);
        status = sdbs__split_clear(&self);
        if (status < 0 && status != SDBS_ERR_BAD_LAYOUT && self.aborting &&
            !self.delete_was_refused)
            status = leave_domains_behind(&self);
    }
    return sdbs__splitter_end(&self, status, err);
}
