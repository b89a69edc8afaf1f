/* A migration, from its first check to the switch. */
#include "client/client.h"
#include "engine/parallel.h"
#include "migrate/forecast.h"
#include "route/layout_codec.h"
#include "route/timing.h"
#include "table/grace.h"
#include "table/layout_update.h"
#include "table/list_domains.h"
#include "table/quota.h"

#define QUICK_COMPARISON SDBS__MS(150)

enum {
    MAX_ROUNDS = 20
};

typedef struct claim {
    const sdbs__layout *basis;
    const sdbs__map *destinations;
    uint64_t owner;
    sdbs__graces graces;
    sdbs__layout *made; /* the layout that began it */
} claim;

static sdbs_status fail_as_busy(const sdbs__layout *layout, sdbs_error *error)
{
    return SDBS__FAIL(
        error, SDBS_ERR_BUSY,
        "another process has just begun to split or change table %s; see its status, and "
        "try again afterwards",
        layout->table);
}

static sdbs_status begin_in(sdbs__layout *next, const claim *own, sdbs_error *error)
{
    sdbs__migration_dispose(&next->migration);
    if (!sdbs__map_copy(&next->migration.destinations, own->destinations))
        return SDBS__NO_MEMORY(error);
    if (sdbs__layout_record_graces(next, &own->graces, error) < 0)
        return error->status;
    return sdbs__migration_begin(next, own->owner, error);
}

bool sdbs__sources_are_unchanged(const sdbs__layout *layout, const sdbs__layout *basis,
                                 const sdbs__map *destinations)
{
    for (size_t i = 0; i < sdbs__shard_count(basis); i++) {
        const sdbs__shard *shard = sdbs__shard_at(basis, i);

        if (sdbs__map_overlaps(destinations, &basis->map, shard) &&
            !sdbs__shard_is_unchanged(layout, shard))
            return false;
    }
    return true;
}

/* Rivals can propose the very same one, so after a lost reply only `owner` tells who won (S1). */
static sdbs_status edit_to_claim(const sdbs__edit *edit)
{
    claim *own = edit->data;
    sdbs__layout *next = edit->next;

    if (sdbs__is_migrating(next) && next->migration.owner == own->owner)
        return SDBS_DONE;
    if (sdbs__is_migrating(next) || next->margin_ms < own->basis->margin_ms ||
        !sdbs__sources_are_unchanged(next, own->basis, own->destinations))
        return fail_as_busy(next, edit->error);
    sdbs__layout_release(own->made);
    own->made = sdbs__layout_retain(next);
    return begin_in(next, own, edit->error);
}

