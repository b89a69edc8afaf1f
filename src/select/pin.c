/*
 * In a plan that goes by tokens, a place among ties is saved as a page to read again and a digest
 * of what to pass over, which a write to those items spoils. Clients of a plain domain often delete
 * what they have just read. So each such domain is asked for a page that ends at the place, and its
 * token is saved instead.
 */
#include "domain/actions.h"
#include "engine/parallel.h"
#include "select/selection.h"

enum {
    WIDTH = 256
};

typedef struct pin_task {
    sdbs__task task;
    sdbs__selection *selection;
    sdbs__buffer expression;
} pin_task;

static void ask(sdbs__worker *worker, sdbs__step *next)
{
    pin_task *self = worker->data;
    sdbs__stream *stream = self->selection->asked[worker->index];
    const sdbs_place *place = &stream->shard.place;
    sdbs__plan names = {self->selection->plan.query};

    names.query.output = SDBS__OUTPUT_ITEM_NAME;
    sdbs__buffer_clear(&self->expression);
    sdbs__plan_print(&self->expression, &names, place->domain,
                     &(sdbs__page_request){.limit = stream->position});
    if (self->expression.failed)
        sdbs__task_out_of_memory(&worker->task, next);
    else
        sdbs__select_capped(&stream->unconfirmed, &worker->task, place, self->expression.data,
                            self->expression.length, stream->current.token,
                            self->selection->consistent, NULL, next);
}

static void on_answer(sdbs__worker *worker)
{
    sdbs__stream *stream = ((pin_task *)worker->data)->selection->asked[worker->index];

    if (stream->unconfirmed)
        sdbs__stream_pin(stream, stream->unconfirmed);
    /* A migration has just ended. The page is good, and the next will find its token stale. */
    if (worker->task.error.status == SDBS_ERR_NO_SUCH_DOMAIN)
        sdbs__task_clear_error(&worker->task);
}

static void on_replies(sdbs__task *task)
{
    sdbs__buffer_dispose(&SDBS__STEP(task, pin_task)->expression);
    sdbs__task_exit(task);
}

void sdbs__selection_pin(sdbs__selection *self, sdbs__task *parent, sdbs__step *next)
{
    static const sdbs__work work = {ask, on_answer, WIDTH};
    sdbs__span last = sdbs__key_start(sdbs__selection_last(self).key);
    pin_task *round = sdbs__task_spawn(parent, sizeof(*round), next);
    size_t count = 0;

    if (!round)
        return;
    round->selection = self;
    for (size_t i = 0; i < self->stream_count; i++) {
        if (sdbs__stream_is_among_ties(&self->streams[i], &self->plan, last))
            self->asked[count++] = &self->streams[i];
    }
    sdbs__parallel(&round->task, count, &work, round, on_replies);
}
