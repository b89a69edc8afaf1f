/*
 * One batch, from its lane to its results. If the service refuses it for what it holds, its writes
 * go one by one: that finds the bad one, and leaves rotation to the code for single writes.
 */
#include <stdlib.h>

#include "bulk/bulk.h"
#include "table/hold.h"
#include "table/journal.h"
#include "table/send.h"
#include "wire/params.h"

typedef struct batch_task {
    sdbs__task task;
    sdbs_bulk *bulk;
    sdbs__lane *lane;
    sdbs__link entries;
    size_t bytes; /* the most that they add to the request */
    sdbs__router router;
    sdbs__request request;
} batch_task;

static void send_singly(sdbs__task *task);
static void send_together(sdbs__task *task);

static batch_task *batch_of(sdbs__task *task)
{
    return SDBS__OWNER(task, batch_task, task);
}

static void complete_first(batch_task *self)
{
    sdbs__order_complete(sdbs__entry_at(sdbs__list_shift(&self->entries)), &self->task.error);
}

/* Gives the task's outcome to all the writes that are left. */
static void finish(batch_task *self)
{
    while (!sdbs__list_is_empty(&self->entries))
        complete_first(self);
    self->lane->batches--;
    sdbs__router_dispose(&self->router);
    sdbs__request_dispose(&self->request);
    free(self);
}

/* Takes a lease and hands back the writes that it routes elsewhere. False if there is no more to do
 * now. */
static bool check_routes(batch_task *self, sdbs__step *retry)
{
    if (!sdbs__task_failed(&self->task) && !sdbs__list_is_empty(&self->entries)) {
        if (!sdbs__router_lease(&self->router, &self->task, retry))
            return false;
        for (sdbs__link *link = self->entries.next; link != &self->entries;) {
            sdbs__entry *entry = sdbs__entry_at(link);
            sdbs__lane *lane = sdbs__lane_for(entry, self->router.lease.layout);

            link = link->next;
            if (lane != self->lane) {
                sdbs__list_remove(&entry->link);
                sdbs__lane_add(lane, entry);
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
    /* Each write gets a deadline of its own, until one has shown that the domain does not answer.
     */
    if (task->error.status != SDBS_ERR_TIMEOUT)
        sdbs__task_renew(task, batch_of(task)->bulk->options.timeout_ms);
    complete_first(batch_of(task));
    sdbs__task_clear_error(task);
    send_singly(task);
}

static void send_singly(sdbs__task *task)
{
    batch_task *self = batch_of(task);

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
    batch_task *self = batch_of(task);

    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next)
        sdbs__write_record(&sdbs__entry_at(link)->write, &self->request, &self->router.lease);

    if (sdbs__router_should_retry(&self->router, task, &self->request)) {
        send_together(task);
    } else if (refused_for_its_contents(task->error.status)) {
        sdbs__task_clear_error(task);
        send_singly(task);
    } else {
        finish(self);
    }
}

/* False if the journal needs notes first, after which `retry` runs. */
static bool is_noted(batch_task *self, sdbs__step *retry)
{
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t count = 0;

    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next) {
        if (sdbs__journal_is_needed(&sdbs__entry_at(link)->write, self->router.lease.layout))
            writes[count++] = &sdbs__entry_at(link)->write;
    }
    if (count > 0)
        sdbs__journal_note(&self->task, &self->router, writes, count, retry);
    return count == 0;
}

static void send_together(sdbs__task *task)
{
    batch_task *self = batch_of(task);
    sdbs__router *router = &self->router;
    size_t count = 0;

    if (!check_routes(self, send_together) || !is_noted(self, send_together))
        return;

    const sdbs__write *first = &sdbs__entry_at(self->entries.next)->write;
    sdbs__shard_of(&router->shard, router->lease.layout, &first->id);
    sdbs__request_begin(&self->request,
                        first->kind == SDBS__DELETE ? SDBS__BATCH_DELETE_ATTRIBUTES
                                                    : SDBS__BATCH_PUT_ATTRIBUTES,
                        router->shard.place.domain);
    sdbs__buffer_reserve(&self->request.form.text, self->bytes);
    for (sdbs__link *link = self->entries.next; link != &self->entries; link = link->next) {
        const sdbs__write *write = &sdbs__entry_at(link)->write;

        sdbs__params_batch_item(&self->request.form, count++, write->id.text, write->id.length,
                                write->pairs);
    }
    sdbs__lease_fence(&router->lease, &self->request);
    sdbs__request_send_to(&self->request, router->shard.place.location, task, on_answer);
}

static void wait_for_thaw(sdbs__task *task)
{
    batch_task *self = batch_of(task);

    if (check_routes(self, wait_for_thaw))
        sdbs__hold(task, self->bulk->table, wait_for_thaw);
}

static sdbs__step *first_step(const sdbs_bulk *bulk, const sdbs__lane *lane)
{
    if (lane == &bulk->frozen)
        return wait_for_thaw;
    return lane == &bulk->solo ? send_singly : send_together;
}

void sdbs__batch_start(sdbs_bulk *bulk, sdbs__lane *lane)
{
    batch_task *self = calloc(1, sizeof(*self));

    if (!self) {
        sdbs_error error;

        (void)SDBS__NO_MEMORY(&error);
        sdbs__order_complete(sdbs__lane_take(lane), &error);
        return;
    }
    self->bulk = bulk;
    self->lane = lane;
    sdbs__list_init(&self->entries);
    for (size_t count = 0; count < SDBS_MAX_BATCH_ITEMS && lane->count > 0; count++) {
        size_t bytes = self->bytes + sdbs__entry_at(lane->entries.next)->bytes;

        if (count > 0 && bytes > SDBS__ITEM_BYTES_PER_BATCH)
            break;
        self->bytes = bytes;
        sdbs__list_append(&self->entries, &sdbs__lane_take(lane)->link);
    }

    lane->batches++;
    sdbs__router_init(&self->router, bulk->table);
    sdbs__task_init(&self->task, bulk->loop, bulk->options.timeout_ms);
    sdbs__task_continue(&self->task, first_step(bulk, lane));
}
