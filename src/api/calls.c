/* The blocking form of each operation: it borrows a loop, submits, and runs the loop. */
#include "api/submit.h"
#include "base/item.h"
#include "query/plan.h"
#include "route/id.h"
#include "sdbshard/index.h"
#include "table/table.h"

/* Where a blocking call wants its results. Any may be NULL. */
typedef struct call_outputs {
    sdbs_id *id;
    sdbs_item **item;
    sdbs_page **page;
    sdbs_names **names;
    sdbs_domain_info *info;
    sdbs_item **items; /* with room for all that were asked for */
    int64_t *sum;
} call_outputs;

typedef struct blocking_call {
    call_outputs outputs;
    sdbs_status status;
    sdbs_error error;
} blocking_call;

static void move_results(const call_outputs *outputs, sdbs_result *result)
{
    if (outputs->id && result->id)
        *outputs->id = *result->id;
    if (outputs->info && result->info)
        *outputs->info = *result->info;
    if (outputs->sum)
        *outputs->sum = result->sum;
    if (outputs->item) {
        *outputs->item = result->item;
        result->item = NULL;
    }
    if (outputs->page) {
        *outputs->page = result->page;
        result->page = NULL;
    }
    if (outputs->names) {
        *outputs->names = result->names;
        result->names = NULL;
    }
    for (size_t i = 0; outputs->items && i < result->item_count; i++) {
        outputs->items[i] = result->items[i];
        result->items[i] = NULL;
    }
}

static void on_result(sdbs_result *result, void *data)
{
    blocking_call *call = data;

    move_results(&call->outputs, result);
    call->status = result->status;
    if (result->error)
        call->error = *result->error;
}

/* `outputs` may be NULL. */
static sdbs_status run(const call_outputs *outputs, sdbs_client *client, const sdbs_op *op,
                       sdbs_error **err)
{
    blocking_call call;
    sdbs_loop *loop = NULL;

    call.outputs = outputs ? *outputs : (call_outputs){0};
    move_results(&call.outputs, &(sdbs_result){0});
    if (call.outputs.id)
        sdbs__id_clear(call.outputs.id);

    call.status = sdbs__client_borrow_loop(&loop, client, &call.error);
    if (loop) {
        call.status = sdbs__submit(loop, op, (sdbs__completion){on_result, &call}, &call.error);
        sdbs__client_return_loop(loop);
    }
    return sdbs__report(call.status, &call.error, err);
}

sdbs_status sdbs_domain_create(sdbs_client *client, const char *domain,
                               const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_CREATE, .domain = domain, .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_drop(sdbs_client *client, const char *domain,
                             const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_DROP, .domain = domain, .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_list(sdbs_names **out, sdbs_client *client, size_t page_size,
                             const char *next_token, const sdbs_call_options *options,
                             sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_LIST,
                        .page_size = page_size,
                        .next_token = next_token,
                        .options = options};

    return run(&(call_outputs){.names = out}, client, &op, err);
}

sdbs_status sdbs_domain_metadata(sdbs_domain_info *out, sdbs_client *client, const char *domain,
                                 const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_METADATA, .domain = domain, .options = options};

    return run(&(call_outputs){.info = out}, client, &op, err);
}

sdbs_status sdbs_domain_put(sdbs_client *client, const char *domain, const char *item,
                            const sdbs_attr *attrs, size_t attr_count,
                            const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_PUT,
                        .domain = domain,
                        .item = item,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_get(sdbs_item **out, sdbs_client *client, const char *domain,
                            const char *item, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_DOMAIN_GET, .domain = domain, .item = item, .options = options};

    return run(&(call_outputs){.item = out}, client, &op, err);
}

