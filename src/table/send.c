/* Seeing a write or a batch through: numbering, routing, and rotation when a domain is full. */
#include <inttypes.h>
#include <string.h>

#include "route/migration_rules.h"
#include "table/claims.h"
#include "table/confirm_full.h"
#include "table/counter.h"
#include "table/empty_domain.h"
#include "table/failover.h"
#include "table/freeze_wait.h"
#include "table/grace.h"
#include "table/journal.h"
#include "table/layout_update.h"
#include "table/random_ids.h"
#include "table/read.h"
#include "table/router.h"
#include "table/spread.h"

typedef struct send_task {
    sdbs__task task;
    sdbs__router router;
    sdbs__write *write; /* the first; an insert is always alone */
    size_t refusals;    /* as full */
    sdbs_error refusal;
    sdbs__time rotation_began_at;
    bool has_other_domain; /* to go to if that rotation fails */
    sdbs__read check;
    sdbs__watchdog watchdog;
    size_t count;
    sdbs__write *writes[];
} send_task;

static void route(sdbs__task *task);

static void finish(send_task *self)
{
    for (size_t i = 0; i < self->count && !sdbs__task_failed(&self->task); i++)
        self->writes[i]->is_applied = true;
    sdbs_item_free(self->check.item);
    sdbs__router_dispose(&self->router);
    sdbs__task_exit(&self->task);
}

static void fail_as_uncertain(send_task *self)
{
    sdbs_error *error = &self->task.error;
    sdbs__time wait = SDBS__MAX(self->write->uncertainty.settled_at - sdbs__now(), 0);

    if (error->status == SDBS_ERR_MARGIN)
        sdbs__error_reword(error, error->status,
                           "domain %s is full, and a lost attempt may yet store %s there: %s",
                           self->router.shard.place.domain, self->write->id.text, error->message);
    else
        sdbs__error_reword(
            error, error->status,
            "domain %s is full, and the call ended (%s) before it could learn whether a "
            "lost attempt stored %s there; get that ID in %" PRId64
            " s, and insert again only if it is absent",
            self->router.shard.place.domain, sdbs_status_name(error->status), self->write->id.text,
            wait / SDBS__MS(1000) + 1);
    finish(self);
}

/* Under the caller's own numbers, the item that was found might be an older one. */
static bool shows_the_insert(const send_task *self)
{
    return self->router.table->opened->ids != SDBS__OWN_IDS ||
           sdbs__item_includes(self->check.item, self->write->pairs);
}

static void on_checked(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__task_failed(task) && task->error.status != SDBS_ERR_NOT_FOUND) {
        fail_as_uncertain(self);
        return;
    }
    if (self->check.item && shows_the_insert(self)) {
        finish(self);
        return;
    }
    sdbs_item_free(self->check.item);
    self->check.item = NULL;
    self->write->uncertainty = (sdbs__uncertainty){0};
    sdbs__write_disown_claims(self->write); /* an item that was changed since may have a value */
    sdbs__task_clear_error(task);
    route(task);
}

/* No attempt under the old tag can apply any more, so one read tells whether any did (R3). */
static void on_settled(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__task_failed(task)) {
        fail_as_uncertain(self);
        return;
    }
    self->check = (sdbs__read){.id = &self->write->id, .consistent = true};
    sdbs__read_item(task, self->router.table, &self->check, on_checked);
}

static void on_full_confirmed(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (task->error.status == SDBS_ERR_DOMAIN_FULL)
        task->error = self->refusal;
    finish(self);
}

static void refuse_update(send_task *self)
{
    sdbs_error *refusal = &self->refusal;

    sdbs__error_reword(
        refusal, SDBS_ERR_DOMAIN_FULL,
        "domain %s is full and has no room for this put to %s; delete data there, or split it, "
        "which keeps every ID, with sdbshard split or: sdbshard maintain %s --split-tags",
        self->router.shard.place.domain, self->write->id.text, self->router.table->opened->table);
    if (sdbs__task_failed(&self->task))
        sdbs__error_reword(refusal, SDBS_ERR_DOMAIN_FULL,
                           "%s; its tag could not be retired either: %s", refusal->message,
                           self->task.error.message);
    if (self->write->confirms_full) {
        sdbs__confirm_full(&self->task, &self->router, self->writes, self->count,
                           self->rotation_began_at, on_full_confirmed);
    } else {
        self->task.error = *refusal;
        finish(self);
    }
}

/* The insert goes on to another domain, unless a lost attempt has stored it in this one. */
static void leave_full_domain(send_task *self)
{
    sdbs__task *task = &self->task;

    if (self->write->uncertainty.may_have_applied)
        sdbs__wait_until_settled(task, self->router.table, &self->router.shard.place,
                                 &self->write->uncertainty, on_settled);
    else
        route(task);
}

static bool is_own_fault(const sdbs_error *error)
{
    return error->status == SDBS_ERR_CANCELLED || error->status == SDBS_ERR_NO_MEMORY;
}

