/* A client process: some threads that share a client and a table, and do what their role lists. */
#ifndef SIM_ACTOR_H
#define SIM_ACTOR_H

#include "workload/world.h"

typedef struct sim_actor sim_actor;

/* Makes some calls, and records them in the table's history. */
typedef void sim_activity_fn(const sim_actor *actor);

typedef struct sim_activity {
    sim_activity_fn *run;
    unsigned weight;
} sim_activity;

typedef struct sim_role {
    const char *name;
    const sim_activity *activities;
    size_t activity_count;
    sim_time think_time;   /* the mean, before each activity */
    size_t rounds;         /* activities that a thread does before it ends; 0 is no limit */
    unsigned max_attempts; /* of its client; 0 leaves that to the plan */
    void *data;            /* for its activities */
    bool is_operator;
    bool opens_no_table;
    bool works_when_healthy; /* it does a few more once no fault can excuse a failure */
} sim_role;

#define SIM_ACTIVITIES(array) .activities = (array), .activity_count = SDBS__COUNT(array)

/* A role with one activity, and every other field zero. */
sim_role *sim_role_new(const char *name, sim_activity_fn *run);

struct sim_actor {
    const sim_role *role;
    sim_table *table;
    sim_process *process;
    size_t thread_count;
    bool combines_writes;
    sdbs_client *client;
    sdbs_table *handle;
};

/* It runs until the world is calm or its table is gone. The role must outlast it. */
sim_actor *sim_actor_start(const sim_role *role, sim_table *table, size_t thread_count);

bool sim_actor_has_ended(const sim_actor *actor);

/* False if it has not ended by then. */
bool sim_actor_join(const sim_actor *actor, sim_time until);

/* Waits for up to twice the role's think time, divided by `haste`. */
void sim_think(const sim_actor *actor, unsigned haste);

/* Whether to give this call an odd option or an early end, with this chance if the plan allows. */
bool sim_varies(unsigned percent);

/* Ends the operation, and the rest of its batch. */
void sim_call_end(sim_op *op, sdbs_status status, const sdbs_error *error);

/* The same, and frees the error. It takes `err` by address for the call to set. */
sdbs_status sim_op_return(sim_op *op, sdbs_status status, sdbs_error **err);

#endif