sdbs_status sdbs_domain_delete_attrs(sdbs_client *client, const char *domain, const char *item,
                                     const sdbs_attr *attrs, size_t attr_count,
                                     const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_DELETE_ATTRS,
                        .domain = domain,
                        .item = item,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_delete_item(sdbs_client *client, const char *domain, const char *item,
                                    const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_DOMAIN_DELETE_ITEM, .domain = domain, .item = item, .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_batch_put(sdbs_client *client, const char *domain,
                                  const sdbs_batch_item *items, size_t item_count,
                                  const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_BATCH_PUT,
                        .domain = domain,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_batch_delete_attrs(sdbs_client *client, const char *domain,
                                           const sdbs_batch_item *items, size_t item_count,
                                           const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS,
                        .domain = domain,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_batch_delete_items(sdbs_client *client, const char *domain,
                                           const sdbs_batch_item *items, size_t item_count,
                                           const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS,
                        .domain = domain,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_batch_delete(sdbs_client *client, const char *domain,
                                     const sdbs_batch_item *items, size_t item_count,
                                     const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_BATCH_DELETE,
                        .domain = domain,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client, &op, err);
}

sdbs_status sdbs_domain_select(sdbs_page **out, sdbs_client *client, const char *expression,
                               const char *next_token, const sdbs_call_options *options,
                               sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_SELECT,
                        .expression = expression,
                        .next_token = next_token,
                        .options = options};

    return run(&(call_outputs){.page = out}, client, &op, err);
}

static sdbs_client *client_of(const sdbs_table *table)
{
    return table ? table->client : NULL;
}

sdbs_status sdbs_table_insert(sdbs_id *out, sdbs_table *table, const sdbs_attr *attrs,
                              size_t attr_count, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_INSERT,
                        .table = table,
                        .attrs = attrs,
                        .attr_count = attr_count,
                        .options = options};

    return run(&(call_outputs){.id = out}, client_of(table), &op, err);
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

    return run(&(call_outputs){.id = out}, client_of(table), &op, err);
}

sdbs_status sdbs_table_next_id(sdbs_id *out, sdbs_table *table, const sdbs_call_options *options,
                               sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_NEXT_ID, .table = table, .options = options};

    if (!out)
        return sdbs__report_null_argument(err);
    return run(&(call_outputs){.id = out}, client_of(table), &op, err);
}

sdbs_status sdbs_table_get(sdbs_item **out, sdbs_table *table, const char *id,
                           const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_GET, .table = table, .item = id, .options = options};

    return run(&(call_outputs){.item = out}, client_of(table), &op, err);
}

sdbs_status sdbs_table_look_up(sdbs_item **out, sdbs_table *table, const char *attribute,
                               const char *value, const sdbs_call_options *options,
                               sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_LOOK_UP,
                        .table = table,
                        .attr_name = attribute,
                        .attr_value = value,
                        .options = options};

    if (!out)
        return sdbs__report_null_argument(err);
    return run(&(call_outputs){.item = out}, client_of(table), &op, err);
}

sdbs_status sdbs_table_get_many(sdbs_item **items, sdbs_table *table, const char *const *ids,
                                size_t count, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_GET_MANY,
                        .table = table,
                        .ids = ids,
                        .id_count = count,
                        .options = options};

    if (count > 0 && !items)
        return sdbs__report_null_argument(err);
    for (size_t i = 0; i < count; i++)
        items[i] = NULL;
    return run(&(call_outputs){.items = items}, client_of(table), &op, err);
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

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_update(sdbs_table *table, const char *id, sdbs_update_fn *callback,
                              void *data, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_UPDATE,
                        .table = table,
                        .item = id,
                        .update = callback,
                        .update_data = data,
                        .options = options};

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_increment(int64_t *out, sdbs_table *table, const char *id, const char *name,
                                 int64_t amount, const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_INCREMENT,
                        .table = table,
                        .item = id,
                        .attr_name = name,
                        .amount = amount,
                        .options = options};

    return run(&(call_outputs){.sum = out}, client_of(table), &op, err);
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

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_delete_item(sdbs_table *table, const char *id,
                                   const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_TABLE_DELETE_ITEM, .table = table, .item = id, .options = options};

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_batch_put(sdbs_table *table, const sdbs_batch_item *items, size_t item_count,
                                 const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_BATCH_PUT,
                        .table = table,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_batch_delete(sdbs_table *table, const sdbs_batch_item *items,
                                    size_t item_count, const sdbs_call_options *options,
                                    sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_TABLE_BATCH_DELETE,
                        .table = table,
                        .items = items,
                        .item_count = item_count,
                        .options = options};

    return run(NULL, client_of(table), &op, err);
}

sdbs_status sdbs_table_select(sdbs_page **out, sdbs_table *table, const sdbs_query *query,
                              const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {
        .kind = SDBS_OP_TABLE_SELECT, .table = table, .query = query, .options = options};

    return run(&(call_outputs){.page = out}, client_of(table), &op, err);
}

sdbs_status sdbs_table_count(uint64_t *out, sdbs_table *table, const sdbs_query *query,
                             const sdbs_call_options *options, sdbs_error **err)
{
    sdbs_page *page = NULL;
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (sdbs__check_is_count(query, &error) < 0)
        return sdbs__report(error.status, &error, err);

    sdbs_status status = sdbs_table_select(&page, table, query, options, err);
    if (status == SDBS_OK)
        status = sdbs__report(sdbs__add_partial_count(out, page, &error), &error, err);
    sdbs_page_free(page);
    return status;
}
