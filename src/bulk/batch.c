/*
 * One batch, from its queue to its results. If the service refuses it for what it holds, its writes
 * go one by one: that finds the bad one, and leaves rotation to the code for single writes.
 */
#include <stdlib.h>

#include "bulk/bulk.h"
#include "table/failover.h"
#include "table/freeze_wait.h"
#include "table/journal.h"
#include "table/random_ids.h"
#include "table/write.h"

#define RECENTLY SDBS__MS(1000)

typedef struct batch_task {
    sdbs__task task;
    sdbs_bulk *bulk;
    sdbs__queue *queue;
    sdbs__link entries;
    sdbs__router router;
    sdbs__action action;
    sdbs__time started_at;
    sdbs_cost cost;
} batch_task;

static void send_singly(sdbs__task *task);
static void send_together(sdbs__task *task);

static void complete_first(batch_task *self)
{
    sdbs__order_complete(sdbs__entry_at(sdbs__list_shift(&self->entries)), &self->task.error);
}

/* Gives the task's outcome to all the writes that are left. */
static void finish(batch_task *self)
{
    while (!sdbs__list_is_empty(&self->entries))
        complete_first(self);
    /* One whose writes all moved to other queues before it sent anything was no operation. */
    if (self->cost.requests > 0 || sdbs__task_failed(&self->task))
        sdbs__tally_add(sdbs__table_tally(self->bulk->table, self->action), self->task.error.status,
                        &self->cost, self->started_at);
    self->queue->batches--;
    sdbs__list_remove(&self->task.root);
    sdbs__loop_writer_nudge(self->bulk);
    sdbs__router_dispose(&self->router);
    free(self);
}

/* Numbers the inserts that are to skip to another domain. */
static bool take_numbers(batch_task *self, sdbs__step *retry)
{
    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next) {
        if (!sdbs__write_take_number(&sdbs__entry_at(link)->write, &self->task, self->bulk->table,
                                     SDBS__BULK_BLOCK, retry))
            return false;
    }
    return true;
}

/* Takes a lease, and hands back the writes that it routes elsewhere. False if the step is over. */
static bool check_routes(batch_task *self, sdbs__step *retry)
{
    if (!sdbs__task_failed(&self->task) && !sdbs__list_is_empty(&self->entries)) {
        if (!sdbs__router_lease(&self->router, &self->task, retry) || !take_numbers(self, retry))
            return false;
        for (sdbs__link *link = self->entries.next; link != &self->entries;) {
            sdbs__entry *entry = sdbs__entry_at(link);
            sdbs__queue *queue = sdbs__queue_for(entry, self->router.lease.layout);

            link = link->next;
            if (queue != self->queue) {
                sdbs__list_remove(&entry->link);
                sdbs__queue_add(queue, entry);
            }
        }
        if (!sdbs__list_is_empty(&self->entries))
            return true;
    }
    finish(self);
    return false;
}

static sdbs__write *first_write(const batch_task *self)
{
    return &sdbs__entry_at(self->entries.next)->write;
}

/* Whether the first write has found that the queue's inserts have no domain left to go to. */
static bool has_found_no_room(batch_task *self)
{
    const sdbs__write *write = first_write(self);
    sdbs_status status = self->task.error.status;

    return (status == SDBS_ERR_DOMAIN_QUOTA || sdbs__is_outage(status)) &&
           write->kind == SDBS__INSERT && !write->uncertainty.may_have_applied &&
           self->queue != &self->bulk->unbatched && sdbs__shard_is_stuck(&self->router) &&
           !(sdbs__write_chooses_domain(write, self->bulk->table) &&
             sdbs__failover_is_possible(&self->router));
}

static bool is_any(const sdbs__entry *entry)
{
    (void)entry;
    return true;
}

static bool is_insert(const sdbs__entry *entry)
{
    return entry->write.kind == SDBS__INSERT;
}

static bool cannot_skip(const sdbs__entry *entry)
{
    return !sdbs__write_can_skip(&entry->write, entry->bulk->table);
}

/* Gives the task's failure to those writes, in the batch and waiting behind it, that it dooms. */
static void fail_writes(batch_task *self, bool (*is_doomed)(const sdbs__entry *entry))
{
    for (sdbs__link *link = self->entries.next; link != &self->entries;) {
        sdbs__entry *entry = sdbs__entry_at(link);

        link = link->next;
        if (is_doomed(entry)) {
            sdbs__list_remove(&entry->link);
            sdbs__order_complete(entry, &self->task.error);
        }
    }
    /* Ending a write can add the next one for its item at the back. */
    for (size_t left = self->queue->count; left > 0; left--) {
        sdbs__entry *entry = sdbs__queue_take(self->queue);

        if (is_doomed(entry))
            sdbs__order_complete(entry, &self->task.error);
        else
            sdbs__queue_add(self->queue, entry);
    }
}

static void on_single_sent(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    /* Only an answer earns the next write a new deadline. */
    if (!sdbs__is_outage(task->error.status))
        sdbs__task_renew(task, self->bulk->options.timeout_ms);
    if (has_found_no_room(self))
        fail_writes(self, is_insert);
    else
        complete_first(self);
    sdbs__task_clear_error(task);
    send_singly(task);
}

static void send_singly(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (check_routes(self, send_singly))
        sdbs__send_write(task, self->bulk->table, first_write(self), on_single_sent);
}

