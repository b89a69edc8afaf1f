#include "table/router.h"

#include "route/id.h"

void sdbs__router_init(sdbs__router *router, sdbs_table *table)
{
    *router = (sdbs__router){.table = table, .started_at = sdbs__now()};
}

bool sdbs__router_lease(sdbs__router *router, sdbs__task *task, sdbs__step *retry)
{
    return sdbs__lease_take(&router->lease, task, router->table, router->not_before, retry);
}

bool sdbs__router_locate(sdbs__router *router, sdbs__task *task, const sdbs_id *id,
                         sdbs__step *retry)
{
    if (sdbs__shard_of(&router->shard, router->lease.layout, id))
        return true;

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

bool sdbs__router_outlasts(sdbs__router *router, sdbs__task *task, sdbs__time answered_at,
                           sdbs__step *retry)
{
    if (router->lease.read_at > answered_at)
        return true;
    router->not_before = answered_at + 1;
    sdbs__task_continue(task, retry);
    return false;
}

bool sdbs__router_doubt(sdbs__router *router, sdbs__task *task)
{
    const sdbs__layout *layout = router->lease.layout;

    if (task->error.status != SDBS_ERR_NO_SUCH_DOMAIN)
        return false;
    if (router->doubted_version == layout->version) {
        sdbs__error_reword(
            &task->error, SDBS_ERR_NO_SUCH_DOMAIN,
            "a domain of table %s has been deleted, and its items with it, so create it again: %s",
            layout->table, task->error.message);
        return false;
    }
    router->doubted_version = layout->version;
    router->not_before = sdbs__now();
    sdbs__task_clear_error(task);
    return true;
}

bool sdbs__router_should_retry(sdbs__router *router, sdbs__task *task, const sdbs__request *request)
{
    if (!request->postponed)
        return sdbs__router_doubt(router, task);
    router->not_before = router->lease.read_at + 1;
    sdbs__task_clear_error(task);
    return true;
}

void sdbs__router_dispose(sdbs__router *router)
{
    sdbs__lease_release(&router->lease);
}
