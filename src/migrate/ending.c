/* The two ends of a split, which any process may bring about. */
#include "client/client.h"
#include "migrate/splitter.h"
#include "table/amend.h"

enum {
    WATCH_EVERY_MS = 250,
    CHANGES_OF_A_LIVE_PULSE = 2 /* one could be a dead process's last, arriving late */
};

/* It is fenced, since a later table of the same name might come to use the domain's. */
sdbs_status sdbs__split_drop_domain(sdbs__splitter *self, const sdbs_place *place)
{
    sdbs__request request = {0};
    sdbs__time not_before = 0;

    while (sdbs__splitter_lease(self, not_before) == SDBS_OK) {
        sdbs__request_begin(&request, SDBS__DELETE_DOMAIN, place->domain);
        sdbs__lease_fence(&self->lease, &request);
        sdbs__request_send_to(&request, place->location, &self->task, SDBS__AWAITED);
        if (sdbs__await(&self->task) == SDBS_OK || !request.postponed)
            break;
        not_before = self->lease.read_at + 1;
    }
    sdbs__request_dispose(&request);
    return self->task.error.status;
}

static sdbs_status tidy_up(sdbs__splitter *self)
{
    if (sdbs__split_drop_domain(self, &self->places.journal) < 0 ||
        sdbs__splitter_record(self, SDBS_SPLIT_NONE, 0) < 0)
        return self->task.error.status;
    sdbs__heart_stop(&self->heart);
    return SDBS_OK;
}

sdbs_status sdbs__split_finish(sdbs__splitter *self)
{
    sdbs__heart_start(&self->heart, self->task.loop, self->table->opened);

    sdbs_status status = sdbs__splitter_outwait_leases(self);
    if (status == SDBS_OK && (status = sdbs__purge(self)) == SDBS_OK)
        status = tidy_up(self);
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
    sdbs__amend(&self->task, self->table, sdbs__edit_to_abort, &branch->split_id, SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0 || sdbs__splitter_lease(self, 0) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    *has_switched = sdbs__shard_find(&ignored, layout, branch->tag, branch->split_id);
    self->split.phase = *has_switched ? SDBS_SPLIT_SWITCHED : SDBS_SPLIT_ABORTING;
    self->split.round = layout->split.round;
    return SDBS_OK;
}

/* The split can never switch now, so its domains are nobody's, even if it has left the layout. */
static sdbs_status undo(sdbs__splitter *self)
{
    self->undoing = true;
    sdbs__splitter_announce(self, "deleting the new domains", 0);
    sdbs__splitter_report(self);
    if (sdbs__split_drop_domain(self, &self->places.destination) < 0)
        return self->task.error.status;
    return tidy_up(self);
}

sdbs_status sdbs__split_clear(sdbs__splitter *self)
{
    bool has_switched = false;

    if (try_to_abort(&has_switched, self) < 0)
        return self->task.error.status;
    return has_switched ? sdbs__split_finish(self) : undo(self);
}

sdbs_status sdbs__split_give_up(sdbs__splitter *self)
{
    const sdbs_error cause = self->task.error;
    bool has_switched = false;
    sdbs_status status = try_to_abort(&has_switched, self);

    if (status == SDBS_OK && has_switched)
        return sdbs__split_finish(self);
    if (status == SDBS_OK)
        status = undo(self);
    if (status == SDBS_ERR_NO_SUCH_TABLE)
        return status;

    self->task.error = cause;
    if (status == SDBS_OK)
        sdbs__error_reword(&self->task.error, cause.status,
                           "the split of %s was aborted, and no item has moved: %s",
                           self->places.source.domain, cause.message);
    else
        sdbs__error_reword(&self->task.error, cause.status,
                           "the split of %s failed: %s; no item is lost, but clear it with: "
                           "sdbshard split %s --abort",
                           self->places.source.domain, cause.message, self->table->opened->table);
    return cause.status;
}

static sdbs_status take_pulse(bool *dead, sdbs__pulse *pulse, sdbs__splitter *self)
{
    sdbs__catalog_call call = {0};

    sdbs__catalog_read_beat(&call, &self->task, self->lease.layout, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        *dead = sdbs__pulse_note(pulse, self->lease.layout, &call);
    sdbs__request_dispose(&call.request);
    return self->task.error.status;
}

sdbs_status sdbs__split_find_dead(sdbs__splitter *self)
{
    sdbs__pulse pulse = {0};

    sdbs__splitter_announce(self, "checking whether an earlier split lives", 0);
    while (sdbs__splitter_lease(self, sdbs__now()) == SDBS_OK) {
        bool dead = false;

        if (self->lease.layout->split.phase == SDBS_SPLIT_NONE)
            return SDBS_DONE;
        sdbs__splitter_take_up(self);
        if (self->split.phase == SDBS_SPLIT_ABORTING || take_pulse(&dead, &pulse, self) < 0 ||
            dead || sdbs__splitter_report(self) < 0)
            break;
        if (pulse.changes >= CHANGES_OF_A_LIVE_PULSE)
            return SDBS__FAIL(
                &self->task.error, SDBS_ERR_BUSY,
                "another process is splitting %s, and a table has one split at a time; "
                "wait for that, or end it with: sdbshard split %s --abort",
                self->places.source.domain, self->table->opened->table);
        sdbs__pause(&self->task, sdbs__now() + SDBS__MS(WATCH_EVERY_MS));
    }
    return self->task.error.status;
}

/* A location that cannot be reached must not keep the table from its next split for good. */
static sdbs_status leave_domains_behind(sdbs__splitter *self)
{
    const sdbs_error cause = self->task.error;
    bool recorded = sdbs__splitter_record(self, SDBS_SPLIT_NONE, 0) == SDBS_OK;

    self->task.error = cause;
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
        sdbs__splitter_take_up(&self);
        status = sdbs__split_clear(&self);
        if (status < 0 && self.undoing)
            status = leave_domains_behind(&self);
    }
    return sdbs__splitter_end(&self, status, err);
}
