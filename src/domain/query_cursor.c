/* Selects on one domain that follow their tokens to the end. */
#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "client/client.h"
#include "domain/actions.h"
#include "domain/cursor.h"
#include "domain/domain_op.h"
#include "query/from.h"

typedef struct query_cursor {
    sdbs_cursor cursor;
    char *expression;
    sdbs_page *page; /* NULL before the first */
    size_t position;
} query_cursor;

static query_cursor *query_of(sdbs_cursor *cursor)
{
    return SDBS__OWNER(cursor, query_cursor, cursor);
}

static bool is_on_last_page(const query_cursor *self)
{
    return self->page && !sdbs_page_next_token(self->page);
}

static sdbs_status step(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error *error)
{
    query_cursor *self = query_of(cursor);

    (void)error;
    *item = self->page ? sdbs_page_item(self->page, self->position) : NULL;
    self->position += *item != NULL;
    return !*item && is_on_last_page(self) ? SDBS_DONE : SDBS_OK;
}

static sdbs_status fetch(sdbs_cursor *cursor, sdbs__task *task)
{
    query_cursor *self = query_of(cursor);

    sdbs__select(&self->page, task, &(sdbs_place){0}, self->expression, SDBS_NUL_TERMINATED,
                 self->page ? sdbs_page_next_token(self->page) : NULL,
                 cursor->consistency == SDBS_READ_CONSISTENT, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    self->position = 0;
    return SDBS_OK;
}

static void dispose(sdbs_cursor *cursor)
{
    query_cursor *self = query_of(cursor);

    free(self->expression);
    sdbs_page_free(self->page);
}

static sdbs_status open_query(sdbs_cursor **out, sdbs_client *client, const char *expression,
                              const sdbs_call_options *options, sdbs_error *error)
{
    static const sdbs__cursor_kind kind = {step, fetch, dispose};
    char domain[SDBS_MAX_DOMAIN_NAME + 1];

    if (!client)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__expression_check(expression, error) < 0)
        return error->status;

    query_cursor *self = sdbs__cursor_new(sizeof(*self), &kind, client, options, error);
    if (!self)
        return error->status;
    if (!(self->expression = strdup(expression))) {
        sdbs_cursor_close(&self->cursor);
        return SDBS__NO_MEMORY(error);
    }
    sdbs__skim_from(domain, expression);
    self->cursor.tally = sdbs__domain_tally(&client->stats, domain, SDBS__SELECT);
    *out = &self->cursor;
    return SDBS_OK;
}

sdbs_status sdbs_domain_query(sdbs_cursor **out, sdbs_client *client, const char *expression,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = NULL;
    return sdbs__report(open_query(out, client, expression, options, &error), &error, err);
}

sdbs_status sdbs_domain_count(uint64_t *out, sdbs_client *client, const char *expression,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs_cursor *cursor = NULL;
    uint64_t total = 0;
    sdbs__task task;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;

    sdbs_status status = open_query(&cursor, client, expression, options, &task.error);
    if (!cursor)
        return sdbs__report(status, &task.error, err);

    status = sdbs__blocking_begin(&task, client, cursor->timeout_ms);
    while (status == SDBS_OK && !is_on_last_page(query_of(cursor)) &&
           (status = sdbs__cursor_fetch(cursor, &task)) == SDBS_OK)
        status = sdbs__add_partial_count(&total, query_of(cursor)->page, &task.error);
    if (status == SDBS_OK)
        *out = total;
    sdbs_cursor_close(cursor);
    return sdbs__blocking_end(&task, status, err);
}
