#include "admin/record.h"

#include "admin/blueprint.h"

sdbs_status sdbs__record_check_absent(sdbs__admin *admin, const sdbs__layout *layout,
                                      const char *advice)
{
    sdbs_status status = sdbs__admin_read(admin);

    if (status == SDBS_ERR_NO_SUCH_TABLE) {
        sdbs__task_clear_error(&admin->task);
        return SDBS_OK;
    }
    if (status < 0)
        return status;
    if (sdbs__layout_same_table(admin->seen.layout, layout))
        return SDBS_DONE;
    return SDBS__FAIL(&admin->task.error, SDBS_ERR_EXISTS, "table %s already exists%s",
                      admin->table, advice);
}

/* The counter comes first, so that the table is whole the moment that it exists. */
sdbs_status sdbs__record_table(sdbs__admin *admin, sdbs__layout *layout, uint64_t next_number,
                               const char *advice)
{
    sdbs__task *task = &admin->task;
    sdbs_status status = sdbs__blueprint_identify(layout, &task->error);

    if (status == SDBS_OK && !layout->own_ids) {
        sdbs__catalog_write_counter(&admin->call, task, layout, next_number, 0, SDBS__AWAITED);
        status = sdbs__admin_await(admin, SDBS_ERR_CONDITION);
    }
    while (status == SDBS_OK) {
        sdbs__catalog_write_layout(&admin->call, task, layout, NULL, SDBS__AWAITED);
        if ((status = sdbs__await(task)) != SDBS_ERR_CONDITION && !admin->call.request.postponed)
            break;
        status = sdbs__record_check_absent(admin, layout, advice);
    }
    return SDBS__MIN(status, SDBS_OK);
}
