#include "admin/admin.h"

#include <string.h>

#include "base/text.h"
#include "table/vacancy.h"

sdbs_status sdbs__admin_begin(sdbs__admin *admin, sdbs_client *client, const char *table,
                              uint32_t timeout_ms)
{
    *admin = (sdbs__admin){.table = table};

    sdbs_status status = sdbs__table_name_check(table, &admin->task.error);
    return status < 0 ? status : sdbs__blocking_begin(&admin->task, client, timeout_ms);
}

sdbs_status sdbs__admin_read(sdbs__admin *admin)
{
    sdbs__lease_release(&admin->seen);
    sdbs__catalog_read_layout(&admin->call, &admin->task, admin->table, SDBS__AWAITED);
    sdbs__await(&admin->task);
    admin->seen.read_at = admin->call.request.sent_at;
    return sdbs__catalog_take_layout(&admin->seen.layout, &admin->call, &admin->task, admin->table);
}

sdbs_status sdbs__admin_set_state(sdbs__admin *admin, sdbs__table_state state)
{
    sdbs__layout *next = NULL;
    sdbs_status status = sdbs__layout_successor(&next, admin->seen.layout, &admin->task.error);

    if (status < 0)
        return status;
    next->state = state;
    sdbs__catalog_write_layout(&admin->call, &admin->task, next, admin->seen.layout, SDBS__AWAITED);
    if ((status = sdbs__await(&admin->task)) == SDBS_OK) {
        sdbs__lease_release(&admin->seen);
        admin->seen = (sdbs__lease){sdbs__layout_retain(next), admin->call.request.sent_at};
    }
    sdbs__layout_release(next);
    return status;
}

sdbs_status sdbs__admin_make_catalog(sdbs__admin *admin)
{
    sdbs__task *task = &admin->task;
    sdbs_place catalog = {0};
    sdbs__tag tag = 0;
    uint64_t split_id = 0;

    memcpy(catalog.domain, task->loop->client->catalog, sizeof(catalog.domain));
    if (sdbs__tag_of_domain(&tag, admin->table, catalog.domain) ||
        sdbs__branch_of_domain(&tag, &split_id, admin->table, catalog.domain))
        return SDBS__FAIL(&task->error, SDBS_ERR_INVALID,
                          "table %s would come to use the catalog, %s, as one of its domains; "
                          "choose another name",
                          admin->table, catalog.domain);
    sdbs__vacancy_check(task, &catalog, SDBS__CREATE_ABSENT, SDBS__AWAITED);
    return sdbs__admin_await(admin, SDBS_ERR_EXISTS);
}

sdbs_status sdbs__admin_await(sdbs__admin *admin, sdbs_status tolerated)
{
    if (sdbs__await(&admin->task) == tolerated)
        sdbs__task_clear_error(&admin->task);
    return admin->task.error.status;
}

sdbs_status sdbs__admin_end(sdbs__admin *admin, sdbs_status status, sdbs_error **err)
{
    sdbs__lease_release(&admin->seen);
    sdbs__request_dispose(&admin->call.request);
    return sdbs__blocking_end(&admin->task, status, err);
}
