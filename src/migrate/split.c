/* A split, from its first check to the switch. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "client/client.h"
#include "migrate/splitter.h"
#include "os/os.h"
#include "route/timing.h"
#include "table/empty_domain.h"
#include "table/grace.h"
#include "table/layout_update.h"
#include "table/list_domains.h"

enum {
    MAX_ROUNDS = 20
};

typedef struct claim {
    const sdbs__shard *shard;
    sdbs__split split;
    uint32_t checked_margin_ms;
    const sdbs__graces *graces;
} claim;

static sdbs_status fail_as_busy(const sdbs__layout *layout, sdbs_error *error)
{
    return SDBS__FAIL(
        error, SDBS_ERR_BUSY,
        "another process has just begun to split or change table %s; see its status, and "
        "try again afterwards",
        layout->table);
}

/* Rivals can propose the very same split, so after a lost reply only `owner` tells who won (S1). */
static sdbs_status edit_to_claim(const sdbs__edit *edit)
{
    claim *own = edit->data;
    sdbs__layout *next = edit->next;
    sdbs_error *error = edit->error;
    sdbs__shard now;

    if (next->split.phase != SDBS_SPLIT_NONE && next->split.owner == own->split.owner)
        return SDBS_DONE;
    if (next->split.phase != SDBS_SPLIT_NONE || next->margin_ms < own->checked_margin_ms ||
        !sdbs__shard_find(&now, next, own->shard->tag, own->shard->split_id) ||
        !sdbs__leaf_equal(now.leaf, own->shard->leaf))
        return fail_as_busy(next, error);
    if (next->branch_count == SDBS__MAX_BRANCHES || now.leaf.depth == SDBS__MAX_LEAF_DEPTH)
        return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                          "a table can be split %d times, and one leaf %d times; use another table",
                          SDBS__MAX_BRANCHES, SDBS__MAX_LEAF_DEPTH);
    own->split.branch.split_id = next->version;
    own->split.branch.leaf = sdbs__leaf_moving(now.leaf);
    if (sdbs__layout_record_graces(next, own->graces, error) < 0)
        return error->status;
    sdbs__split_set(next, &own->split);
    return SDBS_OK;
}

