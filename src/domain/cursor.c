#include "domain/cursor.h"

#include <stdlib.h>

#include "client/client.h"
#include "domain/call_options.h"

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

sdbs_status sdbs__cursor_fetch(sdbs_cursor *cursor, sdbs__task *task)
{
    sdbs__time started_at = sdbs__now();
    sdbs_cost cost = {0};

    task->cost = &cost;

    sdbs_status status = cursor->kind->fetch(cursor, task);
    task->cost = NULL;
    sdbs__tally_add(cursor->tally, status, &cost, started_at);
    return status;
}

/* One deadline covers the whole run of empty pages, which might never end. */
static sdbs_status fetch_and_step(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error **err)
{
    sdbs__task task;
    sdbs_status status = sdbs__blocking_begin(&task, cursor->client, cursor->timeout_ms);

    while (status == SDBS_OK && !*item && (status = sdbs__cursor_fetch(cursor, &task)) == SDBS_OK)
        status = cursor->kind->step(item, cursor, &task.error);
    return sdbs__blocking_end(&task, status, err);
}

sdbs_status sdbs_cursor_next(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error **err)
{
    sdbs_error error;

    if (item)
        *item = NULL;
    if (!item || !cursor)
        return sdbs__report_null_argument(err);

    sdbs_status status = cursor->kind->step(item, cursor, &error);
    return status == SDBS_OK && !*item ? fetch_and_step(item, cursor, err)
                                       : sdbs__report(status, &error, err);
}

sdbs_status sdbs_cursor_save(char **out, sdbs_cursor *cursor, sdbs_error **err)
{
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !cursor)
        return sdbs__report_null_argument(err);
    if (!cursor->kind->save)
        return sdbs__report_new(err, SDBS_ERR_INVALID,
                                "a cursor on a plain domain cannot be saved; use the tokens "
                                "of sdbs_domain_select()");
    *out = cursor->kind->save(cursor);
    return *out ? SDBS_OK : sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
}

void sdbs_cursor_close(sdbs_cursor *cursor)
{
    if (!cursor)
        return;
    cursor->kind->dispose(cursor);
    sdbs_client_close(cursor->client);
    free(cursor);
}
