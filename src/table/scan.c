/* A cursor over a whole table, one domain after another. */
#include "domain/build.h"
#include "domain/cursor.h"
#include "net/blocking.h"
#include "table/router.h"

typedef struct scan_cursor {
    sdbs_cursor cursor;
    sdbs__router router;
    size_t shard; /* that the current page came from */
} scan_cursor;

static sdbs_status renew_lease(sdbs__router *router, sdbs__task *task)
{
    return sdbs__lease_await(&router->lease, task, router->table, router->not_before);
}

static sdbs_status fetch(sdbs_cursor *cursor, sdbs__task *task)
{
    scan_cursor *self = SDBS__OWNER(cursor, scan_cursor, cursor);
    sdbs__router *router = &self->router;
    const char *token = sdbs__cursor_token(cursor);
    size_t shard = cursor->page && !token ? self->shard + 1 : self->shard;

    do {
        if (renew_lease(router, task) < 0)
            return task->error.status;
        if (shard == sdbs__shard_count(router->lease.layout))
            return SDBS_DONE;
        sdbs__shard_at(&router->shard, router->lease.layout, shard);
        sdbs__build_scan(&cursor->request, "*", router->shard.place.domain, SDBS__LARGEST_PAGE,
                         token, cursor->consistency != SDBS_READ_EVENTUAL);
        sdbs__request_send(&cursor->request, task, SDBS__AWAITED);
    } while (sdbs__await(task) < 0 && sdbs__router_should_retry(router, task, &cursor->request));

    /* A page that outlived its lease might come from a new table of the same name. */
    if (sdbs__task_failed(task) || renew_lease(router, task) < 0)
        return task->error.status;
    self->shard = shard;
    return SDBS_OK;
}

static void dispose(sdbs_cursor *cursor)
{
    sdbs__router *router = &SDBS__OWNER(cursor, scan_cursor, cursor)->router;

    sdbs__router_dispose(router);
    sdbs_table_close(router->table);
}

sdbs_status sdbs_table_scan(sdbs_cursor **out, sdbs_table *table, const sdbs_call_options *options,
                            sdbs_error **err)
{
    static const sdbs__cursor_kind kind = {fetch, dispose};
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    scan_cursor *self = sdbs__cursor_new(sizeof(*self), &kind, table->client, options, &error);
    if (!self)
        return sdbs__report(error.status, &error, err);
    sdbs__router_init(&self->router, sdbs__table_retain(table));
    /* An older lease could lack a tag that others have already written to. */
    self->router.not_before = self->router.started_at;
    *out = &self->cursor;
    return SDBS_OK;
}
