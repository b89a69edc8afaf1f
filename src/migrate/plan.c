#include "migrate/plan.h"

#include <stdio.h>

enum {
    EXTRA_BITS = 5 /* so that shares differ by 3% at most, where a count is no power of two */
};

static void add_destination(sdbs__map *out, sdbs__tag tag, const char *location)
{
    sdbs__shard destination = {.label = {tag}};

    snprintf(destination.place.location, sizeof(destination.place.location), "%s", location);
    sdbs__map_add_shard(out, &destination);
}

static sdbs_status finish(sdbs__map *out, sdbs_error *error)
{
    sdbs_status status = sdbs__map_index(out);

    if (status == SDBS_ERR_INVALID)
        return SDBS__FAIL(error, status, "a domain is named twice; name each once");
    return status < 0 ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

sdbs_status sdbs__plan_split(sdbs__map *out, const sdbs__layout *layout, const sdbs__shard *shard,
                             const char *location, sdbs_error *error)
{
    add_destination(out, shard->label.tag, location ? location : shard->place.location);
    for (const sdbs__map_entry *entry = sdbs__map_entry_at(&layout->map, shard->first_entry); entry;
         entry = sdbs__map_entry_at(&layout->map, entry->next)) {
        if (entry->leaf.depth == SDBS__MAX_LEAF_DEPTH)
            return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                              "a leaf can be split %d times; use another table",
                              SDBS__MAX_LEAF_DEPTH);
        sdbs__map_add_leaf(out, entry->tag, sdbs__leaf_moving(entry->leaf));
    }
    return finish(out, error);
}

static void add_leaves(sdbs__map *out, const sdbs__map *from, const sdbs__shard *shard)
{
    for (const sdbs__map_entry *entry = sdbs__map_entry_at(from, shard->first_entry); entry;
         entry = sdbs__map_entry_at(from, entry->next))
        sdbs__map_add_leaf(out, entry->tag, entry->leaf);
}

/* The leaf of this depth that comes at `place` in the order of the trie. */
static sdbs__leaf leaf_at(uint64_t place, unsigned depth)
{
    sdbs__leaf leaf = {0};

    while (leaf.depth < depth)
        leaf = (place >> (depth - 1 - leaf.depth) & 1) ? sdbs__leaf_moving(leaf)
                                                       : sdbs__leaf_staying(leaf);
    return leaf;
}

/* Each domain takes a run of neighbours, which join up into a few leaves. */
static void spread_evenly(sdbs__map *out, const sdbs__layout *layout, size_t count,
                          const char *location)
{
    unsigned depth = EXTRA_BITS;

    while (UINT64_C(1) << (depth - EXTRA_BITS) < count)
        depth++;
    for (uint64_t i = 0; i < count; i++) {
        add_destination(out, 0,
                        location ? location : layout->locations[i % layout->location_count].text);
        for (uint64_t place = (i << depth) / count; place < ((i + 1) << depth) / count; place++)
            sdbs__map_add_leaf(out, 0, leaf_at(place, depth));
    }
}

static bool exists_already(const sdbs__map *even, const sdbs__shard *wanted,
                           const sdbs__layout *layout, const char *location)
{
    const sdbs__map_entry *own = sdbs__map_entry_at(even, wanted->first_entry);
    const sdbs__shard *shard =
        sdbs__shard_at(layout, sdbs__map_find(&layout->map, 0, own->leaf.bits)->shard);
    const sdbs__map_entry *theirs = sdbs__map_entry_at(&layout->map, shard->first_entry);

    while (own && theirs && sdbs__leaf_equal(own->leaf, theirs->leaf)) {
        own = sdbs__map_entry_at(even, own->next);
        theirs = sdbs__map_entry_at(&layout->map, theirs->next);
    }
    return !own && !theirs && (!location || strcmp(location, shard->place.location) == 0);
}

sdbs_status sdbs__plan_reshard(sdbs__map *out, const sdbs__layout *layout, size_t count,
                               const char *location, sdbs_error *error)
{
    sdbs__map even = {0};

    spread_evenly(&even, layout, count, location);

    sdbs_status status = finish(&even, error);
    for (size_t i = 0; status == SDBS_OK && i < count; i++) {
        const sdbs__shard *wanted = sdbs__map_shard(&even, i);

        if (exists_already(&even, wanted, layout, location))
            continue;
        sdbs__map_add_shard(out, wanted);
        add_leaves(out, &even, wanted);
    }
    sdbs__map_dispose(&even);
    return status < 0 ? status : finish(out, error);
}

sdbs_status sdbs__plan_join(sdbs__map *out, const sdbs__layout *layout,
                            const sdbs__shard *const *shards, size_t count, const char *location,
                            sdbs_error *error)
{
    sdbs__tag lowest = shards[0]->label.tag;
    bool spans_tags = false;

    for (size_t i = 0; i < count; i++) {
        spans_tags =
            spans_tags || shards[i]->spans_tags || shards[i]->label.tag != shards[0]->label.tag;
        lowest = SDBS__MIN(lowest, shards[i]->label.tag);
    }
    /* Its rotation would retire a domain that is full of others' items (M3). */
    for (size_t i = 0; layout->kind == SDBS_TABLE_TAGGED && spans_tags && i < count; i++) {
        if (sdbs__shard_is_active(layout, shards[i]))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "tag %s is active, and so cannot share a domain with another; retire "
                              "it first, with sdbshard rotate or sdbshard reshard",
                              sdbs__tag_spell(shards[i]->label.tag).text);
    }
    add_destination(out, lowest, location ? location : shards[0]->place.location);
    for (size_t i = 0; i < count; i++)
        add_leaves(out, &layout->map, shards[i]);
    return finish(out, error);
}
