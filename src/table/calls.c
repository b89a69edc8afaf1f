/* The blocking form of each operation on one item. */

#include "domain/options.h"
#include "net/blocking.h"
#include "route/id.h"
#include "table/item_op.h"
#include "table/router.h"

static sdbs_status run(const sdbs__outputs *outputs, const sdbs_op *op, sdbs_error **err)
{
    return sdbs__submit_and_wait(outputs, op->table ? op->table->client : NULL, sdbs__table_submit,
                                 op, err);
}

sdbs_status sdbs_table_insert(sdbs_id *out, sdbs_table *table, const sdbs_attr *attrs,
                              size_t attr_count, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_INSERT,
                        .table = table,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(&(sdbs__outputs){.id = out}, &op, err);
}

sdbs_status sdbs_table_insert_numbered(sdbs_id *out, sdbs_table *table, uint64_t number,
                                       const sdbs_attr *attrs, size_t attr_count,
                                       const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_INSERT_NUMBERED,
                        .table = table,
                        .number = number,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(&(sdbs__outputs){.id = out}, &op, err);
}

sdbs_status sdbs_table_get(sdbs_item **out, sdbs_table *table, const char *id,
                           const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_GET, .table = table, .item = id, .options = options};

    return run(&(sdbs__outputs){.item = out}, &op, err);
}

sdbs_status sdbs_table_put(sdbs_table *table, const char *id, const sdbs_attr *attrs,
                           size_t attr_count, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_PUT,
                        .table = table,
                        .item = id,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(NULL, &op, err);
}

sdbs_status sdbs_table_delete_attrs(sdbs_table *table, const char *id, const sdbs_attr *attrs,
                                    size_t attr_count, const sdbs_call_options *options,
                                    sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_DELETE_ATTRS,
                        .table = table,
                        .item = id,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(NULL, &op, err);
}

sdbs_status sdbs_table_delete_item(sdbs_table *table, const char *id,
                                   const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_TABLE_DELETE_ITEM, .table = table, .item = id, .options = options};

    return run(NULL, &op, err);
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
