/* Seeing one write through: numbering, routing, and rotation when its domain is full. */
#include <inttypes.h>

#include "route/split_rules.h"
#include "table/empty_domain.h"
#include "table/freeze_wait.h"
#include "table/grace.h"
#include "table/id_blocks.h"
#include "table/journal.h"
#include "table/layout_update.h"
#include "table/read.h"
#include "table/router.h"

typedef struct send_task {
    sdbs__task task;
    sdbs__router router;
    sdbs__write *write;
    uint64_t counter;
    size_t refusals; /* as full */
    sdbs_error refusal;
    sdbs__read check;
} send_task;

static void route(sdbs__task *task);

static void finish(send_task *self)
{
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
    return !self->router.table->opened->own_ids ||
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
    self->task.error = *refusal;
}

/* Any put that is refused as full retires its tag (R1). */
static void retire_tag(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);
    const sdbs__shard *full = &self->router.shard;

    if (!sdbs__task_failed(task) &&
        !sdbs__ensure_retired(task, self->router.table, full->tag, retire_tag))
        return;

    if (self->write->kind != SDBS__INSERT) {
        refuse_update(self);
        finish(self);
    } else if (sdbs__task_failed(task)) {
        sdbs__error_reword(&task->error, task->error.status,
                           "domain %s is full and could not be rotated out: %s", full->place.domain,
                           task->error.message);
        finish(self);
    } else if (self->write->uncertainty.may_have_applied) {
        sdbs__wait_until_settled(task, self->router.table, &full->place, &self->write->uncertainty,
                                 on_settled);
    } else {
        route(task);
    }
}

static void on_emptiness_known(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__task_catch(task, SDBS_ERR_EXISTS)) {
        retire_tag(task);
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
        retire_tag(&self->task);
}

static void on_answer(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);

    if (sdbs__router_must_reroute(&self->router, task))
        route(task);
    else if (task->error.status == SDBS_ERR_DOMAIN_FULL)
        on_full(self);
    else
        finish(self);
}

static void on_counter_read(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);
    sdbs_table *table = self->router.table;
    const sdbs_id *id = &self->write->id;
    uint64_t counter = self->counter;

    if (!sdbs__task_failed(task)) {
        sdbs__counter_observe(table, counter);
        if (id->number >= counter)
            sdbs__error_set(&task->error, SDBS_ERR_BAD_ID,
                            "cannot put %s: the counter of table %s is only at %" PRIu64
                            ", so a later insert would collide with it; use insert for new items",
                            id->text, table->opened->table, counter);
    }
    route(task);
}

static void route(sdbs__task *task)
{
    send_task *self = SDBS__STEP(task, send_task);
    sdbs__write *write = self->write;
    sdbs_table *table = self->router.table;
    sdbs__action action =
        write->kind == SDBS__DELETE ? SDBS__DELETE_ATTRIBUTES : SDBS__PUT_ATTRIBUTES;

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    if (!sdbs__router_lease(&self->router, task, route))
        return;
    if (write->needs_number && !sdbs__id_blocks_take(&write->id.number, task, table, 1, route))
        return;
    write->needs_number = false;

    sdbs__write_place(write, self->router.lease.layout);
    if (!sdbs__router_locate(&self->router, task, &write->id, route))
        return;
    if (sdbs__write_is_ahead_of_counter(write, table))
        sdbs__catalog_read_counter(&self->counter, task, table->opened, on_counter_read);
    else if (sdbs__rule_for_write(self->router.lease.layout, &write->id) == SDBS__WAIT_FOR_SWITCH)
        sdbs__freeze_wait(task, table, route);
    else
        sdbs__send_journaled(task, &self->router, action, &self->write, 1, on_answer);
}

void sdbs__send_write(sdbs__task *parent, sdbs_table *table, sdbs__write *write, sdbs__step *next)
{
    send_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->write = write;
    sdbs__router_init(&self->router, table);
    route(&self->task);
}
