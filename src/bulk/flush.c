/* Flushes that are operations on a loop, and which flush gets to report a failure. */
#include <stdlib.h>

#include "bulk/bulk.h"

/* It keeps no pointer to its writer, which may be freed before the callback. */
typedef struct flush_op {
    sdbs__operation operation;
    uint64_t end; /* the index of the first write that it does not wait for */
    size_t left;
    sdbs_error first_failure;
} flush_op;

static flush_op *flush_at(sdbs__link *link)
{
    return SDBS__OWNER(link, flush_op, operation.task.queued);
}

static void on_flushed(sdbs__task *task)
{
    flush_op *self = SDBS__STEP(task, flush_op);

    if (self->first_failure.status < 0)
        task->error = self->first_failure;
    sdbs__operation_complete(&self->operation, &(sdbs_result){0});
    free(self);
}

bool sdbs__flush_start(sdbs_bulk *bulk, sdbs__completion completion)
{
    flush_op *self = calloc(1, sizeof(*self));

    if (!self)
        return false;
    self->end = bulk->accepted;
    self->left = bulk->pending + (bulk->options.settle ? bulk->unsettled : 0);
    self->first_failure = bulk->first_failure;
    bulk->first_failure.status = SDBS_OK;

    sdbs__task *task = &self->operation.task;
    sdbs__operation_start(&self->operation, bulk->loop, 0, completion);
    task->deadline = SDBS__NEVER; /* each of its writes has one */
    if (self->left > 0)
        sdbs__task_queue(task, &bulk->flushes, on_flushed);
    else
        sdbs__task_continue(task, on_flushed);
    return true;
}

/* It belongs to the first flush after the write, which may be yet to come. */
static void note_failure(const sdbs__entry *entry, const sdbs_error *failure)
{
    sdbs_bulk *bulk = entry->bulk;
    sdbs__link *link = bulk->flushes.next;

    while (link != &bulk->flushes && entry->index >= flush_at(link)->end)
        link = link->next;

    sdbs_error *first =
        link == &bulk->flushes ? &bulk->first_failure : &flush_at(link)->first_failure;
    if (first->status == SDBS_OK)
        *first = *failure;
}

static void count_down(const sdbs__entry *entry)
{
    const sdbs__link *flushes = &entry->bulk->flushes;

    for (sdbs__link *link = flushes->next; link != flushes;) {
        flush_op *flush = flush_at(link);

        link = link->next;
        if (entry->index < flush->end && --flush->left == 0)
            sdbs__task_resume(&flush->operation.task, NULL);
    }
}

void sdbs__flushes_note_result(const sdbs__entry *entry, const sdbs_error *failure)
{
    if (failure)
        note_failure(entry, failure);
    if (!entry->bulk->options.settle)
        count_down(entry);
}

void sdbs__flushes_note_settled(const sdbs__entry *entry)
{
    if (!entry->bulk->options.settle)
        return;
    if (entry->write.uncertainty.may_have_applied && sdbs__bulk_is_closing(entry->bulk)) {
        sdbs_error cut_short;

        sdbs__error_set(&cut_short, SDBS_ERR_CANCELLED,
                        "cancelled: the bulk writer or its loop was closed while a lost attempt "
                        "could still apply");
        note_failure(entry, &cut_short);
    }
    count_down(entry);
}
