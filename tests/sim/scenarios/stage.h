/* What all scenarios start from, and how they end. */
#ifndef SIM_STAGE_H
#define SIM_STAGE_H

#include "scenarios/report.h"
#include "workload/director.h"

enum {
    SIM_WRITE_RATE = 25
};

/* Of every server in a scenario. The flag --grace-ms sets it. */
extern uint64_t sim_stage_grace_ms;

/* Adds the default lease and margin, and 20 ms for a round trip, and creates the table. */
sim_table *sim_stage_table(sim_plan plan);

/* From now on, a call that fails is a violation. */
void sim_expect_no_failure(sim_table *table);

/* Lets the processes work for a while, and measures the calls of one kind that ended meanwhile. */
sim_measures sim_watch(const sim_table *table, sim_op_kind kind, int seconds);

/* The requests that the actor's client has sent. */
uint64_t sim_count_requests(const sim_actor *actor);

/* Stops the faults and the work, and checks the history. */
void sim_stage_finish(void);

#endif
