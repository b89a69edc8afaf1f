/* Which domain holds what. Code above this layer makes no domain name of its own. */
#ifndef SDBS_ROUTE_SHARD_H
#define SDBS_ROUTE_SHARD_H

#include "route/layout.h"

/* A domain, and the part of the table that it holds. */
typedef struct sdbs__shard {
    size_t index; /* in this layout: each tag's first domain, then the branches */
    sdbs__tag tag;
    uint64_t split_id; /* as in its branch; 0 for a tag's first domain */
    sdbs__leaf leaf;
    bool was_split; /* so it has held items that it does not own now */
    sdbs_place place;
} sdbs__shard;

size_t sdbs__shard_count(const sdbs__layout *layout);
void sdbs__shard_at(sdbs__shard *out, const sdbs__layout *layout, size_t index);

/* Where a tag's first domain is, or will be. */
sdbs_place sdbs__tag_place(const sdbs__layout *layout, sdbs__tag tag);

/*
 * Puts a tag that is not in use yet at another of the table's locations, and leaves all earlier
 * tags where they are (R4). `choice` counts those others from 0. It must be possible.
 */
void sdbs__tag_relocate(sdbs__layout *layout, sdbs__tag tag, size_t choice);

/* Whether there is such a choice, and the list of locations can be made long enough to say so. */
bool sdbs__tag_can_relocate(const sdbs__layout *layout, sdbs__tag tag, size_t choice);

/* A domain that only tries an account's quota, and that no tag or split can have (Q1). */
sdbs_place sdbs__scratch_place(const sdbs__layout *layout, const char *location, uint16_t number);
bool sdbs__scratch_of_domain(uint16_t *number, const sdbs__layout *layout, const char *domain);

sdbs_place sdbs__branch_place(const sdbs__layout *layout, const sdbs__branch *branch);

/* The end of an item's name that places it: its key, or else the whole name. */
const char *sdbs__item_key(const sdbs__layout *layout, const char *name, size_t length);
uint64_t sdbs__item_hash(const sdbs__layout *layout, const char *name, size_t length);

/* The index of the shard for a hash. The tag counts only in a tagged table, and must be known. */
size_t sdbs__shard_index(const sdbs__layout *layout, sdbs__tag tag, uint64_t hash);

/* The index of the shard that owns an ID; false if the layout does not know its tag. */
bool sdbs__shard_index_of(size_t *out, const sdbs__layout *layout, const sdbs_id *id);

/* The same, with the whole shard. */
bool sdbs__shard_of(sdbs__shard *out, const sdbs__layout *layout, const sdbs_id *id);

/* Finds a shard by what no change of layout alters. */
bool sdbs__shard_find(sdbs__shard *out, const sdbs__layout *layout, sdbs__tag tag,
                      uint64_t split_id);

/* Whether they are the same domain. */
bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b);

/* The shard of which the branch would be the moving half; false if there is none. */
bool sdbs__shard_to_split(sdbs__shard *out, const sdbs__layout *layout, const sdbs__branch *branch);

#endif
