/* Selects on one domain that follow their tokens to the end. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "domain/build.h"
#include "domain/cursor.h"
#include "domain/prepare.h"
#include "net/blocking.h"

typedef struct query_cursor {
    sdbs_cursor cursor;
    char *expression;
} query_cursor;

static sdbs_status fetch(sdbs_cursor *cursor, sdbs__task *task)
{
    const query_cursor *self = SDBS__OWNER(cursor, query_cursor, cursor);
    const char *token = sdbs__cursor_token(cursor);

    if (cursor->page && !token)
        return SDBS_DONE;
    sdbs__build_select(&cursor->request, self->expression, token,
                       cursor->consistency == SDBS_READ_CONSISTENT);
    sdbs__request_send(&cursor->request, task, SDBS__AWAITED);
    return sdbs__await(task);
}

static void dispose(sdbs_cursor *cursor)
{
    free(SDBS__OWNER(cursor, query_cursor, cursor)->expression);
}

static sdbs_status open_query(sdbs_cursor **out, sdbs_client *client, const char *expression,
                              const sdbs_call_options *options, sdbs_error *error)
{
    static const sdbs__cursor_kind kind = {fetch, dispose};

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

static sdbs_status add_partial_count(uint64_t *total, const sdbs_page *page, sdbs_error *error)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);
        uint64_t part = 0;

        if (strcmp(sdbs_item_name(item), "Domain") != 0 ||
            !sdbs__parse_u64(&part, sdbs_item_value(item, "Count"), SDBS_NUL_TERMINATED))
            return SDBS__FAIL(
                error, SDBS_ERR_INVALID,
                "the answer is not a count; start the expression with select count(*)");
        *total += part;
    }
    return SDBS_OK;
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
    while (status == SDBS_OK && (status = sdbs__cursor_turn_page(cursor, &task)) == SDBS_OK)
        status = add_partial_count(&total, cursor->page, &task.error);
    if (status == SDBS_DONE) {
        *out = total;
        status = SDBS_OK;
    }
    sdbs_cursor_close(cursor);
    return sdbs__blocking_end(&task, status, err);
}
