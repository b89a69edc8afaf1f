/* What every step of a split needs: a deadline, a lease, a report and a change of phase. */
#include "migrate/splitter.h"

#include "base/options.h"
#include "client/client.h"
#include "table/layout_update.h"

enum {
    DEFAULT_REPLAY_MS = 1000,
    REPORT_EVERY_MS = 100,
    CHECK_EVERY_MS = 200
};

sdbs_status sdbs__splitter_begin(sdbs__splitter *self, sdbs_table *table,
                                 const sdbs_split_options *options)
{
    sdbs_error *error = &self->task.error;

    *self = (sdbs__splitter){.table = table};
    if (!table)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__options_copy(&self->options, sizeof(self->options), options, error) < 0)
        return error->status;
    if (self->options.replay_ms == 0)
        self->options.replay_ms = DEFAULT_REPLAY_MS;
    return sdbs__blocking_begin(&self->task, table->client, self->options.timeout_ms);
}

sdbs_status sdbs__splitter_end(sdbs__splitter *self, sdbs_status status, sdbs_error **err)
{
    sdbs__heartbeat_stop(&self->heartbeat);
    sdbs__lease_release(&self->lease);
    return sdbs__blocking_end(&self->task, status < 0 ? status : SDBS_OK, err);
}

sdbs_status sdbs__splitter_lease(sdbs__splitter *self, sdbs__time not_before)
{
    sdbs__task_clear_error(&self->task);
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    return sdbs__lease_await(&self->lease, &self->task, self->table, not_before);
}

void sdbs__splitter_take_over(sdbs__splitter *self)
{
    self->split = self->lease.layout->split;
    self->aborting = self->delete_was_refused = false;
    sdbs__split_locate(&self->places, self->lease.layout);
}

void sdbs__splitter_announce(sdbs__splitter *self, const char *step, uint64_t items_total)
{
    self->progress = (sdbs_split_progress){.step = step, .items_total = items_total};
    self->step_started_at = sdbs__now();
    self->step_ends_at = self->reported_at = 0;
}

static int waits_to_come(const sdbs__split *split)
{
    if (split->phase == SDBS_SPLIT_PREPARING)
        return 4;
    if (split->phase == SDBS_SPLIT_COPYING)
        return split->round == 1 ? 3 : 2;
    return split->phase == SDBS_SPLIT_FROZEN;
}

static uint64_t seconds_left(const sdbs__splitter *self, sdbs__time now)
{
    const sdbs_split_progress *step = &self->progress;
    const sdbs__layout *layout = self->lease.layout;
    double left =
        (double)(SDBS__MAX(self->step_ends_at - now, 0) +
                 waits_to_come(&self->split) * SDBS__MS(layout->lease_ms + layout->margin_ms));

    if (step->items_done > 0 && step->items_done < step->items_total)
        left += (double)(now - self->step_started_at) *
                (double)(step->items_total - step->items_done) / (double)step->items_done;
    return (uint64_t)(left / 1e6 + 0.5);
}

sdbs_status sdbs__splitter_report(sdbs__splitter *self)
{
    const sdbs_split_info info = sdbs__split_describe(&self->split, &self->places);
    sdbs_split_progress progress = self->progress;
    sdbs__time now = sdbs__now();

    if (!self->options.on_progress || now - self->reported_at < SDBS__MS(REPORT_EVERY_MS))
        return SDBS_OK;
    self->reported_at = now;
    progress.split = &info;
    progress.seconds_left = seconds_left(self, now);
    if (self->options.on_progress(&progress, self->options.data) || self->aborting)
        return SDBS_OK;
    return SDBS__FAIL(&self->task.error, SDBS_ERR_CANCELLED, "it was stopped on request");
}

static bool shows(const sdbs__layout *layout, const sdbs__split *split)
{
    return sdbs__split_is(layout, split->branch.split_id) && layout->split.phase == split->phase &&
           layout->split.round == split->round;
}

static sdbs_status fail_as_overtaken(sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_ABORTED,
                      "another client ended it: on request, because its journal was full, or "
                      "because this process seemed dead");
}

sdbs_status sdbs__splitter_check(sdbs__splitter *self)
{
    if (sdbs__splitter_lease(self, 0) < 0 || sdbs__splitter_report(self) < 0)
        return self->task.error.status;
    return shows(self->lease.layout, &self->split) ? SDBS_OK : fail_as_overtaken(&self->task.error);
}

void sdbs__splitter_explain_failure(sdbs__splitter *self)
{
    const sdbs_error cause = self->task.error;

    if (cause.status != SDBS_ERR_NO_SUCH_DOMAIN && self->split.phase != SDBS_SPLIT_PREPARING)
        return;
    if (sdbs__splitter_lease(self, sdbs__now()) == SDBS_OK &&
        !shows(self->lease.layout, &self->split))
        fail_as_overtaken(&self->task.error);
    else
        self->task.error = cause;
}

sdbs_status sdbs__splitter_wait(sdbs__splitter *self, const char *step, sdbs__time until)
{
    if (sdbs__now() < until) {
        sdbs__splitter_announce(self, step, 0);
        self->step_ends_at = until;
    }
    while (sdbs__splitter_check(self) == SDBS_OK && sdbs__now() < until)
        sdbs__pause(&self->task, SDBS__MIN(until, sdbs__now() + SDBS__MS(CHECK_EVERY_MS)));
    return self->task.error.status;
}

sdbs_status sdbs__splitter_wait_for_leases(sdbs__splitter *self)
{
    if (sdbs__splitter_lease(self, 0) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    uint64_t timing_version = layout->timing_version;
    bool may_lower = layout->wait_ms > layout->lease_ms;
    if (sdbs__splitter_wait(self, "waiting for leases", sdbs__now() + sdbs__publish_time(layout)) <
            0 ||
        !may_lower)
        return self->task.error.status;
    sdbs__layout_update(&self->task, self->table, sdbs__edit_to_lower_wait, &timing_version,
                        SDBS__AWAITED);
    return sdbs__await(&self->task);
}

typedef struct transition {
    const sdbs__split *from;
    sdbs__split to;
} transition;

/* A change of phase names its split and the phase that it leaves (G1). */
static sdbs_status edit_phase(const sdbs__edit *edit)
{
    const transition *change = edit->data;
    sdbs__layout *next = edit->next;

    if (change->to.phase == SDBS_SPLIT_NONE ? !sdbs__split_is(next, change->to.branch.split_id)
                                            : shows(next, &change->to))
        return SDBS_DONE;
    if (!shows(next, change->from))
        return fail_as_overtaken(edit->error);
    if (change->to.phase == SDBS_SPLIT_SWITCHED &&
        !sdbs__layout_add_branch(next, &change->to.branch))
        return SDBS__NO_MEMORY(edit->error);
    sdbs__split_set(next, &change->to);
    return SDBS_OK;
}

sdbs_status sdbs__splitter_record(sdbs__splitter *self, sdbs_split_phase phase, unsigned round)
{
    transition change = {&self->split, self->split};

    change.to.phase = phase;
    change.to.round = round;
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__layout_update(&self->task, self->table, edit_phase, &change, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        self->split = change.to;
    return self->task.error.status;
}
