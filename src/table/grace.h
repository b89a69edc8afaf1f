/*
 * The grace of a location is how long after its Expires it still takes a request (E1). AWS does not
 * say, so it is measured with expired reads.
 */
#ifndef SDBS_TABLE_GRACE_H
#define SDBS_TABLE_GRACE_H

#include "table/table.h"

typedef struct sdbs__grace_query {
    sdbs_place place;     /* a domain that exists there or, failing that, "" */
    uint32_t margin_ms;   /* the result is within about a tenth of this */
    uint32_t recorded_ms; /* which is kept if it is still right */
    bool is_rough;        /* a small margin is checked only to within a second, which is quicker */
} sdbs__grace_query;

/*
 * Gives a lower bound on the grace, or 0 if the margin covers it. It only reads, and may take over
 * a second. SDBS_ERR_MARGIN if the grace is over an hour.
 */
void sdbs__measure_grace(uint32_t *out_ms, sdbs__task *parent, const sdbs__grace_query *query,
                         sdbs__step *next);

/* Sequential code: measures the place's location into `out`, unless that has it already. */
sdbs_status sdbs__measure_location(sdbs__graces *out, sdbs__task *task, const sdbs__layout *layout,
                                   const sdbs_place *place, uint32_t margin_ms);

/* The same for every location that holds one of the layout's shards. */
sdbs_status sdbs__measure_locations(sdbs__graces *out, sdbs__task *task, const sdbs__layout *layout,
                                    uint32_t margin_ms);

/* The grace that this handle's writes allow for: the layout's, unless that has been seen to shrink.
 */
uint32_t sdbs__table_grace(sdbs_table *table, const sdbs__layout *layout, const char *location);

/* Waits while the handle measures a location's grace anew. The loop's tasks share that. */
void sdbs__remeasure_grace(sdbs__task *task, sdbs_table *table, const sdbs_place *place,
                           sdbs__step *next);

/*
 * Waits until no uncertain attempt at a write to this place can apply (G5), and then checks that
 * the service does refuse a request that late (E3). If it does not, this fails with
 * SDBS_ERR_MARGIN.
 */
void sdbs__wait_until_settled(sdbs__task *parent, sdbs_table *table, const sdbs_place *place,
                              const sdbs__uncertainty *uncertainty, sdbs__step *next);

#endif
