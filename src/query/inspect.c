#include "query/inspect.h"

#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "query/plan.h"

static sdbs_status plan_for(sdbs__plan *plan, const sdbs_query *query, sdbs_error *error)
{
    sdbs_query loaded;

    *plan = (sdbs__plan){0};
    if (sdbs__options_copy(&loaded, sizeof(loaded), query, error) < 0)
        return error->status;
    return sdbs__plan_init(plan, &loaded, error);
}

sdbs_status sdbs_query_table(char out[SDBS_MAX_TABLE_NAME + 1], const sdbs_query *query,
                             sdbs_error **err)
{
    sdbs_error error;
    sdbs__plan plan;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status = plan_for(&plan, query, &error);
    if (status == SDBS_OK)
        status = sdbs__table_name_check(plan.query.from.bytes, &error);
    snprintf(out, SDBS_MAX_TABLE_NAME + 1, "%s", status == SDBS_OK ? plan.query.from.bytes : "");
    sdbs__query_dispose(&plan.query);
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs__check_is_count(const sdbs_query *query, sdbs_error *error)
{
    sdbs__plan plan;
    sdbs_status status = plan_for(&plan, query, error);

    if (status == SDBS_OK && plan.query.output != SDBS__OUTPUT_COUNT)
        status = SDBS__FAIL(error, SDBS_ERR_INVALID,
                            "this is not a count; start it with select count(*)");
    sdbs__query_dispose(&plan.query);
    return status;
}

bool sdbs_query_is_count(const sdbs_query *query)
{
    sdbs_error error;

    return sdbs__check_is_count(query, &error) == SDBS_OK;
}
