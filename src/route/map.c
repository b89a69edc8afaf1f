#include "route/map.h"

#include <stdlib.h>

static sdbs__map_entry *entries_of(sdbs__map *map)
{
    return (sdbs__map_entry *)(void *)map->entries.data;
}

void sdbs__map_add_shard(sdbs__map *map, const sdbs__shard *shard)
{
    sdbs__buffer_append(&map->shards, shard, sizeof(*shard));
}

static void add_entry(sdbs__buffer *entries, sdbs__tag tag, sdbs__leaf leaf, size_t shard)
{
    const sdbs__map_entry entry = {tag, leaf, shard, SDBS__NO_ENTRY};

    sdbs__buffer_append(entries, &entry, sizeof(entry));
}

void sdbs__map_add_leaf(sdbs__map *map, sdbs__tag tag, sdbs__leaf leaf)
{
    add_entry(&map->entries, tag, leaf, sdbs__map_shard_count(map) - 1);
}

const sdbs__shard *sdbs__map_take_half(sdbs__map *map, sdbs__tag tag, sdbs__leaf moving)
{
    sdbs__map_entry *entries = entries_of(map);

    for (size_t i = 0; i < sdbs__map_entry_count(map); i++) {
        if (entries[i].tag != tag || !sdbs__leaf_is_moving_half(moving, entries[i].leaf))
            continue;
        entries[i].leaf = sdbs__leaf_staying(entries[i].leaf);
        sdbs__map_edit_shard(map, entries[i].shard)->was_split = true;
        return sdbs__map_shard(map, entries[i].shard);
    }
    return NULL;
}

static int compare_to(const sdbs__map_entry *entry, sdbs__tag tag, uint64_t hash)
{
    if (entry->tag != tag)
        return entry->tag < tag ? -1 : 1;
    return sdbs__hash_compare(entry->leaf.bits, hash);
}

static int compare_entries(const void *first, const void *second)
{
    const sdbs__map_entry *other = second;

    return compare_to(first, other->tag, other->leaf.bits);
}

/* Cursors that release 0.1 saved know a shard by its label and depth. */
static uint64_t stamp_of(const sdbs__map *map, const sdbs__shard *shard)
{
    const uint64_t odd_factor = 0x9E3779B97F4A7C15U;
    const sdbs__map_entry *entry = sdbs__map_entry_at(map, shard->first_entry);

    if (shard->leaf_count == 1 && shard->label.ordinal == 0 && !shard->is_adopted)
        return entry->leaf.depth;

    uint64_t stamp = sdbs__hash(shard->place.domain, strlen(shard->place.domain));
    for (; entry; entry = sdbs__map_entry_at(map, entry->next))
        stamp = (stamp + entry->leaf.depth) * odd_factor;
    return stamp;
}

static void link_entries(sdbs__map *map)
{
    sdbs__map_entry *entries = entries_of(map);

    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        sdbs__shard *shard = sdbs__map_edit_shard(map, i);

        shard->index = i;
        shard->first_entry = SDBS__NO_ENTRY;
        shard->leaf_count = 0;
        shard->spans_tags = false;
    }
    for (size_t i = sdbs__map_entry_count(map); i-- > 0;) {
        sdbs__shard *shard = sdbs__map_edit_shard(map, entries[i].shard);

        if (shard->leaf_count++ > 0 && entries[shard->first_entry].tag != entries[i].tag)
            shard->spans_tags = true;
        entries[i].next = shard->first_entry;
        shard->first_entry = i;
    }
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++)
        sdbs__map_edit_shard(map, i)->stamp = stamp_of(map, sdbs__map_shard(map, i));
}

static bool are_halves(const sdbs__map_entry *first, const sdbs__map_entry *second)
{
    return first->shard == second->shard && first->tag == second->tag &&
           first->leaf.depth == second->leaf.depth && first->leaf.depth > 0 &&
           sdbs__leaf_is_moving_half(second->leaf,
                                     (sdbs__leaf){first->leaf.bits, first->leaf.depth - 1});
}

static void join_halves(sdbs__map *map)
{
    sdbs__map_entry *entries = entries_of(map);
    size_t kept = 0;

    for (size_t i = 0; i < sdbs__map_entry_count(map); i++) {
        entries[kept++] = entries[i];
        for (; kept > 1 && are_halves(&entries[kept - 2], &entries[kept - 1]); kept--)
            entries[kept - 2].leaf.depth--;
    }
    map->entries.length = kept * sizeof(*entries);
}

sdbs_status sdbs__map_index(sdbs__map *map)
{
    sdbs__map_entry *entries = entries_of(map);
    size_t count = sdbs__map_entry_count(map);

    if (map->shards.failed || map->entries.failed)
        return SDBS_ERR_NO_MEMORY;
    if (count > 1)
        qsort(entries, count, sizeof(*entries), compare_entries);
    for (size_t i = 1; i < count; i++) {
        if (entries[i - 1].tag == entries[i].tag &&
            sdbs__leaf_overlaps(entries[i - 1].leaf, entries[i].leaf))
            return SDBS_ERR_INVALID;
    }
    join_halves(map);
    link_entries(map);
    return SDBS_OK;
}

bool sdbs__map_copy(sdbs__map *out, const sdbs__map *map)
{
    if (map->shards.length > 0)
        sdbs__buffer_append(&out->shards, map->shards.data, map->shards.length);
    if (map->entries.length > 0)
        sdbs__buffer_append(&out->entries, map->entries.data, map->entries.length);
    return !out->shards.failed && !out->entries.failed;
}

void sdbs__map_dispose(sdbs__map *map)
{
    sdbs__buffer_dispose(&map->shards);
    sdbs__buffer_dispose(&map->entries);
}

