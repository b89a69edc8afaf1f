/* One round of a selection: a page from each domain that is running low, all at once. */
#include "base/item.h"
#include "domain/actions.h"
#include "engine/parallel.h"
#include "route/migration_rules.h"
#include "select/keyset.h"
#include "select/selection.h"

enum {
    WIDTH = 256,
    WIDTH_FOR_LARGE_ITEMS = 32 /* each is in memory twice as it arrives */
};

typedef struct round_task {
    sdbs__task task;
    sdbs__selection *selection;
    sdbs__rations rations;
    sdbs__buffer expression;
    sdbs__time answered_at;
} round_task;

static const sdbs__plan *plan_for(const sdbs__selection *selection, const sdbs__stream *stream)
{
    return stream->lists_names ? &selection->listing : &selection->plan;
}

static sdbs__read_rules rules_for(const sdbs__selection *selection, const sdbs__stream *stream)
{
    return sdbs__rules_for_select(selection->router.lease.layout, &stream->shard,
                                  sdbs__selection_counts(selection));
}

void sdbs__selection_print_request(sdbs__buffer *out, const sdbs__selection *self,
                                   const sdbs__stream *stream)
{
    const sdbs__plan *plan = plan_for(self, stream);
    sdbs__page_request request =
        sdbs__stream_request(stream, plan, sdbs__selection_limit(self, stream));

    sdbs__plan_print(out, plan, stream->shard.place.domain, &request);
}

static void ask(sdbs__worker *worker, sdbs__step *next)
{
    round_task *self = worker->data;
    const sdbs__selection *selection = self->selection;
    sdbs__stream *stream = selection->asked[worker->index];
    const sdbs_place *place = &stream->shard.place;
    bool can_ask_for_less = sdbs__selection_can_ask_for_less(selection, stream);

    sdbs__buffer_clear(&self->expression);
    sdbs__selection_print_request(&self->expression, selection, stream);
    if (self->expression.failed)
        sdbs__task_out_of_memory(&worker->task, next);
    else
        sdbs__select_capped(&stream->unconfirmed, &worker->task, place, self->expression.data,
                            self->expression.length, stream->token,
                            selection->consistent ||
                                rules_for(selection, stream).must_be_consistent,
                            can_ask_for_less ? &self->rations.cap : NULL, next);
}

static void on_answer(sdbs__worker *worker)
{
    const sdbs__selection *selection = ((round_task *)worker->data)->selection;
    sdbs__stream *stream = selection->asked[worker->index];

    if (!sdbs__task_failed(&worker->task) && !stream->unconfirmed)
        sdbs__selection_expect_large_items(selection, stream);
}

static void finish(round_task *self)
{
    const sdbs__selection *selection = self->selection;

    for (size_t i = 0; i < selection->stream_count; i++) {
        sdbs_page_free(selection->streams[i].unconfirmed);
        selection->streams[i].unconfirmed = NULL;
    }
    sdbs__buffer_dispose(&self->expression);
    sdbs__task_exit(&self->task);
}

static sdbs_status accept_pages(sdbs__selection *selection, sdbs_error *error)
{
    for (size_t i = 0; i < selection->stream_count; i++) {
        sdbs__stream *stream = &selection->streams[i];
        uint64_t part = 0;

        if (!stream->unconfirmed)
            continue;
        if (sdbs__selection_counts(selection) && !stream->lists_names &&
            sdbs__add_partial_count(&part, stream->unconfirmed, error) < 0)
            return error->status;
        if (selection->plan.by_key &&
            sdbs__keyset_check(stream, &selection->plan, stream->unconfirmed, error) < 0)
            return error->status;
        if (!sdbs__stream_accept(stream, plan_for(selection, stream), selection->layout))
            return SDBS__NO_MEMORY(error);
        if (!sdbs__selection_counts(selection) || sdbs__selection_merges_names(selection))
            continue;
        selection->count += stream->lists_names ? sdbs__stream_held(stream) : part;
        while (sdbs__stream_head(stream))
            stream->position++;
    }
    return SDBS_OK;
}

static bool needs_later_lease(const sdbs__selection *selection)
{
    for (size_t i = 0; i < selection->stream_count; i++) {
        const sdbs__stream *stream = &selection->streams[i];

        if (stream->unconfirmed && rules_for(selection, stream).needs_later_lease)
            return true;
    }
    return false;
}

/* The replies count only if a good lease still shows the layout that they were asked under (C3). */
static void confirm(sdbs__task *task)
{
    round_task *self = SDBS__STEP(task, round_task);
    sdbs__selection *selection = self->selection;

    if (!sdbs__task_failed(task) && !sdbs__router_lease(&selection->router, task, confirm))
        return;
    if (!sdbs__task_failed(task)) {
        if (needs_later_lease(selection) &&
            !sdbs__router_is_later_than(&selection->router, task, self->answered_at, confirm))
            return;
        selection->confirmed = true;
        if (sdbs__selection_follow_layout(selection, &task->error) == SDBS_OK)
            accept_pages(selection, &task->error);
    }
    finish(self);
}

static void on_replies(sdbs__task *task)
{
    round_task *self = SDBS__STEP(task, round_task);
    sdbs__router *router = &self->selection->router;

    self->answered_at = sdbs__now();
    if (self->selection->may_lack_tags)
        router->not_before = SDBS__MAX(router->not_before, router->started_at);
    if (sdbs__task_failed(task)) {
        sdbs__router_must_reroute(router, task);
        finish(self);
    } else {
        confirm(task);
    }
}

/* Whether the index that serves, if any, has named its items. */
static bool know_holders(sdbs__selection *selection, sdbs__task *task, sdbs__step *retry)
{
    sdbs__holders *holders = &selection->holders;

    if (holders->are_known)
        return true;
    if (sdbs__selection_choose_index(selection, &task->error) < 0) {
        sdbs__task_continue(task, retry);
        return false;
    }
    holders->are_known = !holders->attribute;
    if (holders->are_known)
        return true;
    sdbs__holders_look_up(holders, selection->router.table, selection->consistent, task, retry);
    return false;
}

static void start(sdbs__task *task)
{
    static const sdbs__work wide = {ask, on_answer, WIDTH};
    static const sdbs__work narrow = {ask, on_answer, WIDTH_FOR_LARGE_ITEMS};
    round_task *self = SDBS__STEP(task, round_task);
    sdbs__selection *selection = self->selection;

    if (!sdbs__task_failed(task) && !(sdbs__router_lease(&selection->router, task, start) &&
                                      know_holders(selection, task, start)))
        return;
    if (sdbs__task_failed(task) || sdbs__selection_follow_layout(selection, &task->error) < 0) {
        finish(self);
        return;
    }
    if (selection->may_lack_tags)
        sdbs__lease_start_refresh(task, selection->router.table);
    self->rations = sdbs__selection_ration(selection);
    sdbs__parallel(task, self->rations.count, self->rations.has_large_items ? &narrow : &wide, self,
                   on_replies);
}

void sdbs__selection_fetch(sdbs__selection *self, sdbs__task *parent, sdbs__step *next)
{
    round_task *round = sdbs__task_spawn(parent, sizeof(*round), next);

    if (!round)
        return;
    round->selection = self;
    if (sdbs__task_must_stop(&round->task))
        sdbs__task_exit(&round->task);
    else
        start(&round->task);
}
