/* The blocking form of each action. */
#include "domain/action.h"

static sdbs_status run(const sdbs__outputs *outputs, sdbs_client *client, const sdbs_op *op,
                       sdbs_error **err)
{
    return sdbs__submit_and_wait(outputs, client, sdbs__domain_submit, op, err);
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

    return run(&(sdbs__outputs){.names = out}, client, &op, err);
}

sdbs_status sdbs_domain_metadata(sdbs_domain_info *out, sdbs_client *client, const char *domain,
                                 const sdbs_call_options *options, sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_METADATA, .domain = domain, .options = options};

    return run(&(sdbs__outputs){.info = out}, client, &op, err);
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

    return run(&(sdbs__outputs){.item = out}, client, &op, err);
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

sdbs_status sdbs_domain_select(sdbs_page **out, sdbs_client *client, const char *expression,
                               const char *next_token, const sdbs_call_options *options,
                               sdbs_error **err)
{
    const sdbs_op op = {.kind = SDBS_OP_DOMAIN_SELECT,
                        .expression = expression,
                        .next_token = next_token,
                        .options = options};

    return run(&(sdbs__outputs){.page = out}, client, &op, err);
}
