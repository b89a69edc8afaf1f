/*
 * One batch, from its queue to its results. If the service refuses it for what it holds, its writes
 * go one by one: that finds the bad one, and leaves rotation to the code for single writes.
 */
#include <stdlib.h>

#include "bulk/bulk.h"
#include "table/freeze_wait.h"
#include "table/journal.h"
#include "table/write.h"

typedef struct batch_task {
    sdbs__task task;
    sdbs_bulk *bulk;
    sdbs__queue *queue;
    sdbs__link entries;
    sdbs__router router;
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
    self->queue->batches--;
    self->bulk->batches--;
    sdbs__router_dispose(&self->router);
    free(self);
}

/* Takes a lease, and hands back the writes that it routes elsewhere. False if the step is over. */
static bool check_routes(batch_task *self, sdbs__step *retry)
{
    if (!sdbs__task_failed(&self->task) && !sdbs__list_is_empty(&self->entries)) {
        if (!sdbs__router_lease(&self->router, &self->task, retry))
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

static void on_single_sent(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    /* Each write gets a new deadline, until one has shown that the domain does not answer. */
    if (task->error.status != SDBS_ERR_TIMEOUT)
        sdbs__task_renew(task, self->bulk->options.timeout_ms);
    complete_first(self);
    sdbs__task_clear_error(task);
    send_singly(task);
}

static void send_singly(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);

    if (check_routes(self, send_singly))
        sdbs__send_write(task, self->bulk->table, &sdbs__entry_at(self->entries.next)->write,
                         on_single_sent);
}

static bool refused_for_its_contents(sdbs_status status)
{
    return status == SDBS_ERR_DOMAIN_FULL || status == SDBS_ERR_TOO_MANY_PAIRS ||
           status == SDBS_ERR_TOO_LONG || status == SDBS_ERR_INVALID;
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
        finish(self);
    }
}

static void send_together(sdbs__task *task)
{
    batch_task *self = SDBS__STEP(task, batch_task);
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t count = 0;

    if (!check_routes(self, send_together))
        return;
    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next)
        writes[count++] = &sdbs__entry_at(link)->write;

    const sdbs__write *first = &sdbs__entry_at(self->entries.next)->write;
    sdbs__shard_of(&self->router.shard, self->router.lease.layout, &first->id);
    sdbs__send_journaled(task, &self->router,
                         first->kind == SDBS__DELETE ? SDBS__BATCH_DELETE_ATTRIBUTES
                                                     : SDBS__BATCH_PUT_ATTRIBUTES,
                         writes, count, on_answer);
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

    queue->batches++;
    bulk->batches++;
    sdbs__router_init(&self->router, bulk->table);
    sdbs__task_init(&self->task, bulk->loop, bulk->options.timeout_ms);
    sdbs__task_continue(&self->task, first_step(bulk, queue));
}
