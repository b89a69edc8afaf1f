/* The status command: a table's domains as JSON, or as text with its tries drawn as trees. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "commands/status_check.h"
#include "output/output.h"

typedef struct status_totals {
    uint64_t items;
    uint64_t bytes;
    size_t unreachable;
} status_totals;

static status_totals add_up(const sdbs_table_info *info)
{
    status_totals sum = {0};

    for (size_t i = 0; i < info->shard_count; i++) {
        sum.items += info->shards[i]->items;
        sum.bytes += info->shards[i]->bytes;
        sum.unreachable += info->shards[i]->error != NULL;
    }
    return sum;
}

static const char *shard_state(const sdbs_shard_info *shard)
{
    if (shard->error)
        return "unreachable";
    if (shard->missing)
        return "missing";
    return shard->active ? "active" : "retired";
}

static json_t *shard_to_json(const sdbs_shard_info *shard, unsigned format)
{
    const sdbs_error *error = shard->error;
    json_t *domain = json_pack(
        "{s:s, s:s, s:s, s:o, s:o, s:s, s:s, s:s*}", "name", shard->domain, "tag", shard->tag,
        "bits", shard->bits, "items", error ? json_null() : number_to_json(shard->items), "bytes",
        error ? json_null() : number_to_json(shard->bytes), "state", shard_state(shard), "location",
        shard->location, "error", error ? sdbs_error_message(error) : NULL);

    if (format >= 2) {
        json_object_set_new(domain, "leaves", json_string(shard->leaves));
        json_object_set_new(domain, "adopted", json_boolean(shard->adopted));
    }
    return domain;
}

static json_t *split_to_json(const sdbs_split_info *split)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:o, s:o, s:o}", "source", split->source, "destination",
                     split->destination, "location", split->location, "phase",
                     sdbs_split_phase_name(split->phase), "round", number_to_json(split->round),
                     "source_count", number_to_json(split->source_count), "destination_count",
                     number_to_json(split->destination_count));
}

static json_t *throttling_to_json(const sdbs_throttling *report)
{
    if (!report)
        return json_null();
    return json_pack("{s:s, s:o, s:o, s:o}", "cause", sdbs_throttling_cause_name(report->cause),
                     "percent", number_to_json(report->percent), "seconds_ago",
                     number_to_json(report->seconds_ago), "domain_count",
                     number_to_json(report->domain_count));
}

static json_t *domains_to_json(const sdbs_table_info *info)
{
    json_t *domains = json_array();

    for (size_t i = 0; info && i < info->shard_count; i++)
        json_array_append_new(domains, shard_to_json(info->shards[i], info->format));
    return domains;
}

static json_t *indexes_to_json(const sdbs_table_info *info)
{
    json_t *indexes = json_array();

    for (size_t i = 0; i < info->index_count; i++) {
        const sdbs_index_info *index = info->indexes[i];
        json_t *claims = index->claims ? number_to_json(add_up(index->claims).items) : json_null();

        json_array_append_new(indexes,
                              json_pack("{s:s, s:s, s:s, s:o, s:o}", "attribute", index->attribute,
                                        "state", index->state, "table", index->table, "claims",
                                        claims, "domains", domains_to_json(index->claims)));
    }
    return indexes;
}

/* A table that uses nothing newer has just the fields of release 0.1, which scripts compare. */
static void print_json(const sdbs_table_info *info)
{
    json_t *status = json_object();
    json_t *active = json_array();
    status_totals sum = add_up(info);

    for (size_t i = 0; i < sdbs_active_list_count(info->active); i++)
        json_array_append_new(active, json_string(sdbs_active_list_tag(info->active, i)));

    json_object_set_new(status, "active", active);
    json_object_set_new(status, "domains", domains_to_json(info));
    json_object_set_new(status, "split", info->split ? split_to_json(info->split) : json_null());
    json_object_set_new(status, "name", json_string(info->name));
    json_object_set_new(status, "kind", json_string(info->kind));
    json_object_set_new(status, "key", info->key ? json_string(info->key) : json_null());
    json_object_set_new(status, "state", json_string(info->state));
    json_object_set_new(status, "version", number_to_json(info->version));
    json_object_set_new(status, "items", number_to_json(sum.items));
    json_object_set_new(status, "bytes", number_to_json(sum.bytes));
    json_object_set_new(status, "own_ids", json_boolean(info->own_ids));
    json_object_set_new(status, "next_number",
                        info->next_number ? number_to_json(info->next_number) : json_null());
    json_object_set_new(status, "next_tag", json_string(info->next_tag));
    json_object_set_new(status, "capacity", number_to_json(info->capacity));
    json_object_set_new(status, "lease_ms", number_to_json(info->lease_ms));
    json_object_set_new(status, "margin_ms", number_to_json(info->margin_ms));
    if (info->format >= 2)
        json_object_set_new(status, "format", number_to_json(info->format));
    if (info->auto_grow > 0) {
        json_object_set_new(status, "auto_grow", number_to_json(info->auto_grow));
        json_object_set_new(status, "throttling", throttling_to_json(info->throttling));
    }
    if (info->index_count > 0)
        json_object_set_new(status, "indexes", indexes_to_json(info));
    if (info->index_of)
        json_object_set_new(status, "index_of", json_string(info->index_of));
    output_json(status);
}

