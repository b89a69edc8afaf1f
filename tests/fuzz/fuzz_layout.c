/* The input is a catalog item, as lines of NAME=VALUE. What decodes must route, and store again. */
#include "base/item.h"
#include "fuzz.h"
#include "route/layout_codec.h"
#include "route/split_rules.h"

static sdbs_item *item_of_lines(const char *text, const char *end)
{
    sdbs_attr attrs[SDBS_MAX_PAIRS];
    size_t count = 0;

    while (text < end && count < SDBS_MAX_PAIRS) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        const char *line_end = newline ? newline : end;
        const char *equals = memchr(text, '=', (size_t)(line_end - text));

        if (equals)
            attrs[count++] = (sdbs_attr){text, (size_t)(equals - text), equals + 1,
                                         (size_t)(line_end - equals - 1)};
        text = newline ? newline + 1 : end;
    }
    return sdbs__item_new("t", 1, attrs, count);
}

/* The lowest and highest hash of each leaf lead to it. The last shards are the branches. */
static void check_routing(const sdbs__layout *layout)
{
    size_t count = sdbs__shard_count(layout);

    for (size_t i = count - SDBS__MIN(count, layout->branch_count + 8); i < count; i++) {
        sdbs__shard shard;
        sdbs__shard found;

        sdbs__shard_at(&shard, layout, i);
        uint64_t rest =
            shard.leaf.depth < SDBS__MAX_LEAF_DEPTH ? UINT64_MAX << shard.leaf.depth : 0;
        REQUIRE(sdbs__shard_index(layout, shard.tag, shard.leaf.bits) == i);
        REQUIRE(sdbs__shard_index(layout, shard.tag, shard.leaf.bits | rest) == i);
        REQUIRE(sdbs__shard_find(&found, layout, shard.tag, shard.split_id) && found.index == i);
    }
    if (layout->split.phase != SDBS_SPLIT_NONE) {
        sdbs__split_places places;

        sdbs__split_locate(&places, layout);
        REQUIRE(strcmp(places.source.domain, places.destination.domain) != 0);
    }
}

static void check_round_trip(const sdbs__layout *layout)
{
    sdbs_item *stored = sdbs__layout_encode(layout, NULL);
    sdbs__layout *again = NULL;
    sdbs_error error;

    REQUIRE(sdbs__layout_decode(&again, "t", stored, &error) == SDBS_OK);
    REQUIRE(again->version == layout->version && again->split.phase == layout->split.phase);
    REQUIRE(sdbs__shard_count(again) == sdbs__shard_count(layout));

    sdbs_item *changes = sdbs__layout_encode(again, layout);
    REQUIRE(sdbs_item_attr_count(changes) == 0);
    sdbs_item_free(changes);
    sdbs_item_free(stored);
    sdbs__layout_release(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sdbs_item *item = item_of_lines((const char *)data, (const char *)data + size);
    sdbs__layout *layout = NULL;
    sdbs_error error;

    if (sdbs__layout_decode(&layout, "t", item, &error) < 0) {
        require_clean_error(&error, SDBS_ERR_BAD_LAYOUT);
    } else {
        check_routing(layout);
        check_round_trip(layout);
    }
    sdbs__layout_release(layout);
    sdbs_item_free(item);
    return 0;
}
