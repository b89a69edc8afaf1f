/*
 * A table's unique indexes, as its layout lists them (U1). Each is a hashed table of claims, whose
 * own layout says whose it is. Both tables have format 2.
 */
#ifndef SDBS_ROUTE_INDEXES_H
#define SDBS_ROUTE_INDEXES_H

#include "route/layout.h"
#include "sdbshard/index.h"

static inline size_t sdbs__index_count(const sdbs__layout *layout)
{
    return layout->indexes.length / sizeof(sdbs__index);
}

/* It is borrowed from the layout. */
static inline const sdbs__index *sdbs__index_at(const sdbs__layout *layout, size_t position)
{
    return (const sdbs__index *)(const void *)layout->indexes.data + position;
}

/* Whether writes must take claims for it (U2). */
static inline bool sdbs__index_is_kept(const sdbs__index *index)
{
    return index->state == SDBS__INDEX_BUILDING || index->state == SDBS__INDEX_READY;
}

/* Whether the table holds the claims of another's index. */
static inline bool sdbs__layout_is_index(const sdbs__layout *layout)
{
    return *layout->index_of.table != '\0';
}

const char *sdbs__index_state_name(sdbs__index_state state);

/* The index on an attribute, in any state, or NULL. `length` may be SDBS_NUL_TERMINATED. */
const sdbs__index *sdbs__index_find(const sdbs__layout *layout, const char *attribute,
                                    size_t length);

/* This layout's entry for an index that another one showed, or NULL if it has been removed. */
const sdbs__index *sdbs__index_find_same(const sdbs__layout *layout, const sdbs__index *index);

/* The same as sdbs__index_find(), in a successor that is being edited. */
sdbs__index *sdbs__index_edit(sdbs__layout *layout, const char *attribute);

/*
 * Adds an index to a successor, as creating and with no identity. Its table is named
 * <table>_index-<version>, which no other index of this table has had and no tag can have. The
 * caller sees to format 2, and sets the identity before the index is kept.
 * Errors: SDBS_ERR_EXISTS, SDBS_ERR_TABLE_LIMIT, SDBS_ERR_INVALID and those of a bad name.
 */
sdbs_status sdbs__layout_add_index(sdbs__layout *layout, const char *attribute, sdbs_error *error);

/* `index` is one of the successor's own. */
void sdbs__layout_remove_index(sdbs__layout *layout, const sdbs__index *index);

/* Whether `name` is one that an index of table `owner` could give its table. */
bool sdbs__is_index_table_name(const char *name, const char *owner);

/* The reverse. False if no index could give its table that name. */
bool sdbs__index_owner_name(char out[SDBS_MAX_TABLE_NAME + 1], const char *name);

/* The index whose table has that name, or NULL. */
const sdbs__index *sdbs__index_find_by_table(const sdbs__layout *owner, const char *name);

/* A name proves nothing (D1). Either identity does, and a recovery changes only one of them. */
bool sdbs__is_table_of_index(const sdbs__layout *layout, const sdbs__layout *owner,
                             const sdbs__index *index);

/* What the layout of an index's table says of it. */
sdbs__index_link sdbs__index_mark(const sdbs__layout *owner, const sdbs__index *index);

/*
 * The fields `indexes` and `index_of`, a stored format. Parsing gives SDBS_ERR_INVALID or
 * SDBS_ERR_NO_MEMORY, and keeps the indexes that come before the flaw.
 */
void sdbs__indexes_print(sdbs__buffer *out, const sdbs__layout *layout);
sdbs_status sdbs__indexes_parse(sdbs__layout *layout, const char *text);
void sdbs__index_mark_print(sdbs__buffer *out, const sdbs__layout *layout);
bool sdbs__index_mark_parse(sdbs__layout *layout, const char *text);

#endif
