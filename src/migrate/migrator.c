/* What every step of a migration needs: a deadline, a lease, a report and a change of phase. */
#include "migrate/migrator.h"

#include <stdio.h>

#include "base/options.h"
#include "client/client.h"
#include "table/layout_update.h"

enum {
    DEFAULT_REPLAY_MS = 1000,
    REPORT_EVERY_MS = 100,
    CHECK_EVERY_MS = 200
};

sdbs_status sdbs__migrator_begin(sdbs__migrator *self, sdbs_table *table,
                                 const sdbs_split_options *options)
{
    sdbs_error *error = &self->task.error;

    *self = (sdbs__migrator){.table = table};
    if (!table)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__options_copy(&self->options, sizeof(self->options), options, error) < 0)
        return error->status;
    if (self->options.replay_ms == 0)
        self->options.replay_ms = DEFAULT_REPLAY_MS;
    return sdbs__blocking_begin(&self->task, table->client, self->options.timeout_ms);
}

sdbs_status sdbs__migrator_end(sdbs__migrator *self, sdbs_status status, sdbs_error **err)
{
    sdbs__heartbeat_stop(&self->heartbeat);
    sdbs__lease_release(&self->lease);
    sdbs__layout_release(self->plan);
    return sdbs__blocking_end(&self->task, status < 0 ? status : SDBS_OK, err);
}

sdbs_status sdbs__migrator_lease(sdbs__migrator *self, sdbs__time not_before)
{
    sdbs__task_clear_error(&self->task);
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    return sdbs__lease_await(&self->lease, &self->task, self->table, not_before);
}

void sdbs__migrator_take_over(sdbs__migrator *self, sdbs__layout *layout)
{
    sdbs__layout_retain(layout);
    sdbs__layout_release(self->plan);
    self->plan = layout;
    self->phase = layout->migration.phase;
    self->round = layout->migration.round;
    self->aborting = self->delete_was_refused = self->has_compared = false;
}

sdbs__migration_title sdbs__migrator_title(const sdbs__migrator *self)
{
    const sdbs_split_info info = sdbs__migration_describe(self->plan);
    sdbs__migration_title title;

    if (info.source_count > 1)
        snprintf(title.text, sizeof(title.text), "migration of %s and %zu more", info.source,
                 info.source_count - 1);
    else
        snprintf(title.text, sizeof(title.text), "%s of %s",
                 sdbs__migration_is_split(self->plan) ? "split" : "migration", info.source);
    return title;
}

const sdbs__shard *sdbs__migrator_source(const sdbs__migrator *self, size_t index)
{
    const sdbs__shard *source = sdbs__map_shard(&self->plan->migration.sources, index);
    const sdbs__shard *in_use = sdbs__map_find_domain(&self->plan->map, source->place.domain);

    return in_use ? in_use : source;
}

bool sdbs__migrator_empties(const sdbs__migrator *self, const sdbs__shard *source)
{
    return sdbs__map_takes_all(&self->plan->migration.destinations, &self->plan->map, source);
}

void sdbs__migrator_announce(sdbs__migrator *self, const char *step, uint64_t items_total)
{
    self->progress = (sdbs_split_progress){.step = step, .items_total = items_total};
    self->step_started_at = sdbs__now();
    self->step_ends_at = self->reported_at = 0;
}

static int waits_to_come(const sdbs__migrator *self)
{
    int for_comparison = self->plan->format >= 2 && !self->has_compared;

    if (self->phase == SDBS_SPLIT_PREPARING)
        return 4 + for_comparison;
    if (self->phase == SDBS_SPLIT_COPYING)
        return (self->round == 1 ? 3 : 2) + for_comparison;
    return self->phase == SDBS_SPLIT_FROZEN;
}

static uint64_t seconds_left(const sdbs__migrator *self, sdbs__time now)
{
    const sdbs_split_progress *step = &self->progress;
    const sdbs__layout *layout = self->lease.layout;
    double left = (double)(SDBS__MAX(self->step_ends_at - now, 0) +
                           waits_to_come(self) * SDBS__MS(layout->lease_ms + layout->margin_ms));

    if (step->items_done > 0 && step->items_done < step->items_total)
        left += (double)(now - self->step_started_at) *
                (double)(step->items_total - step->items_done) / (double)step->items_done;
    return (uint64_t)(left / 1e6 + 0.5);
}

sdbs_status sdbs__migrator_report(sdbs__migrator *self)
{
    sdbs_split_info info = sdbs__migration_describe(self->plan);
    sdbs_split_progress progress = self->progress;
    sdbs__time now = sdbs__now();

    if (!self->options.on_progress || now - self->reported_at < SDBS__MS(REPORT_EVERY_MS))
        return SDBS_OK;
    self->reported_at = now;
    info.phase = self->phase;
    info.round = self->round;
    progress.split = &info;
    progress.seconds_left = seconds_left(self, now);
    if (self->options.on_progress(&progress, self->options.data) || self->aborting)
        return SDBS_OK;
    return SDBS__FAIL(&self->task.error, SDBS_ERR_CANCELLED, "it was stopped on request");
}