static bool refused_for_its_contents(sdbs_status status)
{
    return status == SDBS_ERR_DOMAIN_FULL || status == SDBS_ERR_TOO_MANY_PAIRS ||
           status == SDBS_ERR_TOO_LONG || status == SDBS_ERR_INVALID;
}

static void conclude(batch_task *self)
{
    if (sdbs__is_outage(self->task.error.status) && sdbs__shard_is_down(&self->router))
        self->queue->outage = self->task.error;
    finish(self);
}

static void on_free_checked(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (!sdbs__task_failed(task) || sdbs__router_must_reroute(&self->router, task))
        send_together(task);
    else
        conclude(self);
}

static void on_answer(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (sdbs__router_must_reroute(&self->router, task)) {
        send_together(task);
    } else if (refused_for_its_contents(task->error.status)) {
        sdbs__task_clear_error(task);
        send_singly(task);
    } else {
        conclude(self);
    }
}

/*
 * The domain has had a whole batch's attempts, and is still down. Its writes fail unsent, or they
 * would fill the writer and hold up all others (H5). With no others, later ones get their chance.
 */
static void refuse_writes(batch_task *self)
{
    sdbs__task *task = &self->task;
    sdbs__queue *queue = self->queue;

    task->error = queue->outage;
    sdbs__error_reword(&task->error, task->error.status,
                       "not sent, since domain %s is down; the last batch for it failed: %s",
                       self->router.shard.place.domain, task->error.message);
    if (sdbs__failover_is_possible(&self->router)) {
        fail_writes(self, cannot_skip);
        queue->refused_at = sdbs__now();
    } else {
        fail_writes(self, is_any);
        queue->outage.status = SDBS_OK;
    }
    sdbs__task_sleep(task, sdbs__now(), send_together);
}

static void on_probed(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (!sdbs__task_failed(task) && !sdbs__shard_is_down(&self->router))
        self->queue->outage.status = SDBS_OK;
    if (sdbs__task_failed(task) || self->queue->outage.status == SDBS_OK)
        send_together(task);
    else
        refuse_writes(self);
}

/* While writes keep coming, probes in the background keep the domain's health up to date. */
static void check_outage(batch_task *self)
{
    if (sdbs__now() < self->queue->refused_at + RECENTLY &&
        sdbs__failover_is_due(&self->router, &self->task))
        refuse_writes(self);
    else
        sdbs__failover_probe(&self->router, &self->task, on_probed);
}

static void send_together(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);
    sdbs__router *router = &self->router;
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t count = 0;
    size_t can_skip = 0;

    if (!check_routes(self, send_together))
        return;
    router->shard = *sdbs__shard_of(router->lease.layout, &first_write(self)->id);
    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next) {
        writes[count] = &sdbs__entry_at(link)->write;
        can_skip += sdbs__write_can_skip(writes[count++], router->table);
    }

    if (can_skip > 0 && sdbs__failover_is_due(router, task)) {
        for (size_t i = 0; i < count; i++)
            writes[i]->needs_number = sdbs__write_can_skip(writes[i], router->table);
        sdbs__task_sleep(task, sdbs__now(), send_together);
    } else if (self->queue->outage.status < 0) {
        check_outage(self);
    } else {
        router->may_leave = can_skip == count && sdbs__failover_is_possible(router);
        if (sdbs__needs_free_check(writes, count, router->table))
            sdbs__check_free(task, router, writes, count, on_free_checked);
        else if (sdbs__batch_take_claims(task, router, &self->entries, send_together))
            sdbs__send_journaled(task, router, self->action, writes, count, on_answer);
    }
}

static void wait_for_switch(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (check_routes(self, wait_for_switch))
        sdbs__freeze_wait(task, self->bulk->table, wait_for_switch);
}

static sdbs__step *first_step(const sdbs_bulk *bulk, const sdbs__queue *queue)
{
    if (queue == &bulk->frozen)
        return wait_for_switch;
    return queue == &bulk->unbatched ? send_singly : send_together;
}

void sdbs__batch_start(sdbs_bulk *bulk, sdbs__queue *queue)
{
    batch_task *self = calloc(1, sizeof(*self));

    if (!self) {
        sdbs_error error;

        (void)SDBS__NO_MEMORY(&error);
        sdbs__order_complete(sdbs__queue_take(queue), &error);
        return;
    }
    self->bulk = bulk;
    self->queue = queue;
    sdbs__list_init(&self->entries);
    for (size_t count = 1, bytes = 0; queue->count > 0; count++) {
        bytes += sdbs__entry_at(queue->entries.next)->bytes;
        if (!sdbs__fits_batch(count, bytes))
            break;
        sdbs__list_append(&self->entries, &sdbs__queue_take(queue)->link);
    }

    self->action = first_write(self)->kind == SDBS__DELETE ? SDBS__BATCH_DELETE_ATTRIBUTES
                                                           : SDBS__BATCH_PUT_ATTRIBUTES;
    self->started_at = sdbs__now();
    queue->batches++;
    sdbs__list_append(&bulk->batches, &self->task.root);
    sdbs__router_init(&self->router, bulk->table);
    sdbs__task_init(&self->task, bulk->loop, bulk->options.timeout_ms);
    self->task.cost = &self->cost;
    sdbs__task_continue(&self->task, first_step(bulk, queue));
}
