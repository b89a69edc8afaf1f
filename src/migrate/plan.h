/*
 * Each kind of migration, as the destinations that it has (M1). Each function fills a zeroed map,
 * which is left empty if nothing needs to move. A NULL location is the usual one for that kind.
 */
#ifndef SDBS_MIGRATE_PLAN_H
#define SDBS_MIGRATE_PLAN_H

#include "route/shard.h"

/* Half of each of the shard's leaves goes to one new domain. */
sdbs_status sdbs__plan_split(sdbs__map *out, const sdbs__layout *layout, const sdbs__shard *shard,
                             const char *location, sdbs_error *error);

/* A hashed table becomes `count` even domains. One that is already right stays. */
sdbs_status sdbs__plan_reshard(sdbs__map *out, const sdbs__layout *layout, size_t count,
                               const char *location, sdbs_error *error);

/*
 * Adds one destination for all that those shards hold. With one shard that is a move, and with
 * several a merge. It may be called again on the same map, for other shards.
 */
sdbs_status sdbs__plan_join(sdbs__map *out, const sdbs__layout *layout,
                            const sdbs__shard *const *shards, size_t count, const char *location,
                            sdbs_error *error);

#endif
