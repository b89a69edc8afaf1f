/*
 * A table's layout: all that a client needs to find an item. Once shared, a layout never changes;
 * a change edits a successor.
 *
 * Code above this layer asks the layout for shards, and makes no domain name from a tag itself.
 */
#ifndef SDBS_ROUTE_LAYOUT_H
#define SDBS_ROUTE_LAYOUT_H

#include <stdatomic.h>

#include "route/active.h"
#include "sdbshard/table.h"

enum {
    SDBS__IDENTITY_LENGTH = 32,
    SDBS__MIN_LEASE_MS = 2000,
    SDBS__MAX_WAIT_MS = 3600000 /* for the lease, and for the margin */
};

typedef enum sdbs__table_state {
    SDBS__CREATING,
    SDBS__STABLE,
    SDBS__DROPPING,
    SDBS__ABANDONING /* dropping a table that was never stable, so any items are not its own */
} sdbs__table_state;

typedef struct sdbs__layout {
    atomic_size_t references;
    char table[SDBS_MAX_TABLE_NAME + 1];
    char identity[SDBS__IDENTITY_LENGTH + 1];
    uint64_t version;
    sdbs__table_state state;
    bool own_ids;
    uint32_t lease_ms;
    uint32_t margin_ms;
    uint64_t capacity;
    sdbs_active_list active;
} sdbs__layout;

/* A domain, and the part of the table that it holds. */
typedef struct sdbs__shard {
    size_t index;
    sdbs__tag tag;
    sdbs__domain_name domain;
} sdbs__shard;

/* A blank layout with one reference, or NULL for lack of memory. */
sdbs__layout *sdbs__layout_new(const char *table);

/* An editable copy with the next version. */
sdbs_status sdbs__layout_successor(sdbs__layout **out, const sdbs__layout *layout,
                                   sdbs_error *error);

sdbs__layout *sdbs__layout_retain(sdbs__layout *layout);
void sdbs__layout_release(sdbs__layout *layout);

bool sdbs__layout_same_table(const sdbs__layout *a, const sdbs__layout *b);
bool sdbs__layout_is_going(const sdbs__layout *layout);

size_t sdbs__layout_shard_count(const sdbs__layout *layout);
void sdbs__layout_shard(sdbs__shard *out, const sdbs__layout *layout, size_t index);

/* The shard that owns an ID; false if the layout does not know its tag. */
bool sdbs__layout_locate(sdbs__shard *out, const sdbs__layout *layout, const sdbs_id *id);

bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b);

/* Fails with SDBS_ERR_NO_SUCH_TAG, saying which tags there are. */
sdbs_status sdbs__layout_no_such_tag(const sdbs__layout *layout, sdbs__tag tag, sdbs_error *error);

#endif
