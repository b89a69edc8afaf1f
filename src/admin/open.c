/* Opening a table, and creating it on the way. Any number of clients may do that at once. */
#include "admin/admin.h"
#include "admin/blueprint.h"
#include "base/options.h"
#include "table/vacancy.h"

static sdbs_status check_domains(sdbs__admin *admin, const sdbs__layout *layout,
                                 sdbs__if_absent if_absent)
{
    sdbs__tag_range range = {layout, 0, layout->active.next, if_absent};

    sdbs__vacancy_check_range(&admin->task, &range, SDBS__AWAITED);
    return sdbs__await(&admin->task);
}

/* Looks at the domains first, so that a refusal leaves nothing behind. */
static sdbs_status record_creation(sdbs__admin *admin, sdbs__layout *blueprint)
{
    sdbs__task *task = &admin->task;

    if (check_domains(admin, blueprint, SDBS__LEAVE_ABSENT) < 0 ||
        sdbs__admin_make_catalog(admin) < 0)
        return task->error.status;
    /* An earlier try may have made a table that has been used and dropped since. */
    if (sdbs__blueprint_identify(blueprint, &task->error) < 0)
        return task->error.status;
    sdbs__catalog_write_layout(&admin->call, task, blueprint, NULL, SDBS__AWAITED);
    if (sdbs__await(task) < 0 && admin->call.request.postponed)
        sdbs__task_clear_error(task);
    return task->error.status;
}

static sdbs_status finish_creation(sdbs__admin *admin)
{
    const sdbs__layout *layout = admin->seen.layout;
    sdbs_error *error = &admin->task.error;
    sdbs_status status = check_domains(admin, layout, SDBS__CREATE_ABSENT);

    if (status == SDBS_OK && !layout->own_ids) {
        sdbs__catalog_write_counter(&admin->call, &admin->task, layout, 1, 0, SDBS__AWAITED);
        status = sdbs__admin_await(admin, SDBS_ERR_CONDITION);
    }
    if (status == SDBS_OK)
        status = sdbs__admin_set_state(admin, SDBS__STABLE);
    if (status < 0)
        sdbs__error_reword(error, status,
                           "table %s is only half created, so try again or drop it: %s",
                           admin->table, error->message);
    return status;
}

static sdbs_status refuse_while_going(sdbs__admin *admin, bool create)
{
    return SDBS__FAIL(&admin->task.error, create ? SDBS_ERR_EXISTS : SDBS_ERR_NO_SUCH_TABLE,
                      "table %s is being dropped; wait for that, or drop it again to finish it",
                      admin->table);
}

/*
 * Takes whatever step the catalog calls for, until the table is stable. `blueprint` is NULL unless
 * an absent table is to be created.
 */
static sdbs_status reach_stable(sdbs__admin *admin, sdbs__layout *blueprint)
{
    sdbs_error *error = &admin->task.error;
    sdbs_error occupied = {SDBS_OK};
    uint64_t occupied_version = 0;

    for (;;) {
        sdbs_status status = sdbs__admin_read(admin);
        const sdbs__layout *seen = admin->seen.layout;
        uint64_t version = seen ? seen->version : 0;

        if (!seen && (status != SDBS_ERR_NO_SUCH_TABLE || !blueprint))
            return status;
        if (seen && sdbs__layout_is_going(seen))
            return refuse_while_going(admin, blueprint != NULL);
        if (seen && seen->state == SDBS__STABLE)
            return SDBS_OK;

        /* Items in a domain are a stranger's only if no rival has finished the table meanwhile. */
        if (occupied.status < 0 && version == occupied_version) {
            *error = occupied;
            return error->status;
        }
        status = seen ? finish_creation(admin) : record_creation(admin, blueprint);
        if (status == SDBS_ERR_EXISTS) {
            occupied = *error;
            occupied_version = version;
        } else if (status < 0 && status != SDBS_ERR_CONDITION) {
            return status;
        }
    }
}

static sdbs_status open_table(sdbs_table **out, sdbs__admin *admin,
                              const sdbs_table_options *options)
{
    sdbs_error *error = &admin->task.error;
    sdbs__layout *blueprint = NULL;

    sdbs_status status =
        options->create ? sdbs__blueprint(&blueprint, admin->table, options, error) : SDBS_OK;

    if (status == SDBS_OK)
        status = reach_stable(admin, blueprint);

    bool ours = sdbs__layout_same_table(admin->seen.layout, blueprint);
    sdbs__layout_release(blueprint);
    if (status < 0)
        return status;
    if (options->create && options->exclusive && !ours)
        return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                          "table %s already exists; use it as it is, or drop it first",
                          admin->table);

    *out = sdbs__table_new(admin->task.loop->client, admin->seen.layout, admin->seen.read_at);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs_table_open(sdbs_table **out, sdbs_client *client, const char *name,
                            const sdbs_table_options *options, sdbs_error **err)
{
    sdbs_table_options loaded;
    sdbs__admin admin;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = NULL;

    sdbs_status status = sdbs__options_copy(&loaded, sizeof(loaded), options, &admin.task.error);
    if (status < 0)
        return sdbs__report(status, &admin.task.error, err);
    if ((status = sdbs__admin_begin(&admin, client, name, loaded.timeout_ms)) == SDBS_OK)
        status = open_table(out, &admin, &loaded);
    return sdbs__admin_end(&admin, status, err);
}
