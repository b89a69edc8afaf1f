/* What the split in a layout means for domains and items. The layout must have one, unless noted.
 */
#ifndef SDBS_ROUTE_SPLIT_H
#define SDBS_ROUTE_SPLIT_H

#include "route/shard.h"

typedef struct sdbs__split_places {
    sdbs_place source;
    sdbs_place destination;
    sdbs_place journal;
} sdbs__split_places;

void sdbs__split_locate(sdbs__split_places *out, const sdbs__layout *layout);

/* It borrows from `places`. */
sdbs_split_info sdbs__split_describe(const sdbs__split *split, const sdbs__split_places *places);

/* These take any layout: the phase if the item is moving, or the shard is the source; else none. */
sdbs_split_phase sdbs__split_phase_of_item(const sdbs__layout *layout, const sdbs_id *id);
sdbs_split_phase sdbs__split_phase_of_shard(const sdbs__layout *layout, const sdbs__shard *shard);

/* Whether the split that began at version `split_id` is the layout's. */
static inline bool sdbs__split_is(const sdbs__layout *layout, uint64_t split_id)
{
    return layout->split.phase != SDBS_SPLIT_NONE && layout->split.branch.split_id == split_id;
}

#endif
