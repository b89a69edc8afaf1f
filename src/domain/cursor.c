#include "domain/cursor.h"

#include <stdlib.h>

#include "domain/options.h"
#include "net/blocking.h"
#include "net/client.h"

void *sdbs__cursor_new(size_t size, const sdbs__cursor_kind *kind, sdbs_client *client,
                       const sdbs_call_options *options, sdbs_error *error)
{
    sdbs_call_options loaded;

    if (sdbs__call_options_load(&loaded, options, SDBS__HONOURS_NONE, error) < 0)
        return NULL;

    sdbs_cursor *cursor = calloc(1, size);
    if (!cursor) {
        (void)SDBS__NO_MEMORY(error);
        return NULL;
    }
    cursor->kind = kind;
    cursor->client = sdbs__client_retain(client);
    cursor->timeout_ms = loaded.timeout_ms;
    cursor->consistency = loaded.consistency;
    return cursor;
}

const char *sdbs__cursor_token(const sdbs_cursor *cursor)
{
    return cursor->page ? sdbs_page_next_token(cursor->page) : NULL;
}

sdbs_status sdbs__cursor_turn_page(sdbs_cursor *cursor, sdbs__task *task)
{
    sdbs_status status = cursor->kind->fetch(cursor, task);

    if (status == SDBS_OK) {
        sdbs_page_free(cursor->page);
        cursor->page = cursor->request.reply.page;
        cursor->request.reply.page = NULL;
        cursor->position = 0;
    }
    return status;
}

static bool has_item(const sdbs_cursor *cursor)
{
    return cursor->page && cursor->position < sdbs_page_count(cursor->page);
}

/* One deadline covers the whole run of empty pages, which might never end. */
static sdbs_status fetch_items(sdbs_cursor *cursor, sdbs_error **err)
{
    sdbs__task task;
    sdbs_status status = sdbs__blocking_begin(&task, cursor->client, cursor->timeout_ms);

    while (status == SDBS_OK && !has_item(cursor))
        status = sdbs__cursor_turn_page(cursor, &task);
    cursor->done = status == SDBS_DONE;
    return sdbs__blocking_end(&task, status, err);
}

sdbs_status sdbs_cursor_next(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error **err)
{
    if (item)
        *item = NULL;
    if (!item || !cursor)
        return sdbs__report_null_argument(err);
    if (cursor->done)
        return SDBS_DONE;

    sdbs_status status = has_item(cursor) ? SDBS_OK : fetch_items(cursor, err);
    if (status == SDBS_OK)
        *item = sdbs_page_item(cursor->page, cursor->position++);
    return status;
}

void sdbs_cursor_close(sdbs_cursor *cursor)
{
    if (!cursor)
        return;
    cursor->kind->dispose(cursor);
    sdbs_page_free(cursor->page);
    sdbs__request_dispose(&cursor->request);
    sdbs_client_close(cursor->client);
    free(cursor);
}
