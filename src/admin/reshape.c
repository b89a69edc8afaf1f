/* Rotating and growing on request. */
#include "table/reshape.h"

#include "client/client.h"
#include "domain/options.h"
#include "sdbshard/admin.h"

static sdbs_status reshape(sdbs_table *table, sdbs__reshape_goal goal,
                           const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (!table)
        return sdbs__report_null_argument(err);

    if (table->opened->kind != SDBS_TABLE_TAGGED)
        return sdbs__report(SDBS__FAIL(&task.error, SDBS_ERR_INVALID,
                                       "table %s is hashed, so it has no active list to change",
                                       table->opened->table),
                            &task.error, err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    if (status == SDBS_OK) {
        sdbs__reshape(&task, table, goal, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    if (status < 0 && task.error.may_have_applied)
        sdbs__error_reword(&task.error, status,
                           "%s; the change may have been made, so check the table's status",
                           task.error.message);
    return sdbs__blocking_end(&task, status, err);
}

sdbs_status sdbs_table_rotate(sdbs_table *table, const char *tag, const sdbs_call_options *options,
                              sdbs_error **err)
{
    sdbs__reshape_goal goal = {0};
    sdbs_error error;
    sdbs_status status = sdbs__tag_argument(&goal.retired, tag, &error);

    return status < 0 ? sdbs__report(status, &error, err) : reshape(table, goal, options, err);
}

sdbs_status sdbs_table_grow(sdbs_table *table, size_t count, const sdbs_call_options *options,
                            sdbs_error **err)
{
    sdbs_error error;

    if (count == 0)
        return sdbs__report(
            SDBS__FAIL(&error, SDBS_ERR_INVALID, "a table grows by one domain or more"), &error,
            err);
    return reshape(table, (sdbs__reshape_goal){.grow_by = count}, options, err);
}