static sdbs_status claim_migration(sdbs__migrator *self, claim *own)
{
    sdbs__task *task = &self->task;

    if (!sdbs__random(&own->owner, sizeof(own->owner)))
        return SDBS__FAIL(&task->error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
    sdbs__task_renew(task, self->options.timeout_ms);
    sdbs__layout_update(task, self->table, edit_to_claim, own, SDBS__AWAITED);
    if (sdbs__await(task) < 0 || sdbs__migrator_lease(self, 0) < 0)
        return task->error.status;
    if (!sdbs__migration_is(self->lease.layout, own->made->migration.id))
        return SDBS__FAIL(&task->error, SDBS_ERR_ABORTED,
                          "the %s was aborted by another client as it began",
                          sdbs__migrator_title(self).text);
    sdbs__migrator_take_over(self, own->made);
    return SDBS_OK;
}

static sdbs_status check_location(sdbs__migrator *self, claim *own, const char *location)
{
    const sdbs__layout *layout = own->basis;
    sdbs_place place = {0};

    memcpy(place.location, location, strlen(location));
    if (sdbs__measure_location(&own->graces, &self->task, layout, &place, layout->margin_ms) < 0)
        return self->task.error.status;
    return sdbs__check_no_foreign_domains(&self->task, layout, location);
}

static sdbs_status check_locations(sdbs__migrator *self, claim *own)
{
    const sdbs__map *destinations = own->destinations;

    sdbs__migrator_announce(self, "measuring how late the service takes a request", 0);
    if (sdbs__migrator_check(self) < 0 ||
        sdbs__measure_locations(&own->graces, &self->task, own->basis, own->basis->margin_ms) < 0)
        return self->task.error.status;
    for (size_t i = 0; i < sdbs__map_shard_count(destinations); i++) {
        const sdbs__shard *shard = sdbs__map_shard(destinations, i);
        const char *location = shard->place.location;

        if (sdbs__map_first_at(destinations, location) == shard &&
            check_location(self, own, location) < 0)
            break;
    }
    return self->task.error.status;
}

/* A split that meets the quota is aborted with nothing changed. Any other may change the format. */
static sdbs_status check_quota(sdbs__migrator *self)
{
    const sdbs__layout *plan = self->plan;
    sdbs__map needed = {0};

    if (sdbs__migration_is_split(plan))
        return SDBS_OK;
    sdbs__migrator_announce(self, "trying the account's quota", 0);
    sdbs__map_copy(&needed, &plan->migration.destinations);
    for (size_t i = 0; i < plan->migration.journal_count; i++)
        sdbs__map_add_shard(&needed, &(sdbs__shard){sdbs__journal_at(plan, i)});
    if (needed.shards.failed)
        (void)SDBS__NO_MEMORY(&self->task.error);
    else if (sdbs__migrator_check(self) == SDBS_OK)
        sdbs__check_quota(
            &self->task,
            &(sdbs__shard_range){plan, 0, sdbs__map_shard_count(&needed), .map = &needed}, 0);
    sdbs__map_dispose(&needed);
    return self->task.error.status;
}

/* Takes for its plan the layout that a claim would make now. */
static sdbs_status draft(sdbs__migrator *self, const claim *own)
{
    sdbs_error *error = &self->task.error;
    sdbs__layout *next = NULL;

    if (sdbs__layout_successor(&next, own->basis, error) == SDBS_OK &&
        begin_in(next, own, error) == SDBS_OK && sdbs__layout_check_size(next, error) == SDBS_OK) {
        sdbs__migrator_take_over(self, next);
        self->phase = SDBS_SPLIT_NONE;
    }
    sdbs__layout_release(next);
    return error->status;
}

/* It drafts again, since the graces that were measured bear on the format and the time. */
static sdbs_status forecast(sdbs__migrator *self, const claim *own)
{
    sdbs_error *error = &self->task.error;
    sdbs__layout *switched = NULL;

    if (draft(self, own) == SDBS_OK &&
        sdbs__layout_successor(&switched, self->plan, error) == SDBS_OK &&
        sdbs__migration_advance(switched, SDBS_SPLIT_SWITCHED, 0, error) == SDBS_OK &&
        sdbs__layout_check_size(switched, error) == SDBS_OK)
        sdbs__forecast(self, own->basis, switched);
    sdbs__layout_release(switched);
    return error->status;
}

/* Nothing has changed yet. What it finds wrong counts only if no rival has changed the table. */
static sdbs_status check(sdbs__migrator *self, claim *own)
{
    sdbs_status status = draft(self, own);

    if (status == SDBS_OK && (status = check_locations(self, own)) == SDBS_OK &&
        (status = forecast(self, own)) == SDBS_OK && !self->options.dry_run &&
        (status = sdbs__check_names(self)) == SDBS_OK)
        status = check_quota(self);
    if (status != SDBS_ERR_EXISTS && status != SDBS_ERR_NO_SUCH_DOMAIN && status != SDBS_ERR_BAD_ID)
        return status;

    const sdbs_error refusal = self->task.error;
    if (sdbs__migrator_lease(self, sdbs__now()) < 0)
        return self->task.error.status;
    if (self->lease.layout->version != own->basis->version)
        return fail_as_busy(self->lease.layout, &self->task.error);
    self->task.error = refusal;
    return refusal.status;
}

static sdbs_place new_place(const sdbs__layout *plan, size_t index, bool is_journal)
{
    return is_journal ? sdbs__journal_at(plan, index)
                      : sdbs__map_shard(&plan->migration.destinations, index)->place;
}

typedef struct creation {
    sdbs__migrator *migrator;
    bool of_journals;
} creation;

/* It is fenced, so that a late attempt cannot bring back a domain that an abort has deleted. */
static void create_one(sdbs__worker *worker, sdbs__step *next)
{
    const creation *self = worker->data;
    sdbs__migrator *migrator = self->migrator;
    const sdbs_place place = new_place(migrator->plan, worker->index, self->of_journals);

    sdbs__task_renew(&worker->task, migrator->options.timeout_ms);
    sdbs__send_fenced(&worker->task, migrator->table, &migrator->lease, &place,
                      (sdbs__change){SDBS__CREATE_DOMAIN}, next);
}

static void await_one(sdbs__worker *worker, sdbs__step *next)
{
    const creation *self = worker->data;
    const sdbs_place place = new_place(self->migrator->plan, worker->index, self->of_journals);

    sdbs__task_renew(&worker->task, self->migrator->options.timeout_ms);
    sdbs__ensure_empty_domain(&worker->task, &place, SDBS__AWAIT_ABSENT, next);
}

/* A domain that an abort has deleted meanwhile never appears, so this keeps watch for one. */
static sdbs_status await_all(sdbs__migrator *self, size_t count, creation *work)
{
    static const sdbs__work awaiting = {await_one};
    sdbs__task task;

    sdbs__task_init(&task, self->task.loop, self->options.timeout_ms);
    sdbs__parallel(&task, count, &awaiting, work, SDBS__AWAITED);
    while (task.next && sdbs__migrator_turn(self) == SDBS_OK)
        continue;
    if (task.next)
        sdbs__task_cancel(&task);
    if (sdbs__await(&task) < 0 && !sdbs__task_failed(&self->task))
        self->task.error = task.error;
    return self->task.error.status;
}

/* The service may take over 10 s to create a domain, so each has a deadline of its own. */
static sdbs_status create_all(sdbs__migrator *self, size_t count, bool of_journals)
{
    static const sdbs__work creating = {create_one};
    creation work = {self, of_journals};

    do {
        if (sdbs__migrator_check(self) < 0)
            return self->task.error.status;
        sdbs__parallel(&self->task, count, &creating, &work, SDBS__AWAITED);
    } while (sdbs__await(&self->task) == SDBS__LEASE_EXPIRED);
    return sdbs__task_failed(&self->task) ? self->task.error.status : await_all(self, count, &work);
}

/* The journals come last, so an abort does not take a stranger's domain for a destination (D2). */
static sdbs_status create_domains(sdbs__migrator *self)
{
    const sdbs__migration *migration = &self->plan->migration;

    sdbs__migrator_announce(self, "creating domains", 0);
    if (create_all(self, sdbs__map_shard_count(&migration->destinations), false) < 0)
        return self->task.error.status;
    return create_all(self, migration->journal_count, true);
}

static sdbs_status publish(sdbs__migrator *self, sdbs_split_phase phase, unsigned round)
{
    if (sdbs__migrator_settle(self) < 0 || sdbs__migrator_record(self, phase, round) < 0)
        return self->task.error.status;
    return sdbs__migrator_wait_for_leases(self);
}

/* Each round copies what changed during the one before, until that is little (S3). */
static sdbs_status catch_up(sdbs__migrator *self)
{
    for (unsigned rounds = 0; rounds < MAX_ROUNDS; rounds++) {
        unsigned round = self->round;
        sdbs__time spent = 0;

        if (publish(self, SDBS_SPLIT_COPYING, round + 1) < 0 ||
            sdbs__replay(self, round, &spent) < 0 || spent <= SDBS__MS(self->options.replay_ms))
            return self->task.error.status;
    }
    return SDBS__FAIL(&self->task.error, SDBS_ERR_ABORTED,
                      "its items change faster than they can be copied; try at a quieter time, or "
                      "allow a longer freeze with --replay-ms");
}

/*
 * Writers wait for as long as the heartbeat goes on. So a migrator that is stuck holds them about
 * as long as a dead one would (S8), though a short lease does not make it give up sooner.
 */
static sdbs__time time_for_last_round(const sdbs__migrator *self)
{
    uint32_t lease_ms = SDBS__MAX(self->plan->lease_ms, SDBS__DEFAULT_LEASE_MS);

    return SDBS__MS(self->options.replay_ms) + 2 * SDBS__MS(lease_ms + self->plan->margin_ms);
}

/* S4. A comparison that costs the held writers next to nothing is made again, as late as can be. */
static sdbs_status freeze(sdbs__migrator *self, bool compares)
{
    sdbs_error *error = &self->task.error;
    sdbs__time spent = 0;

    if (publish(self, SDBS_SPLIT_FROZEN, self->round) < 0)
        return error->status;
    self->thaw_at = sdbs__now() + time_for_last_round(self);
    if (sdbs__replay(self, self->round, &spent) == SDBS_OK && compares)
        sdbs__compare(self);
    self->thaw_at = 0;
    if (error->status == SDBS_ERR_TIMEOUT)
        sdbs__error_reword(error, error->status,
                           "writes were waiting, and the last changes took too long to copy: %s",
                           error->message);
    return sdbs__task_failed(&self->task) ? error->status : sdbs__migrator_settle(self);
}

/* S2 to S5. */
static sdbs_status run_to_switch(sdbs__migrator *self)
{
    sdbs__time comparison_time = SDBS__NEVER;

    /* A long lease, or a new grace, is waited out before any write pays for this (L3, E2). */
    if (self->plan->wait_ms > self->plan->lease_ms && sdbs__migrator_wait_for_leases(self) < 0)
        return self->task.error.status;
    if (create_domains(self) < 0 || publish(self, SDBS_SPLIT_COPYING, 1) < 0 ||
        sdbs__copy(self) < 0 || catch_up(self) < 0)
        return self->task.error.status;
    if (self->plan->format >= 2) {
        sdbs__time started_at = sdbs__now();

        if (sdbs__compare(self) < 0)
            return self->task.error.status;
        comparison_time = sdbs__now() - started_at;
        if (catch_up(self) < 0)
            return self->task.error.status;
    }
    if (freeze(self, comparison_time <= QUICK_COMPARISON) < 0)
        return self->task.error.status;
    return sdbs__migrator_record(self, SDBS_SPLIT_SWITCHED, self->round);
}

sdbs_status sdbs__migrate(sdbs__migrator *self, const sdbs__layout *basis,
                          const sdbs__map *destinations)
{
    claim own = {basis, destinations};

    if (sdbs__map_shard_count(destinations) == 0)
        return sdbs__forecast(self, basis, basis);
    if (sdbs__is_migrating(basis) && !self->options.dry_run)
        return fail_as_busy(basis, &self->task.error);

    sdbs_status status = check(self, &own);
    if (status == SDBS_OK && !self->options.dry_run &&
        (status = claim_migration(self, &own)) == SDBS_OK) {
        sdbs__heartbeat_start(&self->heartbeat, self->task.loop, self->lease.layout);
        status =
            run_to_switch(self) < 0 ? sdbs__migration_give_up(self) : sdbs__migration_finish(self);
        sdbs__heartbeat_stop(&self->heartbeat);
    }
    sdbs__layout_release(own.made);
    return status;
}
