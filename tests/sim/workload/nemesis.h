/* The faults that are not the mock's own: kills, pauses, outages and domains that fill. */
#ifndef SIM_NEMESIS_H
#define SIM_NEMESIS_H

#include "workload/actor.h"

/* Starts a thread that strikes at random until the world is calm. */
void sim_nemesis_start(void);

/* Nothing restarts them, so writers and the last `maintain` must cope with the split they leave. */
void sim_kill_operators(void);

/*
 * An insert that the migration has a note of then goes to another tag that moves, after the copy.
 * Chance alone almost never brings that about. It is for the main thread, once the world is calm.
 */
void sim_insert_past_full_domains_in_a_move(sim_table *table);

/* Undoes the filling of a domain, for a run whose few items would otherwise stay blocked. */
sim_activity_fn sim_make_room_in_a_domain;

/* For a moment, puts to the table, or its replies to gets, take longer than a claim lasts (U2, U3).
 */
sim_activity_fn sim_outlast_claims;

/* Its faults, for a workload that must time them itself. */
void sim_kill(const sim_actor *victim);
void sim_fill(sim_domain domain);
void sim_unfill(sim_domain domain);

#endif
