#include "table/grace.h"

#include <inttypes.h>
#include <string.h>

#include "route/migration_rules.h"
#include "route/timing.h"
#include "table/lease.h"

enum {
    DATE_TICK_MS = 1000, /* a Date header has whole seconds */
    SAMPLE_EVERY_MS = 20,
    MAX_SAMPLES = 250, /* the servers behind one endpoint may never agree closely */
    MIN_PRECISION_MS = 10
};

/* One read, which the service takes or refuses as expired. */
typedef struct probe {
    sdbs_place place;
    sdbs_item *item;
    sdbs_names *names;
    sdbs__attempts attempts;
} probe;

typedef struct grace_task {
    sdbs__task task;
    sdbs__grace_query query;
    uint32_t *out_ms;
    probe probe;
    sdbs__time best_round_trip;
    size_t samples;      /* of the clock */
    uint32_t late_ms;    /* of the probe under way, or of the next */
    uint32_t taken_ms;   /* the most lateness that was taken */
    uint32_t refused_ms; /* the least that was refused, or 0 */
} grace_task;

typedef struct remeasure_job {
    sdbs__job job;
    sdbs__layout *layout;
    sdbs__grace_query query;
    uint32_t grace_ms;
} remeasure_job;

typedef struct settle_task {
    sdbs__task task;
    sdbs_table *table;
    probe probe;
    sdbs__time signed_expiry;
} settle_task;

/* An `expires_at` of 0 makes a plain read. */
static void send_probe(probe *self, sdbs__task *task, sdbs__time expires_at, sdbs__step *next)
{
    const sdbs__get get = {"clock", strlen("clock"), .fence = {expires_at, SDBS__NEVER},
                           .attempts = &self->attempts};

    if (*self->place.domain)
        sdbs__get_attributes(&self->item, task, &self->place, &get, next);
    else
        sdbs__probe_location(&self->names, task, self->place.location, &get, next);
}

/* Clears the failure if it is an answer to the probe. */
static bool was_refused(probe *self, sdbs__task *task)
{
    sdbs_item_free(self->item);
    sdbs_names_free(self->names);
    self->item = NULL;
    self->names = NULL;
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN);
    return sdbs__task_catch(task, SDBS__LEASE_EXPIRED);
}

static const char *name_of(const sdbs_place *place)
{
    return *place->location ? place->location : "the endpoint";
}

/* The rest of the margin is for the service to commit. */
static uint32_t covered_ms(const grace_task *self)
{
    return SDBS__MAX(self->query.margin_ms / 10 * 9, 1);
}

static uint32_t precision_ms(const grace_task *self)
{
    return SDBS__MAX(self->query.margin_ms / 10, MIN_PRECISION_MS);
}

/* A refusal that was slow to come may be of a probe that was held up, and so later than meant. */
static bool was_prompt(grace_task *self)
{
    sdbs__time round_trip = sdbs__now() - self->probe.attempts.sent_at;
    sdbs__time usual = SDBS__MAX(2 * self->best_round_trip, SDBS__MS(precision_ms(self)));

    if (round_trip <= usual)
        return self->probe.attempts.failed <= 1;
    self->best_round_trip += self->best_round_trip / 8; /* in case the network is slower for good */
    return false;
}

/* Until the server's clock has been seen to tick, a probe may be a second later than meant. */
static bool knew_the_clock(const grace_task *self)
{
    return self->samples >= MAX_SAMPLES ||
           self->probe.attempts.clock_error <=
               2 * SDBS__MS(SAMPLE_EVERY_MS) + 3 * self->best_round_trip;
}

static void note_round_trip(grace_task *self)
{
    self->best_round_trip =
        SDBS__MIN(self->best_round_trip, sdbs__now() - self->probe.attempts.sent_at);
}

static void probe_late(grace_task *self, uint32_t late_ms, sdbs__step *next)
{
    self->late_ms = late_ms;
    send_probe(&self->probe, &self->task, sdbs__now() - SDBS__MS(late_ms), next);
}

static void conclude(grace_task *self, uint32_t grace_ms)
{
    *self->out_ms = grace_ms;
    sdbs__task_exit(&self->task);
}

static void sample_clock(sdbs__task *task);

/*
 * The first two probes ask whether the recorded grace is still right. If it is not, the lateness
 * doubles until a probe is refused, and then the gap is halved.
 */
