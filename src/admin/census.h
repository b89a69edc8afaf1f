/* Reading the name of every item in several domains at once, in memory that does not grow. */
#ifndef SDBS_ADMIN_CENSUS_H
#define SDBS_ADMIN_CENSUS_H

#include "domain/walk.h"
#include "route/map.h"
#include "sdbshard/adopt.h"

/* It is given the domain's shard, whose `index` is its place in the map. */
typedef void sdbs__name_fn(const sdbs__shard *shard, const sdbs_item *item, void *context);

typedef struct sdbs__census {
    sdbs__task *task;
    uint32_t timeout_ms; /* for a page of each domain */
    sdbs_census_fn *on_progress;
    void *data;
} sdbs__census;

/*
 * Sequential code. Visits the items of each shard of an indexed map, which needs no leaves. `sizes`
 * has room for each shard, or is NULL.
 */
sdbs_status sdbs__census_take(const sdbs__census *census, const sdbs__map *domains,
                              sdbs_domain_info *sizes, sdbs__name_fn *visit, void *context);

/* SDBS_ERR_CANCELLED if the callback asks to stop. */
sdbs_status sdbs__census_report(const sdbs__census *census, const sdbs_census_progress *progress);

/* Sequential code. Waits for other clients' leases to end, and reports that as progress. */
sdbs_status sdbs__census_wait(const sdbs__census *census, sdbs__time until);

#endif
