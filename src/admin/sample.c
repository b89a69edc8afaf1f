#include "admin/sample.h"

#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "domain/walk.h"

enum {
    ITEMS_PER_STRETCH = 250
};

typedef struct weight {
    uint64_t hash;
    bool moves;
    uint64_t bytes;
    sdbs__short_text key;
} weight;

static void weigh(sdbs__buffer *weights, const sdbs__layout *layout, const sdbs__shard *shard,
                  const sdbs_item *item)
{
    const sdbs__map_entry *entry = sdbs__map_find_item(&layout->map, layout, shard, item);
    const char *key = sdbs__item_key(layout, item->name, item->name_length);
    size_t key_length = item->name_length - (size_t)(key - item->name);
    weight added = {sdbs__hash(key, key_length), false, item->name_length,
                    sdbs__excerpt(key, key_length)};

    added.moves = entry && entry->shard == shard->index &&
                  entry->leaf.depth < SDBS__MAX_LEAF_DEPTH &&
                  sdbs__leaf_holds(sdbs__leaf_moving(entry->leaf), added.hash);
    for (size_t i = 0; i < item->attr_count; i++)
        added.bytes += item->attrs[i].value_length;
    sdbs__buffer_append(weights, &added, sizeof(added));
}

/* Most IDs start with a number, so a stretch from each digit on reaches items of every age. */
static sdbs_status gather(sdbs__buffer *weights, sdbs__task *task, const sdbs__layout *layout,
                          const sdbs__shard *shard, uint32_t timeout_ms)
{
    sdbs__walk walk = {&shard->place, "*", .page_size = ITEMS_PER_STRETCH};
    char next_start[] = "2";
    size_t taken = 0;

    while (next_start[0] <= '9' + 1 && sdbs__walk_next(&walk, task, timeout_ms) == SDBS_OK) {
        for (size_t i = 0; i < sdbs_page_count(walk.page); i++, taken++)
            weigh(weights, layout, shard, sdbs_page_item(walk.page, i));
        if (taken < ITEMS_PER_STRETCH)
            continue;
        if (strcmp(sdbs__buffer_text(&walk.after), next_start) < 0) {
            sdbs__buffer_clear(&walk.after);
            sdbs__buffer_puts(&walk.after, next_start);
        }
        next_start[0]++;
        taken = 0;
    }
    sdbs__walk_dispose(&walk);
    return weights->failed ? SDBS__NO_MEMORY(&task->error) : task->error.status;
}

static int by_hash(const void *first, const void *second)
{
    uint64_t a = ((const weight *)first)->hash;
    uint64_t b = ((const weight *)second)->hash;

    return (a > b) - (a < b);
}

static void find_balance(sdbs__balance *out, weight *weights, size_t count)
{
    uint64_t total = 0;
    uint64_t moving = 0;
    uint64_t heaviest = 0;
    uint64_t of_key = 0;

    qsort(weights, count, sizeof(*weights), by_hash);
    for (size_t i = 0; i < count; i++) {
        total += weights[i].bytes;
        moving += weights[i].moves ? weights[i].bytes : 0;
        of_key = weights[i].bytes + (i > 0 && weights[i - 1].hash == weights[i].hash ? of_key : 0);
        if (of_key > heaviest) {
            heaviest = of_key;
            out->heaviest_key = weights[i].key;
        }
    }
    out->smaller_half = (double)SDBS__MIN(moving, total - moving) / (double)total;
    out->heaviest_share = (double)heaviest / (double)total;
}

sdbs_status sdbs__sample(sdbs__balance *out, sdbs__task *task, const sdbs__layout *layout,
                         const sdbs__shard *shard, uint32_t timeout_ms)
{
    sdbs__buffer weights = {0};
    sdbs_status status = gather(&weights, task, layout, shard, timeout_ms);

    *out = (sdbs__balance){0};
    if (status == SDBS_OK && weights.length > 0)
        find_balance(out, (weight *)(void *)weights.data, weights.length / sizeof(weight));
    sdbs__buffer_dispose(&weights);
    return status;
}
