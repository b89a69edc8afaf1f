/* The status command. */
#include <inttypes.h>

#include "args.h"
#include "output.h"
#include "status_text.h"

/* Jansson's integers are signed, so a larger number keeps its digits as a string. */
static json_t *exact(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number)
                               : json_sprintf("%" PRIu64, number);
}

static json_t *shard_to_json(const sdbs_shard_info *shard)
{
    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:s, s:s}", "name", shard->domain, "tag",
                     shard->tag, "bits", shard->bits, "items", exact(shard->items), "bytes",
                     exact(shard->bytes), "state", shard_state(shard), "location", shard->location);
}

static json_t *split_to_json(const sdbs_split_info *split)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:o}", "source", split->source, "destination",
                     split->destination, "location", split->location, "phase",
                     sdbs_split_phase_name(split->phase), "round", exact(split->round));
}

static void print_json(const sdbs_table_info *info)
{
    json_t *status = json_object();
    json_t *active = json_array();
    json_t *domains = json_array();
    status_totals sum = status_add_up(info);

    for (size_t i = 0; i < sdbs_active_list_count(info->active); i++)
        json_array_append_new(active, json_string(sdbs_active_list_tag(info->active, i)));
    for (size_t i = 0; i < info->shard_count; i++)
        json_array_append_new(domains, shard_to_json(info->shards[i]));

    json_object_set_new(status, "active", active);
    json_object_set_new(status, "domains", domains);
    json_object_set_new(status, "split", info->split ? split_to_json(info->split) : json_null());
    json_object_set_new(status, "name", json_string(info->name));
    json_object_set_new(status, "kind", json_string(info->kind));
    json_object_set_new(status, "key", info->key ? json_string(info->key) : json_null());
    json_object_set_new(status, "state", json_string(info->state));
    json_object_set_new(status, "version", exact(info->version));
    json_object_set_new(status, "items", exact(sum.items));
    json_object_set_new(status, "bytes", exact(sum.bytes));
    json_object_set_new(status, "own_ids", json_boolean(info->own_ids));
    json_object_set_new(status, "next_number",
                        info->own_ids ? json_null() : exact(info->next_number));
    json_object_set_new(status, "next_tag", json_string(info->next_tag));
    json_object_set_new(status, "capacity", exact(info->capacity));
    json_object_set_new(status, "lease_ms", exact(info->lease_ms));
    json_object_set_new(status, "margin_ms", exact(info->margin_ms));
    output_json(status);
}

exit_code cmd_status(invocation *cli)
{
    sdbs_table_info *info = NULL;

    if (!open_table(cli, NULL) || sdbs_table_status(&info, cli->table, NULL, &cli->error) < 0)
        return CLI_FAILED;
    if (wants_json(cli))
        print_json(info);
    else
        status_print_text(info);
    sdbs_table_info_free(info);
    return CLI_OK;
}
