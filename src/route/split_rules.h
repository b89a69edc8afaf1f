/*
 * What a split means for each read and write, as pure functions of the layout. Clients ask these,
 * and test no phase themselves. docs/protocol.md has the rules that the labels name.
 */
#ifndef SDBS_ROUTE_SPLIT_RULES_H
#define SDBS_ROUTE_SPLIT_RULES_H

#include "route/shard.h"

typedef enum sdbs__write_rule {
    SDBS__WRITE_DIRECTLY,
    SDBS__JOURNAL_FIRST,  /* C1 */
    SDBS__WAIT_FOR_SWITCH /* C2 */
} sdbs__write_rule;

sdbs__write_rule sdbs__rule_for_write(const sdbs__layout *layout, const sdbs_id *id);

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

static inline bool sdbs__is_splitting(const sdbs__layout *layout)
{
    return layout->split.phase != SDBS_SPLIT_NONE;
}

static inline bool sdbs__is_frozen(const sdbs__layout *layout)
{
    return layout->split.phase == SDBS_SPLIT_FROZEN;
}

/* Whether that split is the layout's own. */
static inline bool sdbs__split_is(const sdbs__layout *layout, uint64_t split_id)
{
    return sdbs__is_splitting(layout) && layout->split.branch.split_id == split_id;
}

/* Edits a layout to hold this split, or none. In format 2, a split has the shortest lease (L3). */
void sdbs__split_set(sdbs__layout *layout, const sdbs__split *split);

/* Edits a layout to abort that split (S7). False if it has switched, is aborted or is over. */
bool sdbs__split_abort(sdbs__layout *layout, uint64_t split_id);

typedef struct sdbs__split_places {
    sdbs_place source;
    sdbs_place destination;
    sdbs_place journal;
} sdbs__split_places;

/* The layout must have a split. */
void sdbs__split_locate(sdbs__split_places *out, const sdbs__layout *layout);

/* It borrows from `places`. */
sdbs_split_info sdbs__split_describe(const sdbs__split *split, const sdbs__split_places *places);

#endif
