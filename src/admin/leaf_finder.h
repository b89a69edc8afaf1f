/*
 * Working out which domain holds which leaves, from the items that each was seen to hold (D4). It
 * does no I/O. Each tag's hashes are cut into cells, and a cell remembers only the domain that has
 * items in it, so memory does not grow with the items.
 */
#ifndef SDBS_ADMIN_LEAF_FINDER_H
#define SDBS_ADMIN_LEAF_FINDER_H

#include "base/text.h"
#include "route/shard.h"

#define SDBS__GAP_ADVICE                                                                         \
    "give all the table's locations with --locations, and its adopted domains with --from; or, " \
    "if those items are gone for good, add --allow-gaps"

/* A domain that may be the table's. */
typedef struct sdbs__holder {
    sdbs__shard shard;
    bool is_new;     /* it has yet to be created, for leaves that no other can take */
    bool is_twin;    /* it is empty, and another location has a domain of its name */
    bool has_leaves; /* so it is in the map */
    uint64_t items;
    sdbs__tag last_tag; /* of its items */
    bool has_own_tag;   /* some of its items have the tag in its name */
    struct sdbs__extreme {
        size_t cell;
        sdbs__short_text item;
    } first, last;
} sdbs__holder;

typedef struct sdbs__seen_tag {
    uint16_t *cells; /* in the order of the trie: a holder's index plus one, or 0 */
    uint64_t items;
    uint64_t least_number;
    uint64_t highest_number;
} sdbs__seen_tag;

/* Set the layout of a zeroed struct. */
typedef struct sdbs__leaf_finder {
    sdbs__layout *layout;
    sdbs__buffer holders;
    sdbs__buffer tags;
    sdbs__buffer leaves;
    sdbs_id highest; /* the ID with the highest number; empty if there are no items */
    /* The first reason why the items cannot be one table's. */
    sdbs_error flaw;
    const sdbs__holder *rivals[2]; /* if the failure is that two hold items of one leaf */
} sdbs__leaf_finder;

static inline size_t sdbs__holder_count(const sdbs__leaf_finder *finder)
{
    return finder->holders.length / sizeof(sdbs__holder);
}

static inline sdbs__holder *sdbs__holder_at(const sdbs__leaf_finder *finder, size_t index)
{
    return (sdbs__holder *)(void *)finder->holders.data + index;
}

/* Makes each shard a holder, with the same index. */
sdbs_status sdbs__leaf_finder_start(sdbs__leaf_finder *finder, const sdbs__map *domains,
                                    sdbs_error *error);

/* Takes note of an item. It is an sdbs__name_fn for the finder. */
void sdbs__leaf_finder_note(const sdbs__shard *shard, const sdbs_item *item, void *context);

/*
 * Fills the layout's empty map with every tag that was seen, and at least `least_tags`, and gives
 * their count in `tag_count`. The layout needs its version, which names any new domain. Without
 * `allow_gaps`, SDBS_ERR_NO_SUCH_DOMAIN if a domain seems to be missing.
 */
sdbs_status sdbs__leaf_finder_solve(sdbs__tag *tag_count, sdbs__leaf_finder *finder,
                                    sdbs__tag least_tags, bool allow_gaps, sdbs_error *error);

/* For a tag of the solved map. */
static inline sdbs__seen_tag *sdbs__seen_tag_at(const sdbs__leaf_finder *finder, sdbs__tag tag)
{
    return (sdbs__seen_tag *)(void *)finder->tags.data + tag;
}

void sdbs__leaf_finder_dispose(sdbs__leaf_finder *finder);

#endif
