/* The servers, tables and processes of this run. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "check/check.h"
#include "sdbshard/sdbshard.h"
#include "workload/layouts.h"
#include "workload/plan.h"
#include "workload/totals.h"

#define SIM_CATALOG "sdbshard"
#define SIM_TABLE "t"
#define SIM_FOREIGN SIM_TABLE "_A.1"         /* no split begins at version 1 */
#define SIM_INDEX_PREFIX SIM_TABLE "_index-" /* of the names of its tables and domains */
#define SIM_ADOPTED "old"                    /* and a number */

enum {
    SIM_MOST_GROWTH = 3 /* domains that one command adds */
};

typedef enum sim_location {
    SIM_HOME, /* the clients' own endpoint, which has the catalog */
    SIM_FAR,
    SIM_LOCATION_COUNT
} sim_location;

/* As the library spells it, "" or "far", and as the trace does. */
const char *sim_location_name(sim_location location);
const char *sim_server_name(sim_location location);

/* One life of the table. After a drop, its name goes to the next. */
typedef struct sim_table {
    sim_history *history;
    SIM_ARRAY(sim_item *) known; /* the items whose IDs a caller has been told, or has chosen */
    uint64_t own_id_count;
    sim_token extra_count; /* of the values that puts have chosen for the index */
    bool was_created;
    bool has_foreign_domain;
    uint32_t longest_lease_ms; /* that anyone has tried to set */
    uint32_t widest_margin_ms;
} sim_table;

typedef struct sim_domain {
    sim_location location;
    const char *name;
    const sim_attempt *creation;
    const sim_op *left_by; /* an abort that ended its migration, and may not have reached it */
    bool is_released;      /* it was adopted, and a migration has left it with nothing */
} sim_domain;

/* An abort that leaves domains behind must fail, so that the operator learns of them. */
static inline bool sim_is_left_to_the_operator(const sim_domain *domain)
{
    return domain->left_by &&
           !(domain->left_by->completions > 0 && domain->left_by->status == SDBS_OK);
}

typedef struct sim_world {
    sim_plan plan;
    sdbs_mock *servers[SIM_LOCATION_COUNT];
    SIM_ARRAY(sim_domain) domains; /* that exist now */
    SIM_ARRAY(sim_table *) tables;
    SIM_ARRAY(const sim_layout *) layouts; /* each that the latest table has had */
    SIM_ARRAY(struct sim_actor *) actors;
    bool is_calm;        /* the faults have stopped, and the work is ending */
    bool is_catalog_old; /* it was restored, so the layout may be wrong about anything */
    bool logs;           /* clients put the library's debug log into the trace */
    sim_totals totals;
    sim_violations violations;
} sim_world;

extern sim_world world;

/* Starts the servers, with the plan's faults. */
void sim_world_start(const sim_plan *plan);

/* Stops the faults that the plan gave to the servers and the network. */
void sim_world_stop_faults(void);

/* Changes one of the mock's settings, such as "write-rate=25". */
void sim_set(sim_location location, const char *setting);

/* Starts a history, for a table that is about to be created. */
sim_table *sim_table_new(void);

/* Allows for a lease and a margin that the table may come to have; 0 is no change. */
void sim_table_allow_for(sim_table *table, uint32_t lease_ms, uint32_t margin_ms);

/* Makes SIM_FOREIGN, with one item. It is not the table's, but a drop deletes it. */
void sim_add_foreign_domain(sim_table *table);

/* Makes an empty journal, as a CreateDomain does that runs after its migration was aborted. */
void sim_add_leftover(void);

/* With a clock as the plan allows. */
sim_process *sim_client_process(const char *role);

/* Of the options, the endpoint, keys, locations and log are filled in. */
sdbs_client *sim_client_open(sdbs_client_options options);

/* One whose own endpoint is that location, for reaching a table's domains as plain ones. */
sdbs_client *sim_plain_client(sim_location location);

/* witness.c: follows what a server has done, in the histories and the totals. */
void sim_witness(const sim_request *request);

/* The latest layout, of which there must be one. */
const sim_layout *sim_layout_now(void);

/* Waits until the layout changes or a domain is made or deleted, or a second at most. */
void sim_await_change(void);

#endif
