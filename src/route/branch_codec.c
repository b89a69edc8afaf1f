#include "route/branch_codec.h"

#include <inttypes.h>

#include "base/text.h"
#include "route/map_codec.h"
#include "route/shard.h"

/* The half that a split moved to a new domain. */
typedef struct branch {
    sdbs__shard shard;
    sdbs__tag trie;
    sdbs__leaf leaf; /* as it was then */
} branch;

/* A branch was a moving half, so its first bit was 1. Each split of it has put a 0 before that. */
static void print_branch(sdbs__buffer *out, const sdbs__map *map, const sdbs__shard *shard)
{
    const sdbs__leaf_name bits =
        sdbs__leaf_spell(sdbs__map_entry_at(map, shard->first_entry)->leaf);

    sdbs__buffer_printf(out, "%s.%" PRIu64 "=%s%s%s", sdbs__tag_spell(shard->label.tag).text,
                        shard->label.migration, bits.text + strspn(bits.text, "0"),
                        *shard->place.location ? "@" : "", shard->place.location);
}

void sdbs__branches_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    for (size_t i = 0, printed = 0; i < sdbs__shard_count(layout); i++) {
        if (sdbs__shard_at(layout, i)->label.migration == 0)
            continue;
        sdbs__buffer_puts(out, printed++ > 0 ? "," : "");
        print_branch(out, &layout->map, sdbs__shard_at(layout, i));
    }
}

void sdbs__split_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    const sdbs__map *destinations = &layout->migration.destinations;

    print_branch(out, destinations, sdbs__map_shard(destinations, 0));
}

/* Reads up to a comma or the end. */
static bool parse_branch(branch *out, const sdbs__layout *layout, const char *text)
{
    const char *end = text + strcspn(text, ",");
    const char *dot = text + strcspn(text, ".,");
    const char *equals = dot + strcspn(dot, "=,");
    const char *at = equals + strcspn(equals, "@,");
    sdbs__label label = {0};
    sdbs__location_name location = {""};

    if (equals >= end || !sdbs__tag_parse(&label.tag, text, (size_t)(dot - text)) ||
        !sdbs__parse_u64(&label.migration, dot + 1, (size_t)(equals - dot - 1)) ||
        !sdbs__leaf_parse(&out->leaf, equals + 1, (size_t)(at - equals - 1)) ||
        (at < end && !sdbs__location_parse(&location, at + 1, (size_t)(end - at - 1))))
        return false;
    out->shard = (sdbs__shard){sdbs__label_place(layout, label, location.text), label};
    out->trie = layout->kind == SDBS_TABLE_TAGGED ? label.tag : 0;
    return label.migration <= layout->version;
}

static uint64_t last_migration(const sdbs__layout *layout)
{
    return sdbs__shard_at(layout, sdbs__shard_count(layout) - 1)->label.migration;
}

static bool has_room_for_branch(const sdbs__layout *layout)
{
    return sdbs__shard_count(layout) - layout->active.next < SDBS__MAX_BRANCHES;
}

sdbs_status sdbs__branches_parse(sdbs__layout *layout, const char *text)
{
    sdbs_error ignored;

    if (sdbs__layout_map_tags(layout, &ignored) < 0)
        return SDBS_ERR_NO_MEMORY;
    if (!*text)
        return SDBS_OK;
    while (*text && !layout->map.shards.failed && !layout->map.entries.failed) {
        size_t length = strcspn(text, ",");
        const sdbs__shard *source = NULL;
        branch next;

        if (!parse_branch(&next, layout, text) || !has_room_for_branch(layout) ||
            next.shard.label.migration <= last_migration(layout) ||
            !(source = sdbs__map_take_half(&layout->map, next.trie, next.leaf)) ||
            source->label.tag != next.shard.label.tag)
            return SDBS_ERR_INVALID;
        sdbs__map_add_shard(&layout->map, &next.shard);
        sdbs__map_add_leaf(&layout->map, next.trie, next.leaf);
        text += length + (text[length] && text[length + 1]);
    }
    return sdbs__map_index(&layout->map);
}

/* Once it has switched, the split is the last branch. Before, it could be the next. */
static bool fits(const branch *split, const sdbs__layout *layout)
{
    const sdbs__map_entry *entry = sdbs__map_find(&layout->map, split->trie, split->leaf.bits);
    const sdbs__shard *holder = entry ? sdbs__shard_at(layout, entry->shard) : NULL;
    uint64_t id = split->shard.label.migration;

    if (!holder || holder->label.tag != split->shard.label.tag)
        return false;
    if (layout->migration.phase != SDBS_SPLIT_SWITCHED)
        return sdbs__leaf_is_moving_half(split->leaf, entry->leaf) && id > last_migration(layout) &&
               has_room_for_branch(layout);
    return id > 0 && id == last_migration(layout) && id == holder->label.migration &&
           sdbs__leaf_equal(split->leaf, entry->leaf) &&
           strcmp(split->shard.place.location, holder->place.location) == 0;
}

sdbs_status sdbs__split_parse(sdbs__layout *layout, const char *text)
{
    sdbs__migration *migration = &layout->migration;
    branch split;

    if (strchr(text, ',') || !parse_branch(&split, layout, text) || !fits(&split, layout))
        return SDBS_ERR_INVALID;

    uint64_t staying = split.leaf.bits ^ UINT64_C(1) << (split.leaf.depth - 1);
    const sdbs__map_entry *source = sdbs__map_find(&layout->map, split.trie, staying);

    migration->id = split.shard.label.migration;
    migration->journal_count = 1;
    sdbs__map_add_shard(&migration->sources, sdbs__shard_at(layout, source->shard));
    sdbs__map_add_shard(&migration->destinations, &split.shard);
    sdbs__map_add_leaf(&migration->destinations, split.trie, split.leaf);

    sdbs_status status = sdbs__map_index(&migration->sources);
    return status < 0 ? status : sdbs__map_index(&migration->destinations);
}
