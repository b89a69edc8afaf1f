/* The servers, tables and processes of this run. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "check/check.h"
#include "sdbshard/sdbshard.h"
#include "workload/plan.h"
#include "workload/totals.h"

#define SIM_CATALOG "sdbshard"
#define SIM_TABLE "t"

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
    bool was_created;
} sim_table;

typedef struct sim_domain {
    sim_location location;
    const char *name;
    const sim_attempt *creation;
} sim_domain;

typedef struct sim_world {
    sim_plan plan;
    sdbs_mock *servers[SIM_LOCATION_COUNT];
    SIM_ARRAY(sim_domain) domains; /* that exist now */
    SIM_ARRAY(sim_table *) tables;
    SIM_ARRAY(struct sim_actor *) actors;
    bool is_calm; /* the faults have stopped, and the work is ending */
    bool logs;    /* clients put the library's debug log into the trace */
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

/* With a clock as the plan allows. */
sim_process *sim_client_process(const char *role);

/* Of the options, the endpoint, keys, locations and log are filled in. */
sdbs_client *sim_client_open(sdbs_client_options options);

/* witness.c: follows what a server has done, in the histories and the totals. */
void sim_witness(const sim_request *request);

#endif