static void search(sdbs__task *task)
{
    grace_task *self = SDBS__STEP(task, grace_task);
    uint32_t recorded_ms = self->query.recorded_ms;
    bool refused = was_refused(&self->probe, task);

    if (sdbs__task_failed(task)) {
        sdbs__task_exit(task);
        return;
    }
    note_round_trip(self);
    if (refused && !(was_prompt(self) && knew_the_clock(self))) {
        sample_clock(task);
        return;
    }
    *(refused ? &self->refused_ms : &self->taken_ms) = self->late_ms;

    bool is_first_refusal = self->refused_ms == recorded_ms + covered_ms(self);
    if (is_first_refusal && self->taken_ms == recorded_ms) {
        conclude(self, recorded_ms);
    } else if (is_first_refusal) {
        probe_late(self, recorded_ms, search);
    } else if (self->taken_ms > SDBS__MAX_WAIT_MS) {
        sdbs__error_set(&task->error, SDBS_ERR_MARGIN,
                        "%s takes requests over an hour after their Expires, so no margin can make "
                        "a table there safe",
                        name_of(&self->query.place));
        sdbs__task_exit(task);
    } else if (self->refused_ms == 0) {
        probe_late(self, SDBS__MIN(2 * self->taken_ms, SDBS__MAX_WAIT_MS + 1), search);
    } else if (self->refused_ms - self->taken_ms > precision_ms(self)) {
        probe_late(self, self->taken_ms + (self->refused_ms - self->taken_ms) / 2, search);
    } else {
        conclude(self, self->refused_ms <= covered_ms(self) ? 0 : self->taken_ms);
    }
}

static void on_clock_sampled(sdbs__task *task);

/* Reads until the clock is known, and then goes on with the search. */
static void sample_clock(sdbs__task *task)
{
    grace_task *self = SDBS__STEP(task, grace_task);

    if (sdbs__task_failed(task))
        sdbs__task_exit(task);
    else if (!knew_the_clock(self))
        send_probe(&self->probe, task, 0, on_clock_sampled);
    else
        probe_late(self, self->late_ms, search);
}

static void on_quick_probe(sdbs__task *task)
{
    grace_task *self = SDBS__STEP(task, grace_task);

    if (was_refused(&self->probe, task) && was_prompt(self))
        conclude(self, 0);
    else
        sample_clock(task);
}

static void on_clock_sampled(sdbs__task *task)
{
    grace_task *self = SDBS__STEP(task, grace_task);

    was_refused(&self->probe, task);
    if (sdbs__task_failed(task)) {
        sdbs__task_exit(task);
        return;
    }
    note_round_trip(self);

    /* With one Date, a probe may be a tick and a few round trips later than it is meant to be. */
    int64_t quick_ms =
        (int64_t)covered_ms(self) - DATE_TICK_MS - 3 * self->best_round_trip / SDBS__MS(1);
    if (self->query.is_rough && covered_ms(self) < 2 * DATE_TICK_MS)
        quick_ms = covered_ms(self) / 2 + 1;
    if (self->samples++ == 0 && self->query.recorded_ms == 0 && quick_ms > 0)
        send_probe(&self->probe, task, sdbs__now() - SDBS__MS(quick_ms), on_quick_probe);
    else
        sdbs__task_sleep(task, sdbs__now() + SDBS__MS(SAMPLE_EVERY_MS), sample_clock);
}

void sdbs__measure_grace(uint32_t *out_ms, sdbs__task *parent, const sdbs__grace_query *query,
                         sdbs__step *next)
{
    grace_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->query = *query;
    self->out_ms = out_ms;
    self->probe.place = query->place;
    self->best_round_trip = SDBS__NEVER;
    self->late_ms = query->recorded_ms + covered_ms(self);
    send_probe(&self->probe, &self->task, 0, on_clock_sampled);
}

sdbs_status sdbs__measure_location(sdbs__graces *out, sdbs__task *task, const sdbs__layout *layout,
                                   const sdbs_place *place, uint32_t margin_ms)
{
    const sdbs__grace_query query = {*place, margin_ms,
                                     sdbs__grace_at(&layout->graces, place->location),
                                     .is_rough = layout->state == SDBS__CREATING};
    uint32_t grace_ms = 0;

    if (sdbs__grace_find(out, place->location))
        return SDBS_OK;
    sdbs__measure_grace(&grace_ms, task, &query, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK && !sdbs__grace_set(out, place->location, grace_ms) &&
        grace_ms != query.recorded_ms)
        return SDBS__FAIL(&task->error, SDBS_ERR_TABLE_LIMIT,
                          "a table can record the grace of %d locations; use one that it has",
                          SDBS__MAX_GRACES);
    return task->error.status;
}

sdbs_status sdbs__measure_locations(sdbs__graces *out, sdbs__task *task, const sdbs__layout *layout,
                                    uint32_t margin_ms)
{
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; status == SDBS_OK && i < sdbs__shard_count(layout); i++)
        status =
            sdbs__measure_location(out, task, layout, &sdbs__shard_at(layout, i)->place, margin_ms);
    /* These have no domain yet, so one that is out of reach is no reason to fail. */
    for (size_t i = layout->active.next; status == SDBS_OK && i < layout->location_count; i++) {
        sdbs_place place = sdbs__tag_place(layout, (sdbs__tag)i);

        place.domain[0] = '\0';
        sdbs__measure_location(out, task, layout, &place, margin_ms);
        sdbs__task_catch(task, SDBS_ERR_CONFIG);
        sdbs__task_catch(task, SDBS_ERR_AUTH);
        sdbs__task_catch(task, SDBS_ERR_NETWORK);
        status = task->error.status;
    }
    return status;
}

