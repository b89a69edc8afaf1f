/* Making sure that a domain is empty before a table takes it, or deletes it as unused. */
#ifndef SDBS_TABLE_EMPTY_DOMAIN_H
#define SDBS_TABLE_EMPTY_DOMAIN_H

#include "engine/task.h"
#include "route/shard.h"

typedef enum sdbs__if_absent {
    SDBS__LEAVE_ABSENT,
    SDBS__CREATE_ABSENT,
    SDBS__AWAIT_ABSENT /* it has just been created */
} sdbs__if_absent;

/* SDBS_ERR_EXISTS if the domain holds items. Only SDBS__LEAVE_ABSENT does not see it exist (Q3). */
void sdbs__ensure_empty_domain(sdbs__task *parent, const sdbs_place *place,
                               sdbs__if_absent if_absent, sdbs__step *next);

/* `count` shards from the index `first`. */
typedef struct sdbs__shard_range {
    const sdbs__layout *layout;
    size_t first;
    size_t count;
    sdbs__if_absent if_absent;
    const sdbs__map *map; /* default: the layout's own */
} sdbs__shard_range;

static inline const sdbs_place *sdbs__range_place(const sdbs__shard_range *range, size_t index)
{
    return &sdbs__map_shard(range->map ? range->map : &range->layout->map, range->first + index)
                ->place;
}

/* The same for each of those. The range is borrowed until the wait ends. */
void sdbs__ensure_empty_domains(sdbs__task *parent, sdbs__shard_range *range, sdbs__step *next);

#endif
