#include "status_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "output.h"
#include "progress.h"
#include "report.h"
#include "trie_text.h"

status_totals status_add_up(const sdbs_table_info *info)
{
    status_totals sum = {0};

    for (size_t i = 0; i < info->shard_count; i++) {
        sum.items += info->shards[i]->items;
        sum.bytes += info->shards[i]->bytes;
    }
    return sum;
}

const char *shard_state(const sdbs_shard_info *shard)
{
    if (shard->missing)
        return "missing";
    return shard->active ? "active" : "retired";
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
    double fill = (double)shard->bytes / (double)capacity;

    return json_pack("[s, s, s, s, s, o, o, s, o]", shard->domain, shard->location, shard->tag,
                     shard->bits, shard_state(shard), json_sprintf("%" PRIu64, shard->items),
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
    uint64_t items = status_add_up(info).items;

    printf("%s: %s, %s, %" PRIu64 " item%s\n", info->name, info->kind, info->state, items,
           plural(items));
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
    else
        printf("Next number: %" PRIu64 "\n", info->next_number);
}

void status_print_text(const sdbs_table_info *info)
{
    enum {
        LOCATION = 1,
        BITS = 3
    };
    json_t *rows = json_pack("[[s, s, s, s, s, s, s, s, s]]", "DOMAIN", "LOCATION", "TAG", "BITS",
                             "STATE", "ITEMS", "SIZE", "FILL", "");
    char alignment[] = "lllrlrrlr";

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
    trie_print_all(info);
}
