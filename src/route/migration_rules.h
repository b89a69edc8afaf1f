/*
 * What a migration means for each read and write, as pure functions of the layout. Clients ask
 * these, and test no phase themselves. docs/protocol.md has the rules that the labels name.
 */
#ifndef SDBS_ROUTE_MIGRATION_RULES_H
#define SDBS_ROUTE_MIGRATION_RULES_H

#include "route/shard.h"

typedef enum sdbs__write_rule {
    SDBS__WRITE_DIRECTLY,
    SDBS__JOURNAL_FIRST,  /* C1 */
    SDBS__WAIT_FOR_SWITCH /* C2 */
} sdbs__write_rule;

sdbs__write_rule sdbs__rule_for_write(const sdbs__layout *layout, const sdbs_id *id);

/* Whether any write to the shard waits for a switch. */
bool sdbs__shard_is_frozen(const sdbs__layout *layout, const sdbs__shard *shard);

typedef struct sdbs__read_rules {
    bool must_be_consistent; /* a stale view could show what the table never held (C5) */
    bool needs_later_lease;  /* the domain may lose the item at any moment (C3) */
    bool has_old_copies;     /* the domain still holds items that have moved away (C4) */
} sdbs__read_rules;

/* For a get from the item's own shard, and for a select, or a count, from any shard. */
sdbs__read_rules sdbs__rules_for_get(const sdbs__layout *layout, const sdbs_id *id);
sdbs__read_rules sdbs__rules_for_select(const sdbs__layout *layout, const sdbs__shard *shard,
                                        bool is_count);

/* Whether the item has just moved away from the shard, which has yet to delete its copy. */
bool sdbs__is_old_copy(const sdbs__layout *layout, const sdbs__shard *shard, const sdbs_id *id);

static inline bool sdbs__is_migrating(const sdbs__layout *layout)
{
    return layout->migration.phase != SDBS_SPLIT_NONE;
}

static inline bool sdbs__is_frozen(const sdbs__layout *layout)
{
    return layout->migration.phase == SDBS_SPLIT_FROZEN;
}

/* Whether that migration is the layout's own. */
static inline bool sdbs__migration_is(const sdbs__layout *layout, uint64_t id)
{
    return sdbs__is_migrating(layout) && layout->migration.id == id;
}

/* Whether it moves part of one domain to one other. */
bool sdbs__migration_is_split(const sdbs__layout *layout);

/* The domain's journal, for a source of the layout's migration, and each journal in turn. */
sdbs_place sdbs__journal_of(const sdbs__layout *layout, const sdbs__shard *source);
sdbs_place sdbs__journal_at(const sdbs__layout *layout, size_t index);

/* It borrows from the layout. */
sdbs_split_info sdbs__migration_describe(const sdbs__layout *layout);

/*
 * These edit a layout. The first begins a migration of the leaves in `migration.destinations`,
 * whose shards need only a location and a tag. It names them after the layout's version (S1), and
 * in format 2 it takes the shortest lease (L3). The second moves it to another phase, and
 * SDBS_SPLIT_NONE ends it.
 */
sdbs_status sdbs__migration_begin(sdbs__layout *layout, uint64_t owner, sdbs_error *error);
sdbs_status sdbs__migration_advance(sdbs__layout *layout, sdbs_split_phase phase, unsigned round,
                                    sdbs_error *error);

/* Edits a layout to abort that migration (S7). False if it has switched, is aborted or is over. */
bool sdbs__migration_abort(sdbs__layout *layout, uint64_t id);

#endif