/* The last entry of the tag that starts at or before the hash, or NULL. */
static const sdbs__map_entry *last_up_to(const sdbs__map *map, sdbs__tag tag, uint64_t hash)
{
    size_t low = 0;

    for (size_t high = sdbs__map_entry_count(map); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (compare_to(sdbs__map_entry_at(map, middle), tag, hash) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && sdbs__map_entry_at(map, low - 1)->tag == tag
               ? sdbs__map_entry_at(map, low - 1)
               : NULL;
}

const sdbs__map_entry *sdbs__map_find(const sdbs__map *map, sdbs__tag tag, uint64_t hash)
{
    const sdbs__map_entry *entry = last_up_to(map, tag, hash);

    return entry && sdbs__leaf_holds(entry->leaf, hash) ? entry : NULL;
}

/* An entry that holds the leaf or lies within it, or NULL. */
static const sdbs__map_entry *find_overlap(const sdbs__map *map, sdbs__tag tag, sdbs__leaf leaf)
{
    const sdbs__map_entry *entry = last_up_to(map, tag, sdbs__leaf_last(leaf));

    return entry && sdbs__leaf_overlaps(entry->leaf, leaf) ? entry : NULL;
}

const sdbs__shard *sdbs__map_find_domain(const sdbs__map *map, const char *domain)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        if (strcmp(sdbs__map_shard(map, i)->place.domain, domain) == 0)
            return sdbs__map_shard(map, i);
    }
    return NULL;
}

const sdbs__shard *sdbs__map_first_at(const sdbs__map *map, const char *location)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        if (strcmp(sdbs__map_shard(map, i)->place.location, location) == 0)
            return sdbs__map_shard(map, i);
    }
    return NULL;
}

static bool covers(const sdbs__map *map, sdbs__tag tag, sdbs__leaf leaf)
{
    const sdbs__map_entry *entry = find_overlap(map, tag, leaf);

    return entry &&
           (entry->leaf.depth <= leaf.depth || (covers(map, tag, sdbs__leaf_staying(leaf)) &&
                                                covers(map, tag, sdbs__leaf_moving(leaf))));
}

bool sdbs__map_is_whole(const sdbs__map *map, size_t tag_count)
{
    size_t count = sdbs__map_entry_count(map);

    for (sdbs__tag tag = 0; tag < tag_count; tag++) {
        if (!covers(map, tag, (sdbs__leaf){0}))
            return false;
    }
    return count > 0 && sdbs__map_entry_at(map, count - 1)->tag < tag_count;
}

double sdbs__map_share_of(const sdbs__map *map, size_t shard, sdbs__tag tag, sdbs__leaf leaf)
{
    const sdbs__map_entry *entry = find_overlap(map, tag, leaf);

    if (!entry || entry->leaf.depth <= leaf.depth)
        return entry && entry->shard == shard;
    return (sdbs__map_share_of(map, shard, tag, sdbs__leaf_staying(leaf)) +
            sdbs__map_share_of(map, shard, tag, sdbs__leaf_moving(leaf))) /
           2;
}

bool sdbs__map_overlaps(const sdbs__map *map, const sdbs__map *own, const sdbs__shard *shard)
{
    const sdbs__map_entry *entry = sdbs__map_entry_at(own, shard->first_entry);

    while (entry && !find_overlap(map, entry->tag, entry->leaf))
        entry = sdbs__map_entry_at(own, entry->next);
    return entry != NULL;
}

bool sdbs__map_takes_all(const sdbs__map *map, const sdbs__map *own, const sdbs__shard *shard)
{
    const sdbs__map_entry *entry = sdbs__map_entry_at(own, shard->first_entry);

    while (entry && covers(map, entry->tag, entry->leaf))
        entry = sdbs__map_entry_at(own, entry->next);
    return entry == NULL;
}

/* Adds what is left of the leaf, for the shard added last, and says whether that is all of it. */
static bool keep_remainder(sdbs__map *out, const sdbs__map *moving, sdbs__tag tag, sdbs__leaf leaf)
{
    const sdbs__map_entry *taken = find_overlap(moving, tag, leaf);

    if (!taken) {
        sdbs__map_add_leaf(out, tag, leaf);
    } else if (taken->leaf.depth > leaf.depth) {
        keep_remainder(out, moving, tag, sdbs__leaf_staying(leaf));
        keep_remainder(out, moving, tag, sdbs__leaf_moving(leaf));
    }
    return !taken;
}

static void add_less(sdbs__map *out, const sdbs__map *from, const sdbs__map *moving)
{
    for (size_t i = 0; i < sdbs__map_shard_count(from); i++) {
        const sdbs__shard *shard = sdbs__map_shard(from, i);
        size_t entries_before = out->entries.length;
        bool is_whole = true;

        sdbs__map_add_shard(out, shard);
        if (out->shards.failed)
            return;
        for (const sdbs__map_entry *entry = sdbs__map_entry_at(from, shard->first_entry); entry;
             entry = sdbs__map_entry_at(from, entry->next))
            is_whole = keep_remainder(out, moving, entry->tag, entry->leaf) && is_whole;
        if (out->entries.length == entries_before)
            out->shards.length -= sizeof(*shard);
        else if (!is_whole)
            sdbs__map_edit_shard(out, sdbs__map_shard_count(out) - 1)->was_split = true;
    }
}

sdbs_status sdbs__map_reassign(sdbs__map *map, const sdbs__map *moving)
{
    sdbs__map result = {0};

    add_less(&result, map, moving);
    add_less(&result, moving, &(sdbs__map){0});
    sdbs__map_dispose(map);
    *map = result;
    return sdbs__map_index(map);
}