static sdbs_status claim_split(sdbs__splitter *self, const sdbs__shard *shard, const char *location,
                               const sdbs__graces *graces)
{
    claim own = {shard,
                 {SDBS_SPLIT_PREPARING, .branch.tag = shard->tag},
                 self->lease.layout->margin_ms,
                 graces};
    sdbs__task *task = &self->task;

    snprintf(own.split.branch.location.text, sizeof(own.split.branch.location.text), "%s",
             location);
    if (!sdbs__random(&own.split.owner, sizeof(own.split.owner)))
        return SDBS__FAIL(&task->error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
    sdbs__task_renew(task, self->options.timeout_ms);
    sdbs__layout_update(task, self->table, edit_to_claim, &own, SDBS__AWAITED);
    if (sdbs__await(task) < 0 || sdbs__splitter_lease(self, 0) < 0)
        return task->error.status;
    if (!sdbs__split_is(self->lease.layout, own.split.branch.split_id))
        return SDBS__FAIL(&task->error, SDBS_ERR_ABORTED,
                          "the split of %s was aborted by another client as it began",
                          shard->place.domain);
    sdbs__splitter_take_over(self);
    self->split = own.split;
    return SDBS_OK;
}

static sdbs_status check_locations(sdbs__graces *graces, sdbs__splitter *self,
                                   const sdbs_place *source, const char *location)
{
    sdbs_place other = {0};

    snprintf(other.location, sizeof(other.location), "%s", location);
    self->split = (sdbs__split){0};
    self->places = (sdbs__split_places){*source};
    sdbs__splitter_announce(self, "measuring how late the service takes a request", 0);
    if (sdbs__splitter_lease(self, 0) < 0 || sdbs__splitter_report(self) < 0)
        return self->task.error.status;

    const sdbs__layout *layout = self->lease.layout;
    if (sdbs__measure_locations(graces, &self->task, layout, layout->margin_ms) < 0 ||
        sdbs__measure_location(graces, &self->task, layout, &other, layout->margin_ms) < 0)
        return self->task.error.status;
    if (sdbs__check_no_foreign_domains(&self->task, layout, location) != SDBS_ERR_EXISTS)
        return self->task.error.status;

    /* The domain is foreign only if no rival has begun a split meanwhile. */
    const sdbs_error refusal = self->task.error;
    uint64_t version = layout->version;
    if (sdbs__splitter_lease(self, sdbs__now()) < 0)
        return self->task.error.status;
    if (self->lease.layout->version != version)
        return fail_as_busy(self->lease.layout, &self->task.error);
    self->task.error = refusal;
    return refusal.status;
}

/* It is fenced, so that a late attempt cannot bring back a domain that an abort has deleted. */
static sdbs_status create(sdbs__splitter *self, const sdbs_place *place)
{
    do {
        if (sdbs__splitter_check(self) < 0)
            return self->task.error.status;
        sdbs__send_fenced(&self->task, self->table, &self->lease, place,
                          (sdbs__change){SDBS__CREATE_DOMAIN}, SDBS__AWAITED);
    } while (sdbs__await(&self->task) == SDBS__LEASE_EXPIRED);
    if (sdbs__task_failed(&self->task))
        return self->task.error.status;
    sdbs__ensure_empty_domain(&self->task, place, SDBS__AWAIT_ABSENT, SDBS__AWAITED);
    return sdbs__await(&self->task);
}

static sdbs_status publish(sdbs__splitter *self, sdbs_split_phase phase, unsigned round)
{
    if (sdbs__batch_write_settle(self) < 0 || sdbs__splitter_record(self, phase, round) < 0)
        return self->task.error.status;
    return sdbs__splitter_wait_for_leases(self);
}

/* Each round copies what changed during the one before, until that is little (S3). */
static sdbs_status catch_up(sdbs__splitter *self)
{
    for (unsigned round = 1; round <= MAX_ROUNDS; round++) {
        sdbs__time spent = 0;

        if (publish(self, SDBS_SPLIT_COPYING, round + 1) < 0 ||
            sdbs__replay(self, round, &spent) < 0 || spent <= SDBS__MS(self->options.replay_ms))
            return self->task.error.status;
    }
    return SDBS__FAIL(&self->task.error, SDBS_ERR_ABORTED,
                      "its items change faster than they can be copied; try at a quieter time, or "
                      "allow a longer freeze with --replay-ms");
}

/* S2 to S5. */
static sdbs_status run_to_switch(sdbs__splitter *self)
{
    sdbs__time spent = 0;

    /* A long lease, or a new grace, is waited out before any write pays for the split (L3, E2). */
    if (self->lease.layout->wait_ms > self->lease.layout->lease_ms &&
        sdbs__splitter_wait_for_leases(self) < 0)
        return self->task.error.status;
    sdbs__splitter_announce(self, "creating domains", 0);
    if (create(self, &self->places.destination) < 0 || create(self, &self->places.journal) < 0 ||
        publish(self, SDBS_SPLIT_COPYING, 1) < 0 || sdbs__copy_half(self) < 0 || catch_up(self) < 0)
        return self->task.error.status;

    unsigned round = self->split.round;
    if (publish(self, SDBS_SPLIT_FROZEN, round) < 0 || sdbs__replay(self, round, &spent) < 0 ||
        sdbs__batch_write_settle(self) < 0)
        return self->task.error.status;
    return sdbs__splitter_record(self, SDBS_SPLIT_SWITCHED, round);
}

sdbs_status sdbs__split_shard(sdbs__splitter *self, const sdbs__shard *shard)
{
    const char *location = self->options.location ? self->options.location : shard->place.location;
    sdbs__graces graces = {0};

    if (check_locations(&graces, self, &shard->place, location) < 0 ||
        claim_split(self, shard, location, &graces) < 0)
        return self->task.error.status;
    sdbs__heartbeat_start(&self->heartbeat, self->task.loop, self->lease.layout);

    sdbs_status status =
        run_to_switch(self) < 0 ? sdbs__split_give_up(self) : sdbs__split_finish(self);
    sdbs__heartbeat_stop(&self->heartbeat);
    return status;
}

/* The name may leave out the table's, as in "B". */
static sdbs_status find_shard(sdbs__shard *out, const sdbs__layout *layout, const char *domain,
                              sdbs_error *error)
{
    for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
        sdbs__shard_at(out, layout, i);
        if (strcmp(out->place.domain, domain) == 0 ||
            strcmp(out->place.domain + strlen(layout->table) + 1, domain) == 0)
            return SDBS_OK;
    }
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "table %s has no domain \"%s\"; its status lists them, such as %s_A",
                      layout->table, sdbs__excerpt(domain, SDBS_NUL_TERMINATED).text,
                      layout->table);
}

static sdbs_status split_by_name(sdbs__splitter *self, const char *domain)
{
    const char *location = self->options.location;
    sdbs_error *error = &self->task.error;
    sdbs__shard shard;

    if (!domain)
        return SDBS__NULL_ARGUMENT(error);
    if ((location && *location && sdbs__location_name_check(location, error) < 0) ||
        sdbs__splitter_lease(self, sdbs__now()) < 0 ||
        find_shard(&shard, self->lease.layout, domain, error) < 0)
        return error->status;

    sdbs_status status = sdbs__split_find_dead(self);
    if (status == SDBS_OK)
        status = sdbs__split_clear(self);
    if (status < 0 || sdbs__splitter_lease(self, 0) < 0 ||
        find_shard(&shard, self->lease.layout, domain, error) < 0)
        return error->status;
    return sdbs__split_shard(self, &shard);
}

sdbs_status sdbs_table_split(sdbs_table *table, const char *domain,
                             const sdbs_split_options *options, sdbs_error **err)
{
    sdbs__splitter self;
    sdbs_status status = sdbs__splitter_begin(&self, table, options);

    return sdbs__splitter_end(&self, status < 0 ? status : split_by_name(&self, domain), err);
}
