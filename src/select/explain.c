/* A selection whose streams are chosen and whose first requests are written, but never sent. */
#include <stdlib.h>

#include "domain/call_options.h"
#include "select/selection.h"

typedef struct explained_select {
    sdbs_explained_select shown;
    sdbs_place place;
    sdbs__buffer expression;
} explained_select;

typedef struct whole_explanation {
    sdbs_explanation shown;
    char *index;
    const sdbs_explained_select **pointers;
    explained_select selects[];
} whole_explanation;

static sdbs_order order_of(const sdbs__selection *selection)
{
    const sdbs__query *query = &selection->plan.query;

    if (sdbs__selection_counts(selection) || selection->plan.tallies)
        return SDBS_ORDER_NONE;
    if (query->sort_key.bytes)
        return SDBS_ORDER_KEY;
    return query->sorted || selection->plan.by_name ? SDBS_ORDER_ID : SDBS_ORDER_NONE;
}

/* The streams of one domain are neighbours. False for lack of memory. */
static bool add_selects(whole_explanation *self, const sdbs__selection *selection)
{
    for (size_t i = 0; i < selection->stream_count; i++) {
        const sdbs__stream *stream = &selection->streams[i];
        explained_select *select = &self->selects[self->shown.select_count++];

        select->place = stream->shard.place;
        sdbs__selection_print_request(&select->expression, selection, stream);
        if (select->expression.failed)
            return false;
        select->shown = (sdbs_explained_select){select->place.domain, select->place.location,
                                                select->expression.data, select->expression.length};
        self->pointers[i] = &select->shown;
        self->shown.asked_count += i == 0 || stream->shard.index != stream[-1].shard.index;
    }
    return true;
}

static sdbs_status describe(sdbs_explanation **out, const sdbs__selection *selection,
                            sdbs_error *error)
{
    const char *index = selection->holders.attribute;
    whole_explanation *self =
        calloc(1, sizeof(*self) + selection->stream_count * sizeof(explained_select));

    if (!self)
        return SDBS__NO_MEMORY(error);
    self->index = index ? strdup(index) : NULL;
    self->pointers = calloc(selection->stream_count + 1, sizeof(sdbs_explained_select *));
    self->shown = (sdbs_explanation){
        .access = sdbs__selection_access(selection),
        .order = order_of(selection),
        .index = self->index,
        .lookup_count = sdbs__holders_count(&selection->holders),
        .part_count = sdbs__division_part_count(&selection->plan.division),
        .domain_count = sdbs__shard_count(selection->layout),
        .selects = self->pointers,
        .survives_migration =
            sdbs__plan_goes_by_position(&selection->plan) || sdbs__selection_counts(selection),
    };
    if ((index && !self->index) || !self->pointers || !add_selects(self, selection)) {
        sdbs_explanation_free(&self->shown);
        return SDBS__NO_MEMORY(error);
    }
    *out = &self->shown;
    return SDBS_OK;
}

static sdbs_status explain(sdbs_explanation **out, sdbs__selection *selection, sdbs__task *task)
{
    /* A query would notice a new tag or index as it ran, so the layout must be fresh. */
    selection->router.not_before = selection->router.started_at;
    while (!sdbs__router_lease(&selection->router, task, SDBS__AWAITED)) {
        if (sdbs__await(task) < 0)
            return task->error.status;
    }
    if (sdbs__selection_choose_index(selection, &task->error) < 0 ||
        sdbs__selection_follow_layout(selection, &task->error) < 0)
        return task->error.status;
    return describe(out, selection, &task->error);
}

sdbs_status sdbs_table_explain(sdbs_explanation **out, sdbs_table *table, const sdbs_query *query,
                               const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__selection selection = {0};
    sdbs__task task;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    if (status == SDBS_OK) {
        status = sdbs__selection_init(&selection, table, query, SDBS_READ_CONSISTENT, &task.error);
        if (status == SDBS_OK)
            status = explain(out, &selection, &task);
        sdbs__selection_dispose(&selection);
    }
    return sdbs__blocking_end(&task, status, err);
}

void sdbs_explanation_free(sdbs_explanation *explanation)
{
    if (!explanation)
        return;

    whole_explanation *self = SDBS__OWNER(explanation, whole_explanation, shown);
    for (size_t i = 0; i < explanation->select_count; i++)
        sdbs__buffer_dispose(&self->selects[i].expression);
    free((void *)self->pointers);
    free(self->index);
    free(self);
}