uint32_t sdbs__table_grace(sdbs_table *table, const sdbs__layout *layout, const char *location)
{
    uint32_t grace_ms = sdbs__grace_at(&layout->graces, location);

    if (grace_ms == 0)
        return 0;
    sdbs__table_lock(table);
    const sdbs__grace *shrunk = table->graces_version == layout->timing_version
                                    ? sdbs__grace_find(&table->graces, location)
                                    : NULL;
    if (shrunk)
        grace_ms = shrunk->ms;
    sdbs__unlock();
    return grace_ms;
}

static void on_remeasured(sdbs__task *task)
{
    remeasure_job *self = SDBS__STEP(task, remeasure_job);
    sdbs_table *table = self->job.spec.owner;
    const sdbs_place *place = &self->query.place;

    if (!sdbs__task_failed(task) && self->grace_ms != self->query.recorded_ms) {
        sdbs__table_lock(table);
        if (table->graces_version != self->layout->timing_version)
            table->graces.count = 0;
        table->graces_version = self->layout->timing_version;
        sdbs__grace_set(&table->graces, place->location, self->grace_ms);
        sdbs__unlock();
        sdbs__log(&task->loop->logger, SDBS_LOG_WARNING, place->domain,
                  "the grace of %s is now %" PRIu32 " ms; record that with: sdbshard set %s "
                  "--margin-ms %" PRIu32,
                  name_of(place), self->grace_ms, self->layout->table, self->layout->margin_ms);
    }
    sdbs__layout_release(self->layout);
    sdbs__job_finish(task);
}

static uint64_t key_of(const char *location)
{
    return sdbs__hash(location, strlen(location));
}

static const sdbs__shard *find_at(const sdbs__map *map, uint64_t location_key)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        if (key_of(sdbs__map_shard(map, i)->place.location) == location_key)
            return sdbs__map_shard(map, i);
    }
    return NULL;
}

/* The job's key stands for the location, and any of the table's domains there will do. */
static void remeasure(sdbs__task *task)
{
    remeasure_job *self = SDBS__STEP(task, remeasure_job);
    sdbs_table *table = self->job.spec.owner;
    const sdbs__layout *layout = self->layout = sdbs__lease_peek(table);
    const sdbs__shard *shard = find_at(&layout->map, self->job.spec.key);

    if (!shard && !(shard = find_at(&layout->migration.destinations, self->job.spec.key)) &&
        !(shard = find_at(&layout->migration.sources, self->job.spec.key)))
        shard = sdbs__shard_at(layout, 0);
    self->query = (sdbs__grace_query){shard->place, layout->margin_ms,
                                      sdbs__table_grace(table, layout, shard->place.location)};
    sdbs__measure_grace(&self->grace_ms, task, &self->query, on_remeasured);
}

void sdbs__remeasure_grace(sdbs__task *task, sdbs_table *table, const sdbs_place *place,
                           sdbs__step *next)
{
    sdbs__job_join(
        task, sdbs__table_job(table, remeasure, sizeof(remeasure_job), key_of(place->location)),
        next);
}

static void on_settle_probed(sdbs__task *task)
{
    settle_task *self = SDBS__STEP(task, settle_task);
    sdbs__layout *layout = sdbs__lease_peek(self->table);

    if (!was_refused(&self->probe, task) && !sdbs__task_failed(task))
        sdbs__error_set(&task->error, SDBS_ERR_MARGIN,
                        "%s takes requests later after their Expires than table %s allows for; "
                        "record its grace with: sdbshard set %s --margin-ms %" PRIu32,
                        name_of(&self->probe.place), layout->table, layout->table,
                        layout->margin_ms);
    sdbs__layout_release(layout);
    sdbs__task_exit(task);
}

static void probe_if_settled(sdbs__task *task)
{
    settle_task *self = SDBS__STEP(task, settle_task);

    if (sdbs__task_failed(task))
        sdbs__task_exit(task);
    else
        send_probe(&self->probe, task, self->signed_expiry, on_settle_probed);
}

void sdbs__wait_until_settled(sdbs__task *parent, sdbs_table *table, const sdbs_place *place,
                              const sdbs__uncertainty *uncertainty, sdbs__step *next)
{
    settle_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->probe.place = *place;
    self->signed_expiry = uncertainty->signed_expiry;
    sdbs__task_sleep(&self->task, uncertainty->settled_at, probe_if_settled);
}
