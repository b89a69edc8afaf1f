/* The names of a catalog's tables. */
#include <stdlib.h>

#include "base/item.h"
#include "client/client.h"
#include "domain/call_options.h"
#include "domain/walk.h"
#include "sdbshard/admin.h"
#include "table/catalog.h"

/* The table of an index is a part of its owner, whose status names it. */
static bool add_tables(sdbs_names *tables, const sdbs_page *page)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);
        const char *table = sdbs__catalog_table_of(item);

        if (table && !sdbs_item_find(item, "index_of", NULL) && !sdbs__names_add(tables, table))
            return false;
    }
    return true;
}

static sdbs_status scan_catalog(sdbs_names *tables, sdbs__task *task)
{
    sdbs__walk walk = {&task->loop->client->catalog, "*"};

    while (!walk.is_over && !sdbs__task_failed(task)) {
        sdbs__walk_ask(&walk, task, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            break;
        sdbs__walk_accept(&walk);
        if (!add_tables(tables, walk.page))
            (void)SDBS__NO_MEMORY(&task->error);
    }
    sdbs__walk_dispose(&walk);
    sdbs__names_sort(tables);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN); /* the first table creates the catalog */
    return task->error.status;
}

static sdbs_status list_tables(sdbs_names **out, sdbs__task *task)
{
    *out = calloc(1, sizeof(**out));

    sdbs_status status = *out ? scan_catalog(*out, task) : SDBS__NO_MEMORY(&task->error);
    if (status < 0) {
        sdbs_names_free(*out);
        *out = NULL;
    }
    return status;
}

sdbs_status sdbs_table_list(sdbs_names **out, sdbs_client *client, const sdbs_call_options *options,
                            sdbs_error **err)
{
    sdbs__task task;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = NULL;

    sdbs_status status = sdbs__call_begin(&task, client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : list_tables(out, &task), err);
}
