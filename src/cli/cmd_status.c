/* The status command. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "output.h"
#include "text.h"

typedef struct totals {
    uint64_t items;
    uint64_t bytes;
} totals;

static totals add_up(const sdbs_table_info *info)
{
    totals sum = {0};

    for (size_t i = 0; i < info->shard_count; i++) {
        sum.items += info->shards[i]->items;
        sum.bytes += info->shards[i]->bytes;
    }
    return sum;
}

static const char *shard_state(const sdbs_shard_info *shard)
{
    if (shard->missing)
        return "missing";
    return shard->active ? "active" : "retired";
}

static json_t *digits(uint64_t number)
{
    return json_sprintf("%" PRIu64, number);
}

/* Jansson's integers are signed, so a larger number keeps its digits as a string. */
static json_t *exact(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number) : digits(number);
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
    totals sum = add_up(info);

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

/* In powers of 1,000, as the quota is. */
static json_t *readable_size(uint64_t bytes)
{
    const char *prefix = "kMGTPE";
    double size = (double)bytes / 1000;

    if (bytes < 1000)
        return json_sprintf("%" PRIu64 " B", bytes);
    for (; size >= 999.95; prefix++)
        size /= 1000;
    return json_sprintf("%.1f %cB", size, *prefix);
}

static json_t *shard_to_row(const sdbs_shard_info *shard, uint64_t capacity)
{
    return json_pack("[s, s, s, s, s, o, o, o]", shard->domain, shard->location, shard->tag,
                     shard->bits, shard_state(shard), digits(shard->items),
                     readable_size(shard->bytes),
                     json_sprintf("%.1f%%", 100 * (double)shard->bytes / (double)capacity));
}

/* Takes out a column that has nothing under its heading. */
static void drop_if_blank(json_t *rows, char *alignment, size_t column)
{
    for (size_t i = 1; i < json_array_size(rows); i++) {
        if (json_string_length(json_array_get(json_array_get(rows, i), column)) > 0)
            return;
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_remove(json_array_get(rows, i), column);
    memmove(alignment + column, alignment + column + 1, strlen(alignment + column));
}

static void print_summary(const sdbs_table_info *info)
{
    totals sum = add_up(info);

    printf("%s: %s, %s, %" PRIu64 " item%s\n", info->name, info->kind, info->state, sum.items,
           plural(sum.items));
    if (info->key) {
        char *key = text_escape(info->key, strlen(info->key));

        printf("Key: %s\n", key);
        free(key);
    } else if (strcmp(info->kind, "tagged") == 0) {
        printf("Active tags:");
        for (size_t i = 0; i < sdbs_active_list_count(info->active); i++)
            printf(" %s", sdbs_active_list_tag(info->active, i));
        printf("\n");
    } else {
        return;
    }
    if (info->own_ids)
        printf("Next number: yours to choose\n");
    else
        printf("Next number: %" PRIu64 "\n", info->next_number);
}

static void print_tables(const sdbs_table_info *info)
{
    enum {
        LOCATION = 1,
        BITS = 3
    };
    json_t *rows = json_pack("[[s, s, s, s, s, s, s, s]]", "DOMAIN", "LOCATION", "TAG", "BITS",
                             "STATE", "ITEMS", "SIZE", "FILL");
    char alignment[] = "lllrlrrr";

    print_summary(info);
    if (info->split)
        printf("Splitting %s into %s: %s\n", info->split->source, info->split->destination,
               sdbs_split_phase_name(info->split->phase));
    printf("\n");
    for (size_t i = 0; i < info->shard_count; i++)
        json_array_append_new(rows, shard_to_row(info->shards[i], info->capacity));
    drop_if_blank(rows, alignment, BITS);
    drop_if_blank(rows, alignment, LOCATION);
    output_table(rows, alignment);
}

exit_code cmd_status(invocation *cli)
{
    sdbs_table_info *info = NULL;

    if (!open_table(cli, NULL) || sdbs_table_status(&info, cli->table, NULL, &cli->error) < 0)
        return CLI_FAILED;
    if (wants_json(cli))
        print_json(info);
    else
        print_tables(info);
    sdbs_table_info_free(info);
    return CLI_OK;
}
