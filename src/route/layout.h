/*
 * A table's layout: all that a client needs to find an item. Once shared, a layout never changes;
 * a change edits a successor.
 */
#ifndef SDBS_ROUTE_LAYOUT_H
#define SDBS_ROUTE_LAYOUT_H

#include <stdatomic.h>

#include "route/active.h"
#include "route/map.h"
#include "sdbshard/split.h"

enum {
    SDBS__IDENTITY_LENGTH = 32,
    SDBS__MAX_BRANCHES = 1000,
    SDBS__MAX_JOURNALS = 32,
    SDBS__MAX_GRACES = 32,
    SDBS__MAX_RESTORE_MARK = 64,
    SDBS__MIN_LEASE_MS = 2000,
    SDBS__DEFAULT_LEASE_MS = 10000,
    SDBS__DEFAULT_MARGIN_MS = 3000,
    SDBS__MAX_WAIT_MS = 3600000 /* for the lease, the margin and a grace */
};

typedef enum sdbs__table_state {
    SDBS__CREATING,
    SDBS__STABLE,
    SDBS__DROPPING,
    SDBS__ABANDONING /* dropping a table whose items stay: it is forgotten, or never was stable */
} sdbs__table_state;

/* Where an insert's number comes from. */
typedef enum sdbs__id_source {
    SDBS__COUNTER_IDS,
    SDBS__OWN_IDS,
    SDBS__RANDOM_IDS /* needs format 2 */
} sdbs__id_source;

typedef struct sdbs__location_name {
    char text[SDBS_MAX_LOCATION_NAME + 1]; /* "" for the client's own endpoint */
} sdbs__location_name;

/* How long after its Expires a location still takes a request (E1). */
typedef struct sdbs__grace {
    sdbs__location_name location;
    uint32_t ms;
} sdbs__grace;

typedef struct sdbs__graces {
    size_t count;
    sdbs__grace of[SDBS__MAX_GRACES];
} sdbs__graces;

/* Leaves on their way to new domains (M1). A split is the smallest case. */
typedef struct sdbs__migration {
    sdbs_split_phase phase;
    unsigned round;
    uint64_t owner; /* a random number of the process that began it */
    uint64_t id;    /* the version that began it; its domains are named after that */
    unsigned journal_count;
    sdbs__map destinations; /* once it has switched, these are in the layout's map too */
    sdbs__map sources;      /* without their leaves */
} sdbs__migration;

/* An indexed attribute, and the other of the index's two tables. */
typedef struct sdbs__index_link {
    char attribute[SDBS_MAX_TEXT_BYTES + 1];
    char table[SDBS_MAX_TABLE_NAME + 1];
    char identity[SDBS__IDENTITY_LENGTH + 1];
} sdbs__index_link;

typedef enum sdbs__index_state {
    SDBS__INDEX_CREATING, /* its table may not exist yet, nor have an identity */
    SDBS__INDEX_BUILDING, /* writes keep it */
    SDBS__INDEX_READY,    /* look-ups use it too */
    SDBS__INDEX_DROPPING  /* nothing uses it, and its table may be gone */
} sdbs__index_state;

typedef struct sdbs__index {
    sdbs__index_link link; /* to the table of its claims */
    sdbs__index_state state;
} sdbs__index;

typedef struct sdbs__layout {
    atomic_size_t references;
    char table[SDBS_MAX_TABLE_NAME + 1];
    char identity[SDBS__IDENTITY_LENGTH + 1];
    unsigned format; /* 1 until something needs 2 (F1) */
    uint64_t version;
    sdbs__table_state state;
    sdbs_table_kind kind;
    char key[SDBS_MAX_TEXT_BYTES + 1];
    sdbs__id_source ids;
    uint32_t margin_ms;
    /* See timing.h. In format 1 the first three are equal, and the rest zero. */
    uint32_t lease_ms;       /* that clients take now */
    uint32_t own_lease_ms;   /* that they take while there is no split */
    uint32_t wait_ms;        /* the longest that anyone may still hold */
    uint64_t timing_version; /* at which the lease or a grace last changed */
    sdbs__graces graces;
    uint64_t capacity;
    size_t auto_grow;        /* the most domains that throttling may bring, or 0 */
    sdbs_active_list active; /* in a hashed table, all its first domains */
    size_t location_count;   /* at least 1; new tags take them in turn */
    sdbs__location_name locations[SDBS_MAX_TABLE_LOCATIONS];
    sdbs__map map;
    sdbs__tag mapped_tags; /* those before it are in the map; see sdbs__layout_map_tags() */
    sdbs__migration migration;
    char restoring[SDBS__MAX_RESTORE_MARK + 1]; /* "", or what an unfinished restore reads from */
    /* See indexes.h. */
    sdbs__buffer indexes;      /* an array of sdbs__index */
    sdbs__index_link index_of; /* zeroed unless this table holds an index's claims */
} sdbs__layout;

/* A blank layout with one reference, or NULL for lack of memory. */
sdbs__layout *sdbs__layout_new(const char *table);

/* An editable copy with the next version. */
sdbs_status sdbs__layout_successor(sdbs__layout **out, const sdbs__layout *layout,
                                   sdbs_error *error);

sdbs__layout *sdbs__layout_retain(sdbs__layout *layout);
void sdbs__layout_release(sdbs__layout *layout);

/* Leaves it zeroed, which is no migration. */
void sdbs__migration_dispose(sdbs__migration *migration);

/* Whether a C string starts with as many lower-case hex digits as an identity has, and no more. */
bool sdbs__starts_with_identity(const char *text);

bool sdbs__layout_same_table(const sdbs__layout *a, const sdbs__layout *b);
bool sdbs__layout_is_dropping(const sdbs__layout *layout);

/* A lease above the default was chosen to ride out outages of the catalog (L4). */
static inline bool sdbs__layout_has_long_lease(const sdbs__layout *layout)
{
    return layout->own_lease_ms > SDBS__DEFAULT_LEASE_MS;
}

/* Fails with SDBS_ERR_NO_SUCH_TAG, saying which tags there are. */
sdbs_status sdbs__layout_no_such_tag(const sdbs__layout *layout, sdbs__tag tag, sdbs_error *error);

#endif
