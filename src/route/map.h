/*
 * A table from leaves to domains (F2). Each tag of a tagged table is a trie of its own. A hashed
 * table is one trie, under tag 0.
 */
#ifndef SDBS_ROUTE_MAP_H
#define SDBS_ROUTE_MAP_H

#include "base/buffer.h"
#include "route/leaf.h"
#include "route/tag.h"
#include "sdbshard/table.h"

#define SDBS__NO_ENTRY SIZE_MAX

/* A domain of a table. */
typedef struct sdbs__shard {
    sdbs_place place;
    sdbs__label label; /* what its name says; of an adopted domain, only the tag is set */
    bool is_adopted;   /* the table did not make it, and no migration deletes it (M3) */
    bool was_split;    /* so it has held items that it does not own now */

    /* sdbs__map_index() sets these. */
    size_t index;
    size_t first_entry; /* or SDBS__NO_ENTRY */
    size_t leaf_count;
    bool spans_tags;
    uint64_t stamp; /* with the label, this tells it from any other shard or set of leaves */
} sdbs__shard;

typedef struct sdbs__map_entry {
    sdbs__tag tag;
    sdbs__leaf leaf;
    size_t shard;
    size_t next; /* the shard's next entry, or SDBS__NO_ENTRY */
} sdbs__map_entry;

/* Zeroed, it is empty. After adding to it, index it before anything is looked up. */
typedef struct sdbs__map {
    sdbs__buffer shards;
    sdbs__buffer entries; /* by tag, and then in the order of the trie */
} sdbs__map;

static inline size_t sdbs__map_shard_count(const sdbs__map *map)
{
    return map->shards.length / sizeof(sdbs__shard);
}

static inline const sdbs__shard *sdbs__map_shard(const sdbs__map *map, size_t index)
{
    return (const sdbs__shard *)(const void *)map->shards.data + index;
}

static inline sdbs__shard *sdbs__map_edit_shard(sdbs__map *map, size_t index)
{
    return (sdbs__shard *)(void *)map->shards.data + index;
}

static inline size_t sdbs__map_entry_count(const sdbs__map *map)
{
    return map->entries.length / sizeof(sdbs__map_entry);
}

/* NULL for SDBS__NO_ENTRY, so that a loop can follow `next`. */
static inline const sdbs__map_entry *sdbs__map_entry_at(const sdbs__map *map, size_t index)
{
    return index == SDBS__NO_ENTRY
               ? NULL
               : (const sdbs__map_entry *)(const void *)map->entries.data + index;
}

/* Lack of memory in these two shows in sdbs__map_index(). A leaf goes to the shard added last. */
void sdbs__map_add_shard(sdbs__map *map, const sdbs__shard *shard);
void sdbs__map_add_leaf(sdbs__map *map, sdbs__tag tag, sdbs__leaf leaf);

/* Takes the moving half from the leaf that has it, and gives that leaf's shard, or NULL. */
const sdbs__shard *sdbs__map_take_half(sdbs__map *map, sdbs__tag tag, sdbs__leaf moving);

/* Sorts the leaves, and joins a shard's halves. SDBS_ERR_INVALID if two overlap, or no memory. */
sdbs_status sdbs__map_index(sdbs__map *map);

/* Fills a zeroed map; false for lack of memory. Dispose of it in any case. */
bool sdbs__map_copy(sdbs__map *out, const sdbs__map *map);
void sdbs__map_dispose(sdbs__map *map);

/* The entry whose leaf holds the hash, or NULL. */
const sdbs__map_entry *sdbs__map_find(const sdbs__map *map, sdbs__tag tag, uint64_t hash);

/* The shard with this domain name, or NULL. */
const sdbs__shard *sdbs__map_find_domain(const sdbs__map *map, const char *domain);

/* The first shard at this location, or NULL. */
const sdbs__shard *sdbs__map_first_at(const sdbs__map *map, const char *location);

/* Whether every hash of each of the first `tag_count` tags, and nothing else, has a shard. */
bool sdbs__map_is_whole(const sdbs__map *map, size_t tag_count);

/* How much of a leaf one shard of the map holds, from 0 to 1. */
double sdbs__map_share_of(const sdbs__map *map, size_t shard, sdbs__tag tag, sdbs__leaf leaf);

/* Whether the map holds any, or all, of what a shard of `own` holds. */
bool sdbs__map_overlaps(const sdbs__map *map, const sdbs__map *own, const sdbs__shard *shard);
bool sdbs__map_takes_all(const sdbs__map *map, const sdbs__map *own, const sdbs__shard *shard);

/*
 * Gives the leaves of `moving` to its shards, which join the map. A shard that is left with no leaf
 * goes. It fails as sdbs__map_index() does, and then the map is fit only for disposal.
 */
sdbs_status sdbs__map_reassign(sdbs__map *map, const sdbs__map *moving);

#endif
