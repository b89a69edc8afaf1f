#include "select/page_op.h"

#include <stdlib.h>

#include "base/item.h"
#include "domain/actions.h"
#include "domain/call_options.h"
#include "select/selection.h"
#include "table/item_op.h"

typedef struct page_op {
    sdbs__operation operation;
    sdbs__selection selection;
    sdbs_page *page;
} page_op;

static void free_op(page_op *self)
{
    sdbs__selection_dispose(&self->selection);
    sdbs_page_free(self->page);
    free(self);
}

static uint64_t capacity_of(const sdbs__selection *selection)
{
    return selection->plan.as_domain ? selection->plan.page_size : selection->page_size;
}

/* A domain's full page always has one, or counting to skip every item would lead to the first. */
static bool needs_token(const sdbs__selection *selection)
{
    return !sdbs__selection_is_over(selection) ||
           (selection->plan.as_domain &&
            sdbs__selection_progress(selection) == capacity_of(selection));
}

static void finish(sdbs__task *task)
{
    page_op *self = SDBS__STEP(task, page_op);
    sdbs_result result = {0};

    if (!sdbs__task_failed(task) && needs_token(&self->selection) &&
        !(self->page->next_token = sdbs__selection_save(&self->selection)))
        (void)SDBS__NO_MEMORY(&task->error);
    if (!sdbs__task_failed(task)) {
        result.page = self->page;
        self->page = NULL;
    }
    sdbs__operation_complete(&self->operation, &result);
    free_op(self);
}

static void on_collected(sdbs__task *task)
{
    sdbs__selection *selection = &SDBS__STEP(task, page_op)->selection;

    if (!sdbs__task_failed(task) && selection->plan.as_domain &&
        !sdbs__plan_goes_by_position(&selection->plan))
        sdbs__selection_pin(selection, task, finish);
    else
        finish(task);
}

sdbs_status sdbs__select_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    sdbs_call_options options;

    if (sdbs__table_op_check(loop, op, error) < 0 ||
        sdbs__call_options_load(&options, op->options, SDBS__HONOURS_NONE, error) < 0)
        return error->status;

    page_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);

    sdbs_status status = (self->page = calloc(1, sizeof(*self->page)))
                             ? sdbs__selection_init(&self->selection, op->table, op->query,
                                                    options.consistency, error)
                             : SDBS__NO_MEMORY(error);
    if (status < 0) {
        free_op(self);
        return status;
    }
    if (self->selection.page_size == 0)
        self->selection.page_size = SDBS__QUERY_USUAL_PAGE;
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__selection_collect(&self->selection, self->page, capacity_of(&self->selection),
                            &self->operation.task, on_collected);
    return SDBS_OK;
}
