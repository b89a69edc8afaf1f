#include "select/page_op.h"

#include <stdlib.h>

#include "base/item.h"
#include "domain/build.h"
#include "domain/options.h"
#include "query/inspect.h"
#include "select/selection.h"
#include "table/item_op.h"

enum {
    DEFAULT_PAGE_SIZE = 100
};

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

static void on_collected(sdbs__task *task)
{
    page_op *self = SDBS__OWNER(task, page_op, operation.task);
    sdbs_result result = {0};

    if (!sdbs__task_failed(task) && !sdbs__selection_is_over(&self->selection) &&
        !(self->page->next_token = sdbs__selection_save(&self->selection)))
        (void)SDBS__NO_MEMORY(&task->error);
    if (!sdbs__task_failed(task)) {
        result.page = self->page;
        self->page = NULL;
    }
    sdbs__operation_complete(&self->operation, &result);
    free_op(self);
}

static void start(sdbs__task *task)
{
    page_op *self = SDBS__OWNER(task, page_op, operation.task);

    sdbs__selection_collect(&self->selection, self->page, self->selection.page_size, task,
                            on_collected);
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
        self->selection.page_size = DEFAULT_PAGE_SIZE;
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion, start);
    return SDBS_OK;
}

sdbs_status sdbs_table_select(sdbs_page **out, sdbs_table *table, const sdbs_query *query,
                              const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_TABLE_SELECT, .table = table, .query = query, .options = options};

    return sdbs__submit_and_wait(&(sdbs__outputs){.page = out}, table ? table->client : NULL,
                                 sdbs__select_submit, &op, err);
}

sdbs_status sdbs_table_count(uint64_t *out, sdbs_table *table, const sdbs_query *query,
                             const sdbs_call_options *options, sdbs_error **err)
{
    sdbs_page *page = NULL;
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (sdbs__check_is_count(query, &error) < 0)
        return sdbs__report(error.status, &error, err);

    sdbs_status status = sdbs_table_select(&page, table, query, options, err);
    if (status == SDBS_OK)
        status = sdbs__report(sdbs__add_partial_count(out, page, &error), &error, err);
    sdbs_page_free(page);
    return status;
}
