/*
 * What a backup needs beside the items: a table's shape, and a new table made from it. The common
 * errors of table.h apply.
 *
 * To back up, scan the table and take its shape after the scan, when the counter and the tags cover
 * every item that the scan saw. To restore, make the table with `restoring` set, put each item
 * under its old ID, make its indexes with sdbs_table_create_index(), and then clear that mark.
 */
#ifndef SDBSHARD_SHAPE_H
#define SDBSHARD_SHAPE_H

#include "sdbshard/table.h"

SDBS_BEGIN_DECLS

/*
 * All that decides which IDs a table has and where they go. It does not depend on the table's name.
 * Text is spelled as in the catalog, a stored format; in a shape that you fill in, NULL means "".
 */
typedef struct sdbs_table_shape {
    size_t size;
    const char *kind;      /* "tagged", "hashed" or "hashed-by" */
    const char *key;       /* the attribute of "hashed-by", or "" */
    const char *active;    /* such as "A,C,D" */
    const char *next_tag;  /* the first never used; each tag before it has a domain */
    const char *locations; /* such as ".,eu", or "" for the client's own endpoint alone */
    const char *branches;  /* the finished splits, such as "B.7=1@eu", or "" */
    uint64_t next_number;  /* the first that the counter has not given out; 0 with no counter */
    uint64_t capacity;
    uint32_t lease_ms;
    uint32_t margin_ms;
    bool random_ids; /* otherwise a table with no counter has own IDs */
    /* "", or where branches cannot say it, every domain and its leaves: "A+B=*_A.9,C=*_C". */
    const char *domains;
    const char *restoring;      /* "", or the mark of sdbs_table_mark_restoring() */
    size_t auto_grow;           /* as in sdbs_table_settings, but 0 if it is off */
    const char *const *indexes; /* the attributes that have a unique index, ready or building */
    size_t index_count;
} sdbs_table_shape;

/*
 * Reads a table's shape afresh. Free it, and with it all that it points to, with
 * sdbs_table_shape_free().
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_shape_of(sdbs_table_shape **out, sdbs_table *table,
                                         const sdbs_call_options *options, sdbs_error **err);

/* Frees a result of sdbs_table_shape_of() that no other thread is reading. Cannot fail. */
SDBS_API void sdbs_table_shape_free(sdbs_table_shape *shape);

typedef struct sdbs_shape_options {
    size_t size;
    uint32_t timeout_ms;   /* the deadline; default: the client's */
    bool ignore_locations; /* put every domain at the client's own endpoint */
    /* Spread a hashed table evenly over this many domains. Give a tagged one this many active tags,
     * by adding new ones or retiring the first. Every ID stays valid. Default: as in the shape. */
    size_t domain_count;
} sdbs_shape_options;

#define SDBS_SHAPE_OPTIONS(...) \
    (&(sdbs_shape_options){.size = sizeof(sdbs_shape_options), __VA_ARGS__})

/*
 * Creates an empty table of this shape, with its retired tags, splits and counter. Open it with
 * sdbs_table_open(). The table appears whole or not at all: a failure may leave empty domains,
 * which another call uses. It first tries the account's quota as sdbs_table_grow() does. Nothing is
 * kept of `shape`. An adopted domain that it names is left alone, and a new one takes its place.
 * It makes no index, since one is built more quickly once the items are there.
 * Errors: SDBS_ERR_INVALID for a shape that no table can have; SDBS_ERR_EXISTS if the table exists
 * or one of its domains holds items; SDBS_ERR_DOMAIN_QUOTA; SDBS_ERR_TABLE_LIMIT for more domains
 * than a layout can name. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_create_shaped(sdbs_client *client, const char *name,
                                              const sdbs_table_shape *shape,
                                              const sdbs_shape_options *options, sdbs_error **err);

/*
 * Marks a table as partly restored or, with NULL or "", as whole again. Reads and writes go on, but
 * its state is "restoring", a check counts that as a fault, and a backup refuses it. `mark` is up
 * to 64 bytes of your own that tell what is being restored; the layout gets a copy.
 * Errors: SDBS_ERR_TOO_LONG, SDBS_ERR_BAD_UTF8. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_mark_restoring(sdbs_table *table, const char *mark,
                                               const sdbs_call_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