typedef struct trie_drawing {
    const sdbs_shard_info *const *leaves;
    size_t leaf_count;
    char path[SDBS_MAX_LEAF_BITS + 1]; /* a node's bits are its last `depth` characters */
} trie_drawing;

static const sdbs_shard_info *find_leaf(const trie_drawing *trie, const char *bits)
{
    for (size_t i = 0; i < trie->leaf_count; i++) {
        if (strcmp(trie->leaves[i]->bits, bits) == 0)
            return trie->leaves[i];
    }
    return NULL;
}

/* Draws the two children of the node at `depth`. A vertical line joins child 0 to child 1. */
static void print_children(trie_drawing *trie, size_t depth)
{
    char *bits = trie->path + SDBS_MAX_LEAF_BITS - depth - 1;

    for (const char *bit = "01"; *bit; bit++) {
        *bits = *bit;

        const sdbs_shard_info *leaf = find_leaf(trie, bits);
        for (size_t above = depth; above > 0; above--)
            fputs(bits[above] == '0' ? "│  " : "   ", stdout);
        printf("%s %s%s%s\n", *bit == '0' ? "├─" : "└─", bits, leaf ? "  " : "",
               leaf ? leaf->domain : "");
        if (!leaf && depth + 1 < SDBS_MAX_LEAF_BITS)
            print_children(trie, depth + 1);
    }
}

static bool has_shared_domain(const sdbs_table_info *info)
{
    for (size_t i = 0; i < info->shard_count; i++) {
        if (strchr(info->shards[i]->leaves, '+'))
            return true;
    }
    return false;
}

/* Prints nothing for a table or tag that has one domain. */
static void print_tries(const sdbs_table_info *info)
{
    bool per_tag = strcmp(info->kind, "tagged") == 0;

    for (size_t first = 0, end = 0; first < info->shard_count; first = end) {
        const char *tag = info->shards[first]->tag;

        while (end < info->shard_count && (!per_tag || strcmp(info->shards[end]->tag, tag) == 0))
            end++;
        if (end - first == 1)
            continue;
        if (per_tag)
            printf("\nTag %s, by the last bits of md5(ID)\n", tag);
        else
            printf("\nBy the last bits of md5(%s)\n", info->key ? "key" : "ID");
        print_children(&(trie_drawing){info->shards + first, end - first}, 0);
    }
}

/* As many whole leaves as fit, and a count of the rest. */
static json_t *abbreviate(const char *leaves)
{
    enum {
        WIDTH = 20
    };
    size_t shown = strlen(leaves) <= WIDTH ? strlen(leaves) : strcspn(leaves, "+");
    size_t hidden = 0;

    for (size_t at = shown; leaves[at]; at++) {
        if (leaves[at] == '+' && at <= WIDTH / 2) {
            shown = at;
            hidden = 0;
        }
        hidden += leaves[at] == '+';
    }
    return hidden > 0 ? json_sprintf("%.*s and %zu more", (int)shown, leaves, hidden)
                      : json_string(leaves);
}