static void on_rotation_failed(send_task *self)
{
    sdbs_error *error = &self->task.error;
    const char *domain = self->router.shard.place.domain;

    sdbs__error_reword(error, error->status, "domain %s is full and could not be rotated out: %s",
                       domain, error->message);
    if (is_own_fault(error) || !self->has_other_domain) {
        finish(self);
        return;
    }
    sdbs__log(&self->task.loop->logger, SDBS_LOG_WARNING, domain,
              "inserts go to other domains, since %s", error->message);
    sdbs__task_clear_error(&self->task);
    leave_full_domain(self);
}

/* Any put that is refused as full retires its tag (R1). */
static void retire_tag(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);
    const sdbs__shard *full = &self->router.shard;

    if (!sdbs__task_failed(task) &&
        !sdbs__ensure_retired(task, self->router.table, full->label.tag, retire_tag))
        return;

    task->deadline = task->parent->deadline;
    /* A put that confirms is likely to be new, so the next IDs must avoid the domain too (W3). */
    if (sdbs__task_failed(task) && !is_own_fault(&task->error) &&
        (self->write->kind == SDBS__INSERT || self->write->confirms_full))
        sdbs__failover_note_failed_rotation(&self->router, sdbs__now() - self->rotation_began_at);

    if (self->write->kind != SDBS__INSERT)
        refuse_update(self);
    else if (sdbs__task_failed(task))
        on_rotation_failed(self);
    else
        leave_full_domain(self);
}

/* An insert that has somewhere else to go spends little time on a rotation (H4). */
static void start_rotation(send_task *self)
{
    sdbs__task *task = &self->task;
    sdbs__time now = self->rotation_began_at = sdbs__now();
    sdbs__time left = SDBS__MAX(sdbs__task_deadline(task) - now, 0);

    self->has_other_domain = sdbs__write_chooses_domain(self->write, self->router.table) &&
                             sdbs__failover_is_possible(&self->router);
    if (self->has_other_domain && !sdbs__failover_claim_rotation(&self->router)) {
        leave_full_domain(self);
        return;
    }
    if (self->has_other_domain)
        task->deadline -= left - SDBS__MIN(left / 2, SDBS__ROTATION_WAIT);
    retire_tag(task);
}

static void on_emptiness_known(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__task_catch(task, SDBS_ERR_EXISTS)) {
        start_rotation(self);
        return;
    }
    if (!sdbs__task_failed(task)) {
        task->error = self->refusal;
        sdbs__error_reword(&task->error, SDBS_ERR_DOMAIN_FULL,
                           "the item does not fit even in the empty domain %s; make it smaller",
                           self->router.shard.place.domain);
    }
    finish(self);
}

static void on_full(send_task *self)
{
    if (self->router.table->opened->kind != SDBS_TABLE_TAGGED) {
        sdbs__error_reword(&self->task.error, SDBS_ERR_DOMAIN_FULL,
                           "domain %s is full; delete data there, or split it with sdbshard split "
                           "or: sdbshard maintain %s",
                           self->router.shard.place.domain, self->router.table->opened->table);
        finish(self);
        return;
    }
    self->refusal = self->task.error;
    sdbs__task_clear_error(&self->task);

    /* An item that fits nowhere must not rotate through the account's whole quota. */
    if (self->refusals++ > 0)
        sdbs__ensure_empty_domain(&self->task, &self->router.shard.place, SDBS__LEAVE_ABSENT,
                                  on_emptiness_known);
    else
        start_rotation(self);
}

/* An insert that never left, as when a connection cannot be made, can still go elsewhere. */
static void on_domain_dead(send_task *self)
{
    if (self->write->uncertainty.may_have_applied) {
        sdbs_error *error = &self->task.error;
        bool has_replied = error->http_status > 0;

        sdbs__error_reword(error, has_replied ? SDBS_ERR_SERVICE : SDBS_ERR_NETWORK,
                           "domain %s %s%s while others are answering, so the insert of %s did not "
                           "wait for it; a put to that ID completes it later",
                           self->router.shard.place.domain,
                           has_replied ? "keeps failing with " : "has stopped answering",
                           has_replied ? (*error->code ? error->code : "a bad reply") : "",
                           self->write->id.text);
        finish(self);
    } else {
        sdbs__task_clear_error(&self->task);
        route(&self->task);
    }
}

static void on_answer(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__watchdog_stop(&self->watchdog))
        on_domain_dead(self);
    else if (sdbs__router_must_reroute(&self->router, task))
        route(task);
    else if (task->error.status == SDBS_ERR_DOMAIN_FULL)
        on_full(self);
    else
        finish(self);
}

static void on_free_checked(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__watchdog_stop(&self->watchdog))
        sdbs__task_clear_error(task);
    else
        sdbs__router_must_reroute(&self->router, task);
    route(task);
}

