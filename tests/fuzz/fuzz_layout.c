/* The input is a catalog item, as lines of NAME=VALUE. What decodes must route, and store again. */
#include "base/item.h"
#include "fuzz.h"
#include "route/indexes.h"
#include "route/layout_codec.h"
#include "route/migration_rules.h"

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

/* The first and last hash of each leaf lead to it. */
static void check_routing(const sdbs__layout *layout)
{
    for (size_t i = 0; i < sdbs__map_entry_count(&layout->map); i++) {
        const sdbs__map_entry *entry = sdbs__map_entry_at(&layout->map, i);

        REQUIRE(sdbs__map_find(&layout->map, entry->tag, entry->leaf.bits) == entry);
        REQUIRE(sdbs__map_find(&layout->map, entry->tag, sdbs__leaf_last(entry->leaf)) == entry);
        REQUIRE(sdbs__shard_is_unchanged(layout, sdbs__shard_at(layout, entry->shard)));
    }
    if (sdbs__is_migrating(layout)) {
        const sdbs_split_info info = sdbs__migration_describe(layout);

        REQUIRE(strcmp(sdbs__journal_at(layout, 0).domain, info.destination) != 0);
    }
}

static void check_round_trip(const sdbs__layout *layout)
{
    sdbs_item *stored = sdbs__layout_encode(layout, NULL);
    sdbs__layout *again = NULL;
    sdbs_error error;

    REQUIRE(sdbs__layout_decode(&again, "t", stored, &error) == SDBS_OK);
    REQUIRE(again->version == layout->version && again->migration.phase == layout->migration.phase);
    REQUIRE(sdbs__shard_count(again) == sdbs__shard_count(layout));
    REQUIRE(sdbs__index_count(again) == sdbs__index_count(layout));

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
        if (sdbs__layout_check_size(layout, &error) == SDBS_OK)
            check_round_trip(layout);
    }
    sdbs__layout_release(layout);
    sdbs_item_free(item);
    return 0;
}
