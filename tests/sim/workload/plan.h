/* The shape of a run: its table, its servers and its clients. */
#ifndef SIM_PLAN_H
#define SIM_PLAN_H

#include "kernel/network.h"
#include "sdbshard/table.h"

/* A zero turns a thing off, so a scenario names only what it wants. */
typedef struct sim_plan {
    sdbs_table_kind kind;
    bool own_ids;
    bool random_ids;
    size_t domains;
    bool spans_locations; /* its domains take both locations in turn */
    bool adopts;          /* the first table is made of domains that exist */
    uint32_t lease_ms;
    uint32_t margin_ms;

    sim_latency latency;
    unsigned fault_per_mille; /* of the mock's random faults together */
    int64_t late_ms;          /* also of a slow reply */
    int64_t stale_ms;
    int64_t tolerance_ms;
    int64_t page_items;
    int64_t write_rate;
    int64_t domain_bytes;
    bool fills_domains; /* now and then, whatever their size */
    int64_t appear_ms;
    bool reaches_quota; /* of domains, now and then */

    sim_time clock_spread; /* how far off a server's or client's date may be */
    int64_t drift_ppm;     /* the most that a client has */
    unsigned preemption_per_mille;
    bool varies_options;       /* clients and calls get odd limits and deadlines */
    uint8_t combining_percent; /* of the clients have `combine_writes` */

    uint8_t hot_items;         /* most calls go to this many of the newest items */
    uint8_t update_percent;    /* of the single writes */
    uint8_t hot_extras;        /* an index comes and goes, and puts contend for this many values */
    uint8_t new_extra_percent; /* of those puts bring a new value, */
    uint8_t careful_percent;   /* and this many while there is no index */
} sim_plan;

/* Draws one that stays within what docs/reliability.md assumes. */
sim_plan sim_plan_draw(void);

/* One in which writes wait for their domain for so long that their fences and layouts differ. */
sim_plan sim_plan_draw_for_combining(void);

/* These two have so few items and values that races are common. The second has an index. */
sim_plan sim_plan_draw_for_updates(void);
sim_plan sim_plan_draw_for_indexes(void);

void sim_plan_trace(const sim_plan *plan);

/* The lease and the margin: how long it takes to publish a layout. */
sim_time sim_publish_time(const sim_plan *plan);

#endif