static sdbs__action action_of(const sdbs__write *write)
{
    if (write->kind == SDBS__DELETE)
        return write->is_in_batch ? SDBS__BATCH_DELETE_ATTRIBUTES : SDBS__DELETE_ATTRIBUTES;
    return write->is_in_batch ? SDBS__BATCH_PUT_ATTRIBUTES : SDBS__PUT_ATTRIBUTES;
}

/* A lease that has expired here means that an index has been dropped. */
static void on_claimed(sdbs__task *task)
{
    (void)SDBS__STEP(task, send_task);
    sdbs__task_catch(task, SDBS__LEASE_EXPIRED);
    route(task);
}

/* A random ID is checked first, since a claim for one that is taken would block its value. */
static bool must_claim(send_task *self)
{
    return sdbs__needs_claims(self->writes, self->count, self->router.lease.layout) &&
           !sdbs__needs_free_check(&self->write, 1, self->router.table);
}

static void send_to_shard(send_task *self)
{
    sdbs__router *router = &self->router;
    const sdbs__write *write = self->write;
    bool needs_check = sdbs__needs_free_check(&self->write, 1, router->table);
    bool has_choice =
        sdbs__write_chooses_domain(write, router->table) && sdbs__failover_is_possible(router);

    if (write->only_takes_id && !needs_check) {
        finish(self);
        return;
    }
    router->may_leave = has_choice && sdbs__write_can_skip(write, router->table);
    if (has_choice && (!write->settles || needs_check))
        sdbs__watchdog_start(&self->watchdog, &self->task, router);
    if (needs_check)
        sdbs__check_free(&self->task, router, &self->write, 1, on_free_checked);
    else
        sdbs__send_journaled(&self->task, router, action_of(write), self->writes, self->count,
                             on_answer);
}

static void skip_to_another_number(send_task *self)
{
    self->write->needs_number = true;
    sdbs__task_sleep(&self->task, sdbs__now(), route);
}

static void on_spread(sdbs__task *task)
{
    finish(SDBS__STEP(task, send_task));
}

/* What stands between the writes and one request to the router's shard. */
typedef struct obstacles {
    const sdbs_id *ahead_of_counter; /* the furthest, or NULL */
    bool is_frozen;
    bool has_other_shards;
} obstacles;

static bool locate_all(obstacles *out, send_task *self)
{
    sdbs__router *router = &self->router;

    *out = (obstacles){0};
    for (size_t i = 0; i < self->count; i++) {
        const sdbs__write *write = self->writes[i];
        size_t last_shard = router->shard.index;

        if (!sdbs__router_locate(router, &self->task, &write->id, route))
            return false;
        if (i > 0 && router->shard.index != last_shard)
            out->has_other_shards = true;
        if (sdbs__write_is_ahead_of_counter(write, router->table) &&
            (!out->ahead_of_counter || write->id.number > out->ahead_of_counter->number))
            out->ahead_of_counter = &write->id;
        if (sdbs__rule_for_write(router->lease.layout, &write->id) == SDBS__WAIT_FOR_SWITCH)
            out->is_frozen = !write->only_takes_id;
    }
    return true;
}

/* A batch is divided last, so that whatever can stop it unsent stops all of it. */
static void route(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);
    sdbs__router *router = &self->router;
    sdbs__write *write = self->write;
    sdbs_table *table = router->table;
    obstacles found;

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    if (!sdbs__router_lease(router, task, route) ||
        !sdbs__write_take_number(write, task, table, 1, route))
        return;

    sdbs__write_place(write, router->lease.layout);
    if (!locate_all(&found, self))
        return;
    if (sdbs__write_can_skip(write, table) && sdbs__failover_is_due(router, task))
        skip_to_another_number(self);
    else if (found.ahead_of_counter)
        sdbs__counter_check(task, table, found.ahead_of_counter, route);
    else if (found.is_frozen)
        sdbs__freeze_wait(task, table, route);
    else if (must_claim(self))
        sdbs__claim_for_writes(task, router, self->writes, self->count, SDBS__WAIT_IF_CLAIMED,
                               on_claimed);
    else if (found.has_other_shards)
        sdbs__spread_writes(task, router, self->writes, self->count, on_spread);
    else
        send_to_shard(self);
}

void sdbs__send_writes(sdbs__task *parent, sdbs_table *table, sdbs__write *const *writes,
                       size_t count, sdbs__step *next)
{
    size_t list_size = count * sizeof(sdbs__write *);
    send_task *self = sdbs__task_spawn(parent, sizeof(*self) + list_size, next);

    if (!self)
        return;
    memcpy(self->writes, writes, list_size);
    self->count = count;
    self->write = writes[0];
    sdbs__router_init(&self->router, table);
    route(&self->task);
}

void sdbs__send_write(sdbs__task *parent, sdbs_table *table, sdbs__write *write, sdbs__step *next)
{
    write->claimed_version = 0; /* its pairs may have changed since an earlier call */
    sdbs__send_writes(parent, table, &write, 1, next);
}
