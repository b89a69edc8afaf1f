/*
 * Claims cannot be batched, so an index takes far fewer writes than its table. If all batches took
 * theirs at once, each one's first claims would run out before its last. So they take turns.
 */
#include "bulk/bulk.h"
#include "engine/parallel.h"
#include "table/claims.h"
#include "table/index_tables.h"

enum {
    BATCHES_PER_INDEX_DOMAIN = 2
};

typedef struct claiming_task {
    sdbs__task task;
    sdbs_bulk *bulk;
    const sdbs__router *router;
    sdbs__entry *entries[SDBS_MAX_BATCH_ITEMS];
    size_t count;
    bool is_renewal;
    bool was_answered;
} claiming_task;

static void restart_clock(sdbs__task *task, const sdbs_bulk *bulk)
{
    task->deadline += sdbs__now() + SDBS__MS(bulk->options.timeout_ms) - sdbs__task_deadline(task);
}

static bool has_room(const sdbs_bulk *bulk)
{
    return bulk->claiming < BATCHES_PER_INDEX_DOMAIN * sdbs__least_index_width(bulk->table);
}

static void pass_turn_on(sdbs_bulk *bulk)
{
    bulk->claiming--;
    while (has_room(bulk) && sdbs__task_resume_first(&bulk->claim_waiters))
        bulk->claiming++;
}

/* While the index answers, a batch's time in line and its first claims do not count against it. */
static void on_claimed(sdbs__task *task)
{
    claiming_task *self = SDBS__STEP(task, claiming_task);
    sdbs__link *waiters = &self->bulk->claim_waiters;

    if (self->was_answered && !self->is_renewal) {
        restart_clock(task->parent, self->bulk);
        for (sdbs__link *link = waiters->next; link != waiters; link = link->next)
            restart_clock(SDBS__OWNER(link, sdbs__task, queued), self->bulk);
    }
    pass_turn_on(self->bulk);
    sdbs__task_exit(task);
}

static void start_claims(sdbs__worker *worker, sdbs__step *next)
{
    claiming_task *self = worker->data;
    sdbs__write *write = &self->entries[worker->index]->write;

    sdbs__claim_for_writes(&worker->task, self->router, &write, 1, SDBS__FAIL_IF_CLAIMED, next);
}

/* A write that is a duplicate fails alone, and one that has to wait holds up no other. */
static void finish_claims(sdbs__worker *worker)
{
    claiming_task *self = worker->data;
    sdbs__entry *entry = self->entries[worker->index];
    sdbs__task *task = &worker->task;

    self->was_answered = self->was_answered || !sdbs__is_outage(task->error.status);
    entry->must_wait = sdbs__task_catch(task, SDBS__CLAIMED);
    sdbs__task_catch(task, SDBS__LEASE_EXPIRED); /* an index has been dropped */
    if (sdbs__task_failed(task)) {
        sdbs__list_remove(&entry->link);
        sdbs__order_complete(entry, &task->error);
        sdbs__task_clear_error(task);
    }
}

static void on_turn(sdbs__task *task)
{
    static const sdbs__work work = {start_claims, finish_claims};
    claiming_task *self = SDBS__STEP(task, claiming_task);

    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_reword(&task->error, SDBS_ERR_TIMEOUT,
                           "not sent, since an index of table %s has stopped answering: %s",
                           self->bulk->table->opened->table, task->error.message);
    if (sdbs__task_failed(task))
        sdbs__task_exit(task);
    else
        sdbs__parallel(task, self->count, &work, self, on_claimed);
}

bool sdbs__batch_take_claims(sdbs__task *task, const sdbs__router *router, sdbs__link *entries,
                             sdbs__step *retry)
{
    sdbs__entry *needy[SDBS_MAX_BATCH_ITEMS];
    size_t count = 0;

    for (sdbs__link *link = entries->next; link != entries; link = link->next) {
        sdbs__write *write = &sdbs__entry_at(link)->write;

        if (sdbs__needs_claims(&write, 1, router->lease.layout))
            needy[count++] = sdbs__entry_at(link);
    }
    if (count == 0)
        return true;

    claiming_task *self = sdbs__task_spawn(task, sizeof(*self), retry);
    if (!self)
        return false;
    self->bulk = needy[0]->bulk;
    self->router = router;
    for (; self->count < count; self->count++) {
        self->entries[self->count] = needy[self->count];
        self->is_renewal = self->is_renewal || needy[self->count]->write.claim_term > 0;
    }
    /* A renewal does not stand in line, where the batch's other claims would run out too. */
    if (self->is_renewal || has_room(self->bulk)) {
        self->bulk->claiming++;
        on_turn(&self->task);
    } else {
        sdbs__task_queue(&self->task, &self->bulk->claim_waiters, on_turn);
    }
    return false;
}
