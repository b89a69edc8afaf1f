/* The four actions on whole domains. They block, so they run on a worker. */
#include "gateway/clock.h"
#include "gateway/listing.h"
#include "gateway/names.h"
#include "sdbshard/admin.h"
#include "server/xml.h"

#define IN_TIME(call) SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call))
#define IF_PLAIN(call) \
    SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call), .outside_tables = true)

/* If the status is the expected one, it was no failure, and its error goes. */
static bool turns_out(sdbs_status status, sdbs_status expected, sdbs_error **error)
{
    if (status != expected)
        return false;
    sdbs_error_free(*error);
    *error = NULL;
    return true;
}

/* Opening a table also finishes a creation that was cut short. */
static sdbs_status open_table(sdbs_table **out, relay_call *call, bool create, sdbs_error **error)
{
    const gateway_options *options = call->relay->options;
    sdbs_table_options shape = {sizeof(shape), .timeout_ms = call_timeout_ms(call)};

    if (create) {
        shape.create = true;
        shape.kind = SDBS_TABLE_HASHED;
        shape.domains = (size_t)options->create_tables;
        shape.lease_ms = (uint32_t)options->lease_ms;
        shape.margin_ms = (uint32_t)options->margin_ms;
    }
    return sdbs_table_open(out, call->relay->client, call->command.domain.bytes, &shape, error);
}

static sdbs_status create_domain(relay_call *call, sdbs_error **error)
{
    sdbs_client *client = call->relay->client;
    const char *name = call->command.domain.bytes;
    bool wants_table = call->relay->options->create_tables > 0 &&
                       call->command.domain.length <= SDBS_MAX_TABLE_NAME;
    sdbs_table *table = NULL;
    sdbs_status status = wants_table ? sdbs_domain_metadata(&(sdbs_domain_info){0}, client, name,
                                                            IF_PLAIN(call), error)
                                     : sdbs_domain_create(client, name, IF_PLAIN(call), error);

    if (turns_out(status, SDBS_ERR_IS_TABLE, error) ||
        (wants_table && turns_out(status, SDBS_ERR_NO_SUCH_DOMAIN, error)))
        status = open_table(&table, call, wants_table, error);
    sdbs_table_close(table);
    /* A 500 for the part that was made would have the client try again in vain. */
    if (turns_out(status, SDBS_ERR_DOMAIN_QUOTA, error)) {
        (void)REFUSE(&call->reply, NumberDomainsExceeded, "The account has too many domains.");
        return SDBS_OK;
    }
    if (turns_out(status, SDBS_ERR_NO_SUCH_TABLE, error)) {
        (void)REFUSE(&call->reply, ServiceUnavailable,
                     "A table of this name is being dropped. Try again later.");
        return SDBS_OK;
    }
    return status;
}

static sdbs_status delete_domain(relay_call *call, sdbs_error **error)
{
    sdbs_client *client = call->relay->client;
    const char *name = call->command.domain.bytes;
    sdbs_status status = sdbs_domain_drop(client, name, IF_PLAIN(call), error);

    if (!turns_out(status, SDBS_ERR_IS_TABLE, error))
        return status;
    status = sdbs_table_drop(client, name, IN_TIME(call), error);
    if (status < 0 && !turns_out(status, SDBS_ERR_NO_SUCH_TABLE, error))
        return status;

    /* A domain that the table hid would now come back, with the items that it once held. */
    status = sdbs_domain_drop(client, name, IF_PLAIN(call), error);
    return turns_out(status, SDBS_ERR_IS_TABLE, error) ||
                   turns_out(status, SDBS_ERR_IN_TABLE, error)
               ? SDBS_OK
               : status;
}

/* Of a domain at another location, the library tells only the sum of the three sizes. */
static sdbs_status add_shard(sdbs_domain_info *sum, relay_call *call, const sdbs_shard_info *shard,
                             sdbs_error **error)
{
    sdbs_domain_info part = {
        .item_count = shard->items, .value_count = shard->pairs, .value_bytes = shard->bytes};
    sdbs_status status = SDBS_OK;

    if (!*shard->location && shard->items > 0)
        status =
            sdbs_domain_metadata(&part, call->relay->client, shard->domain, IN_TIME(call), error);
    sum->item_count += part.item_count;
    sum->item_name_bytes += part.item_name_bytes;
    /* A name counts once, and domains mostly share theirs. */
    sum->attr_name_count = SDBS__MAX(sum->attr_name_count, part.attr_name_count);
    sum->attr_name_bytes = SDBS__MAX(sum->attr_name_bytes, part.attr_name_bytes);
    sum->value_count += part.value_count;
    sum->value_bytes += part.value_bytes;
    /* A migration has just deleted it. */
    return turns_out(status, SDBS_ERR_NO_SUCH_DOMAIN, error) ? SDBS_OK : status;
}

static sdbs_status measure_table(sdbs_domain_info *sum, relay_call *call, sdbs_error **error)
{
    sdbs_table *table = NULL;
    sdbs_table_info *info = NULL;
    sdbs_status status = open_table(&table, call, false, error);

    *sum = (sdbs_domain_info){.timestamp = (uint64_t)(epoch_ms() / 1000)};
    if (status == SDBS_OK)
        status = sdbs_table_status(&info, table, IN_TIME(call), error);
    for (size_t i = 0; status == SDBS_OK && i < info->shard_count; i++)
        status = add_shard(sum, call, info->shards[i], error);
    if (status == SDBS_OK)
        status = count_names(sum, table, call, error);
    sdbs_table_info_free(info);
    sdbs_table_close(table);
    return status;
}

static sdbs_status measure_domain(relay_call *call, sdbs_error **error)
{
    sdbs_domain_info info;
    sdbs_status status = sdbs_domain_metadata(&info, call->relay->client,
                                              call->command.domain.bytes, IF_PLAIN(call), error);

    if (turns_out(status, SDBS_ERR_IS_TABLE, error))
        status = measure_table(&info, call, error);
    if (status == SDBS_OK)
        sdbs__server_xml_metadata(&call->reply.body, &info);
    return status;
}

void domains_perform(relay_call *call)
{
    server_action action = call->command.action;
    sdbs_error *error = NULL;
    sdbs_status status;

    result_begin(call);
    if (action == ACTION_CREATE_DOMAIN)
        status = create_domain(call, &error);
    else if (action == ACTION_DELETE_DOMAIN)
        status = delete_domain(call, &error);
    else if (action == ACTION_DOMAIN_METADATA)
        status = measure_domain(call, &error);
    else
        status = list_domains(call, &error);
    if (status < 0)
        refuse_for(call, error);
    sdbs_error_free(error);
}
