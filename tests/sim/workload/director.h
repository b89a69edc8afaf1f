/* The steps that every run has, random or fixed. They are for the main thread. */
#ifndef SIM_DIRECTOR_H
#define SIM_DIRECTOR_H

#include "workload/activities.h"

/* Starts an operator's process that does one command. The second waits, and the third does both. */
sim_actor *sim_command_start(sim_activity_fn *command, sim_table *table);
void sim_command_wait(const sim_actor *actor);
void sim_run_command(sim_activity_fn *command, sim_table *table);

/* These try until they succeed, with rivals and through kills, or until there is a violation. */
sim_table *sim_create_table(void);
void sim_drop_table(sim_table *table);

/* Stops every fault, and waits until all the processes have ended. */
void sim_calm_down(void);

/* Maintains, verifies and audits the last table, and checks the history of each. */
void sim_conclude(void);

#endif