static json_t *shard_to_row(const sdbs_shard_info *shard, uint64_t capacity, bool by_leaves)
{
    double fill = (double)shard->bytes / (double)capacity;
    json_t *name = json_sprintf("%s%s", shard->domain, shard->adopted ? " (adopted)" : "");
    json_t *holds = by_leaves ? abbreviate(shard->leaves) : json_string(shard->tag);
    const char *bits = by_leaves ? "" : shard->bits;

    if (shard->error)
        return json_pack("[o, s, o, s, s, s, s, s, s]", name, shard->location, holds, bits,
                         shard_state(shard), "?", "?", "", "");
    return json_pack("[o, s, o, s, s, o, o, s, o]", name, shard->location, holds, bits,
                     shard_state(shard), json_sprintf("%" PRIu64, shard->items),
                     readable_size(shard->bytes), progress_bar(fill).text,
                     json_sprintf("%.1f%%", 100 * fill));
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
    status_totals sum = add_up(info);

    printf("%s: %s, %s, %s%" PRIu64 " item%s\n", info->name, info->kind, info->state,
           sum.unreachable > 0 ? "at least " : "", sum.items, plural(sum.items));
    if (info->key) {
        printf("Key: ");
        output_escaped(info->key);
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
    else if (info->next_number == 0)
        printf("Next number: random\n");
    else
        printf("Next number: %" PRIu64 "\n", info->next_number);
}

static const char *explain(sdbs_throttling_cause cause)
{
    if (cause == SDBS_THROTTLING_LOAD)
        return "the load is more than they take";
    return cause == SDBS_THROTTLING_HOT_ITEMS
               ? "the writes go to items that more domains would not spread"
               : "the service fails requests whatever their rate";
}

static void print_growth(const sdbs_table_info *info)
{
    const sdbs_throttling *report = info->throttling;

    printf("Auto-grow: up to %zu domain%s\n", info->auto_grow, plural(info->auto_grow));
    if (report)
        printf("Throttled: %u%% of a writer's writes, %" PRIu64 " s ago, on %zu domain%s; %s\n",
               report->percent, report->seconds_ago, report->domain_count,
               plural(report->domain_count), explain(report->cause));
    else
        printf("Throttled: not in the last hour\n");
}

static void print_migration(const sdbs_split_info *split, unsigned format)
{
    const char *phase = sdbs_split_phase_name(split->phase);

    if (format < 2)
        printf("Splitting %s into %s: %s\n", split->source, split->destination, phase);
    else
        printf("Migrating from %zu domain%s to %zu, first %s to %s: %s\n", split->source_count,
               plural(split->source_count), split->destination_count, split->source,
               split->destination, phase);
}

/* The fill of the fullest domain. */
static double highest_fill(const sdbs_table_info *info)
{
    uint64_t most = 0;

    for (size_t i = 0; i < info->shard_count; i++) {
        if (info->shards[i]->bytes > most)
            most = info->shards[i]->bytes;
    }
    return (double)most / (double)info->capacity;
}

static json_t *index_to_row(const sdbs_index_info *index)
{
    const sdbs_table_info *claims = index->claims;

    if (!claims) /* as it may well be while the index is being created or dropped */
        return json_pack("[s, s, o]", index->attribute, index->state,
                         json_sprintf("%s (absent)", index->table));

    status_totals sum = add_up(claims);
    return json_pack("[s, s, s, o, o, o, o]", index->attribute, index->state, index->table,
                     json_sprintf("%zu", claims->shard_count),
                     json_sprintf("%s%" PRIu64, sum.unreachable > 0 ? "at least " : "", sum.items),
                     readable_size(sum.bytes), json_sprintf("%.1f%%", 100 * highest_fill(claims)));
}

static void print_indexes(const sdbs_table_info *info)
{
    json_t *rows = json_pack("[[s, s, s, s, s, s, s]]", "INDEX", "STATE", "TABLE", "DOMAINS",
                             "CLAIMS", "SIZE", "FULLEST");

    for (size_t i = 0; i < info->index_count; i++)
        json_array_append_new(rows, index_to_row(info->indexes[i]));
    printf("\n");
    output_table(rows, "lllrrrr");
}

static void print_text(const sdbs_table_info *info)
{
    enum {
        LOCATION = 1,
        BITS = 3
    };
    bool by_leaves = has_shared_domain(info);
    json_t *rows =
        json_pack("[[s, s, s, s, s, s, s, s, s]]", "DOMAIN", "LOCATION",
                  by_leaves ? "LEAVES" : "TAG", "BITS", "STATE", "ITEMS", "SIZE", "FILL", "");
    char alignment[] = "lllrlrrlr";

    print_summary(info);
    if (strcmp(info->state, "restoring") == 0)
        printf("Items may be missing; unless a restore is running, finish it with: "
               "sdbshard restore %s FILE --resume\n",
               info->name);
    if (info->index_of)
        printf("It holds the claims of an index of table %s\n", info->index_of);
    if (info->auto_grow > 0)
        print_growth(info);
    if (info->split)
        print_migration(info->split, info->format);
    printf("\n");
    for (size_t i = 0; i < info->shard_count; i++)
        json_array_append_new(rows, shard_to_row(info->shards[i], info->capacity, by_leaves));
    drop_if_blank(rows, alignment, BITS);
    drop_if_blank(rows, alignment, LOCATION);
    output_table(rows, alignment);
    if (!by_leaves)
        print_tries(info);
    if (info->index_count > 0)
        print_indexes(info);
}

/* Returns whether every domain was measured. */
static bool report_unreachable(const sdbs_table_info *info)
{
    fflush(stdout);
    for (size_t i = 0; i < info->shard_count; i++) {
        const sdbs_shard_info *shard = info->shards[i];

        if (shard->error)
            report("could not reach %s%s%s: %s", shard->domain,
                   *shard->location ? " at location " : "", shard->location,
                   sdbs_error_message(shard->error));
    }
    return add_up(info).unreachable == 0;
}

bool cmd_status(invocation *cli)
{
    sdbs_table_info *info = NULL;

    if (!open_table(cli, NULL) || sdbs_table_survey(&info, cli->table, NULL, &cli->error) < 0)
        return false;
    if (cli->as_json)
        print_json(info);
    else
        print_text(info);

    bool is_whole = report_unreachable(info);
    for (size_t i = 0; i < info->index_count; i++) {
        if (info->indexes[i]->claims && !report_unreachable(info->indexes[i]->claims))
            is_whole = false;
    }

    bool ok = is_whole && (!cli->flags[FLAG_CHECK].given || check_status(cli, info));
    sdbs_table_info_free(info);
    return ok;
}
