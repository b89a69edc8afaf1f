/* A layout as the attributes of one catalog item: a stored format, in docs/placement.md. */
#ifndef SDBS_ROUTE_LAYOUT_CODEC_H
#define SDBS_ROUTE_LAYOUT_CODEC_H

#include "route/layout.h"

#define SDBS__VERSION_FIELD "version"

/*
 * The stored version, which a change names in its condition. It includes the identity, so that a
 * change meant for a dropped table cannot apply to a new table of the same name.
 */
typedef struct sdbs__version_text {
    char text[64];
} sdbs__version_text;
sdbs__version_text sdbs__layout_version_text(const sdbs__layout *layout);

/* The pairs that turn `previous`, which may be NULL, into `layout`; NULL for lack of memory. */
sdbs_item *sdbs__layout_encode(const sdbs__layout *layout, const sdbs__layout *previous);

/* Refuses, with SDBS_ERR_BAD_LAYOUT, whatever it does not fully understand. */
sdbs_status sdbs__layout_decode(sdbs__layout **out, const char *table, const sdbs_item *item,
                                sdbs_error *error);

/*
 * For a recovery: the settings, active list, domains and indexes that can still be read from a
 * damaged item. The rest stays zero, and the map may have holes. It fails only for lack of memory.
 */
sdbs_status sdbs__layout_salvage(sdbs__layout **out, const char *table, const sdbs_item *item,
                                 sdbs_error *error);
bool sdbs__layout_is_from_later_release(const sdbs_item *item);

/* Whether such an item has the name as a word, outside the fields that are known to hold none. */
bool sdbs__layout_may_name(const sdbs_item *item, const char *domain);

const char *sdbs__state_name(sdbs__table_state state);
const char *sdbs__kind_name(sdbs_table_kind kind);
bool sdbs__kind_parse(sdbs_table_kind *out, const char *name);

/* SDBS_ERR_TABLE_LIMIT unless the layout can be stored. Only such a one may be encoded. */
sdbs_status sdbs__layout_check_size(const sdbs__layout *layout, sdbs_error *error);

#endif
