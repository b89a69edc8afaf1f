#include "table/router.h"

#include "domain/call_options.h"
#include "route/id.h"

#define LAYOUT_IS_NEW_FOR SDBS__MS(60000)
#define FIRST_ABSENCE_PAUSE SDBS__MS(100)

enum {
    MAX_ABSENCES = 4
};

void sdbs__router_init(sdbs__router *router, sdbs_table *table)
{
    *router = (sdbs__router){.table = table, .started_at = sdbs__now()};
}

bool sdbs__router_lease(sdbs__router *router, sdbs__task *task, sdbs__step *retry)
{
    if (router->resume_at) {
        sdbs__task_sleep(task, router->resume_at, retry);
        router->resume_at = 0;
        return false;
    }
    return sdbs__lease_take(&router->lease, task, router->table, router->not_before, retry);
}

bool sdbs__router_locate(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                         sdbs__step *retry)
{
    const sdbs__shard *shard = sdbs__shard_of(router->lease.layout, id);

    if (shard) {
        router->shard = *shard;
        return true;
    }

    /* Another client may have just added the tag, which only a read after our start rules out. */
    if (router->lease.read_at >= router->started_at)
        sdbs__layout_no_such_tag(router->lease.layout, sdbs__id_tag(id), &task->error);
    router->not_before = router->started_at;
    sdbs__task_continue(task, retry);
    return false;
}

bool sdbs__router_find(sdbs__router *router, sdbs__task *task, const sdbs_id *id, sdbs__step *retry)
{
    return sdbs__router_lease(router, task, retry) && sdbs__router_locate(router, task, id, retry);
}

bool sdbs__router_is_later_than(sdbs__router *router, sdbs__task *task, sdbs__time time,
                                sdbs__step *retry)
{
    if (router->lease.read_at > time)
        return true;
    router->not_before = time + 1;
    sdbs__task_continue(task, retry);
    return false;
}

/* Only a layout that is new to the handle can name a domain that has yet to appear (Q4). */
static bool awaits_domain(sdbs__router *router, const sdbs__task *task)
{
    sdbs__time resume_at = sdbs__now() + (FIRST_ABSENCE_PAUSE << router->absences);

    sdbs__table_lock(router->table);
    bool is_new = resume_at < router->table->version_known_at + LAYOUT_IS_NEW_FOR;
    sdbs__unlock();

    if (!is_new || router->absences == MAX_ABSENCES || resume_at >= sdbs__task_deadline(task))
        return false;
    router->absences++;
    router->resume_at = resume_at;
    return true;
}

bool sdbs__router_must_reroute(sdbs__router *router, sdbs__task *task)
{
    const sdbs__layout *layout = router->lease.layout;

    if (sdbs__task_catch(task, SDBS__LEASE_EXPIRED) || sdbs__task_catch(task, SDBS__DOMAIN_DOWN))
        return true;
    if (task->error.status != SDBS_ERR_NO_SUCH_DOMAIN)
        return false;
    if (router->missing_version != layout->version) {
        router->missing_version = layout->version;
        router->not_before = sdbs__now();
    } else if (!awaits_domain(router, task)) {
        sdbs__error_reword(&task->error, SDBS_ERR_NO_SUCH_DOMAIN,
                           "a domain of table %s has been deleted, and its items with it, so "
                           "create it again, with "
                           "\"sdbshard domain create DOMAIN --force\": %s",
                           layout->table, task->error.message);
        return false;
    }
    sdbs__task_clear_error(task);
    return true;
}

void sdbs__router_dispose(sdbs__router *router)
{
    sdbs__lease_release(&router->lease);
}

sdbs_status sdbs_table_locate(sdbs_place *out, sdbs_table *table, const char *id,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__router router;
    sdbs__task task;
    sdbs_id parsed;

    if (!out || !table)
        return sdbs__report_null_argument(err);
    *out = (sdbs_place){0};
    sdbs__router_init(&router, table);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    if (status == SDBS_OK)
        status = sdbs__id_parse(&parsed, table->opened->kind, id, SDBS_NUL_TERMINATED, &task.error);
    while (status == SDBS_OK && !sdbs__router_find(&router, &task, &parsed, SDBS__AWAITED))
        status = sdbs__await(&task);
    if (status == SDBS_OK)
        *out = router.shard.place;
    sdbs__router_dispose(&router);
    return sdbs__blocking_end(&task, status, err);
}
