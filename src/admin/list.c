#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "client/client.h"
#include "domain/build.h"
#include "domain/options.h"
#include "sdbshard/admin.h"
#include "table/catalog.h"

static bool add_tables(sdbs_names *tables, const sdbs_page *page)
{
    const size_t prefix_length = strlen(SDBS__LAYOUT_PREFIX);

    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const char *name = sdbs_item_name(sdbs_page_item(page, i));

        if (strncmp(name, SDBS__LAYOUT_PREFIX, prefix_length) == 0 &&
            !sdbs__names_add(tables, name + prefix_length))
            return false;
    }
    return true;
}

static sdbs_status scan_catalog(sdbs_names *tables, sdbs__request *request, sdbs__task *task)
{
    const char *token = NULL;

    do {
        sdbs__build_scan(request, "itemName()", task->loop->client->catalog, SDBS__MAX_PAGE_SIZE,
                         token, true);
        sdbs__request_send(request, task, SDBS__AWAITED);

        sdbs_status status = sdbs__await(task);
        if (status < 0) /* the first table creates the catalog */
            return status == SDBS_ERR_NO_SUCH_DOMAIN ? SDBS_OK : status;
        if (!add_tables(tables, request->reply.page))
            return SDBS__NO_MEMORY(&task->error);
    } while ((token = sdbs_page_next_token(request->reply.page)));
    sdbs__names_sort(tables);
    return SDBS_OK;
}

sdbs_status sdbs_table_list(sdbs_names **out, sdbs_client *client, const sdbs_call_options *options,
                            sdbs_error **err)
{
    sdbs__request request = {0};
    sdbs__task task;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = calloc(1, sizeof(**out));

    sdbs_status status = sdbs__call_begin(&task, client, options);
    if (status == SDBS_OK)
        status = *out ? scan_catalog(*out, &request, &task) : SDBS__NO_MEMORY(&task.error);
    if (status < 0) {
        sdbs_names_free(*out);
        *out = NULL;
    }
    sdbs__request_dispose(&request);
    return sdbs__blocking_end(&task, status, err);
}
