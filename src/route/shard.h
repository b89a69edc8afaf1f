/* Which domain holds what. Code above this layer makes no domain name of its own. */
#ifndef SDBS_ROUTE_SHARD_H
#define SDBS_ROUTE_SHARD_H

#include "route/layout.h"

static inline size_t sdbs__shard_count(const sdbs__layout *layout)
{
    return sdbs__map_shard_count(&layout->map);
}

/* It is borrowed from the layout, and its index holds only in that one. */
static inline const sdbs__shard *sdbs__shard_at(const sdbs__layout *layout, size_t index)
{
    return sdbs__map_shard(&layout->map, index);
}

sdbs_place sdbs__label_place(const sdbs__layout *layout, sdbs__label label, const char *location);

/* Where a tag's first domain goes. */
sdbs_place sdbs__tag_place(const sdbs__layout *layout, sdbs__tag tag);

/* Gives each tag that the active list has gained its first domain, at the end of the map. */
sdbs_status sdbs__layout_map_tags(sdbs__layout *layout, sdbs_error *error);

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

/* The end of an item's name that places it: its key, or else the whole name. */
const char *sdbs__item_key(const sdbs__layout *layout, const char *name, size_t length);
uint64_t sdbs__item_hash(const sdbs__layout *layout, const char *name, size_t length);

/* An ID's entry in one of the layout's maps, or NULL. */
const sdbs__map_entry *sdbs__map_find_id(const sdbs__map *map, const sdbs__layout *layout,
                                         const sdbs_id *id);

/* The same for any item that was found in `holder`, even one whose name is no ID. */
const sdbs__map_entry *sdbs__map_find_item(const sdbs__map *map, const sdbs__layout *layout,
                                           const sdbs__shard *holder, const sdbs_item *item);

/* Whether a shard that was split still owns an item that it holds, so that queries show it (C4). */
bool sdbs__shard_shows(const sdbs__layout *layout, const sdbs__shard *holder,
                       const sdbs_item *item);

/* The shard that owns an ID; NULL if the layout does not know its tag. */
const sdbs__shard *sdbs__shard_of(const sdbs__layout *layout, const sdbs_id *id);

/* The same for an item's name, which it parses into `id`; NULL unless that is spelled as one. */
const sdbs__shard *sdbs__shard_of_name(sdbs_id *id, const sdbs__layout *layout, const char *name,
                                       size_t length);

/* The shard with this label and stamp, which then holds just what it held. NULL if there is none.
 */
const sdbs__shard *sdbs__shard_find(const sdbs__layout *layout, sdbs__tag tag, uint64_t migration,
                                    uint64_t stamp);

/* Whether the layout has the shard, with the same leaves. */
bool sdbs__shard_is_unchanged(const sdbs__layout *layout, const sdbs__shard *shard);

/* The shard that a user means by a name, which may leave out the table's, as in "B". */
sdbs_status sdbs__shard_argument(const sdbs__shard **out, const sdbs__layout *layout,
                                 const char *domain, sdbs_error *error);

/* Whether they are the same domain. */
bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b);

/* Whether new items go there. */
bool sdbs__shard_is_active(const sdbs__layout *layout, const sdbs__shard *shard);

#endif