static bool shows(const sdbs__layout *layout, uint64_t id, sdbs_split_phase phase, unsigned round)
{
    return sdbs__migration_is(layout, id) && layout->migration.phase == phase &&
           layout->migration.round == round;
}

/* Before its claim, it has nothing to lose. */
static bool is_overtaken(const sdbs__migrator *self, const sdbs__layout *layout)
{
    return self->phase != SDBS_SPLIT_NONE &&
           !shows(layout, self->plan->migration.id, self->phase, self->round);
}

static sdbs_status fail_as_overtaken(sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_ABORTED,
                      "another client ended it: on request, because its journal was full, or "
                      "because this process seemed dead");
}

sdbs_status sdbs__migrator_check(sdbs__migrator *self)
{
    if (sdbs__migrator_lease(self, 0) < 0 || sdbs__migrator_report(self) < 0)
        return self->task.error.status;
    if (is_overtaken(self, self->lease.layout))
        return fail_as_overtaken(&self->task.error);
    if (!self->thaw_at)
        return SDBS_OK;
    if (sdbs__now() >= self->thaw_at)
        return SDBS__FAIL(&self->task.error, SDBS_ERR_TIMEOUT, "a domain is slow or down");
    self->task.deadline -= SDBS__MAX(sdbs__task_deadline(&self->task) - self->thaw_at, 0);
    return SDBS_OK;
}

sdbs_status sdbs__migrator_turn(sdbs__migrator *self)
{
    sdbs__loop_turn(self->task.loop, sdbs__now() + SDBS__MS(CHECK_EVERY_MS));
    return sdbs__migrator_check(self);
}

void sdbs__migrator_explain_failure(sdbs__migrator *self)
{
    const sdbs_error cause = self->task.error;

    if (cause.status != SDBS_ERR_NO_SUCH_DOMAIN && self->phase != SDBS_SPLIT_PREPARING)
        return;
    /* A later phase can only be its own doing, by a change whose reply was lost. */
    if (sdbs__migrator_lease(self, sdbs__now()) == SDBS_OK &&
        (!sdbs__migration_is(self->lease.layout, self->plan->migration.id) ||
         self->lease.layout->migration.phase == SDBS_SPLIT_ABORTING))
        fail_as_overtaken(&self->task.error);
    else
        self->task.error = cause;
}

static sdbs_status wait_until(sdbs__migrator *self, const char *step, sdbs__time until)
{
    if (sdbs__now() < until) {
        sdbs__migrator_announce(self, step, 0);
        self->step_ends_at = until;
    }
    while (sdbs__migrator_check(self) == SDBS_OK && sdbs__now() < until)
        sdbs__pause(&self->task, SDBS__MIN(until, sdbs__now() + SDBS__MS(CHECK_EVERY_MS)));
    return self->task.error.status;
}

sdbs_status sdbs__migrator_settle(sdbs__migrator *self)
{
    return wait_until(self, "waiting for a lost request to expire", self->uncertainty.settled_at);
}

sdbs_status sdbs__migrator_wait_for_leases(sdbs__migrator *self)
{
    if (sdbs__migrator_lease(self, 0) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    uint64_t timing_version = layout->timing_version;
    bool may_lower = layout->wait_ms > layout->lease_ms;
    if (wait_until(self, "waiting for leases", sdbs__now() + sdbs__publish_time(layout)) < 0 ||
        !may_lower)
        return self->task.error.status;
    sdbs__layout_update(&self->task, self->table, sdbs__edit_to_lower_wait, &timing_version,
                        SDBS__AWAITED);
    return sdbs__await(&self->task);
}

typedef struct transition {
    const sdbs__migrator *from;
    sdbs_split_phase phase;
    unsigned round;
} transition;

/* A change of phase names its migration and the phase that it leaves (G1). */
static sdbs_status edit_phase(const sdbs__edit *edit)
{
    const transition *change = edit->data;
    uint64_t id = change->from->plan->migration.id;
    sdbs__layout *next = edit->next;

    if (change->phase == SDBS_SPLIT_NONE ? !sdbs__migration_is(next, id)
                                         : shows(next, id, change->phase, change->round))
        return SDBS_DONE;
    if (is_overtaken(change->from, next))
        return fail_as_overtaken(edit->error);
    return sdbs__migration_advance(next, change->phase, change->round, edit->error);
}

sdbs_status sdbs__migrator_record(sdbs__migrator *self, sdbs_split_phase phase, unsigned round)
{
    transition change = {self, phase, round};

    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__layout_update(&self->task, self->table, edit_phase, &change, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK) {
        self->phase = phase;
        self->round = round;
    }
    return self->task.error.status;
}
