/* Finding what a history shows that one plain, consistent domain could not have done. */
#ifndef SIM_CHECK_H
#define SIM_CHECK_H

#include "check/history.h"

/* Only its message tells an abort by M4 from one by a rival. */
#define SIM_OUTSIDER_PHRASE "does not go through this library"

typedef struct sim_violation {
    const char *rule;    /* such as "lost write" */
    const char *subject; /* the item or domain whose trace explains it, or NULL */
    sim_moment at;
    const char *message;
} sim_violation;

typedef SIM_ARRAY(sim_violation) sim_violations;

void sim_violate(sim_violations *found, const char *rule, const char *subject, sim_moment at,
                 const char *format, ...) SDBS__PRINTF(5, 6);

/* Runs every check below. Each thread must have ended or been killed. */
void sim_check(sim_violations *found, const sim_history *history);

typedef void sim_check_fn(sim_violations *found, const sim_history *history);

sim_check_fn sim_check_outcomes; /* each call ends once, and fails only for a reason */
sim_check_fn sim_check_answers;  /* what a writer was told is what happened */
sim_check_fn sim_check_effects;  /* writes applied only when they were allowed to */
sim_check_fn sim_check_numbers;  /* no two inserts share one */
sim_check_fn sim_check_rows;     /* a read shows what the item held */
sim_check_fn sim_check_selects;  /* nothing is skipped, repeated or out of order */
sim_check_fn sim_check_counts;
sim_check_fn sim_check_updates;    /* none is lost or doubled */
sim_check_fn sim_check_uniqueness; /* no value of a ready index has two items */
sim_check_fn sim_check_look_ups;   /* they find the item that has the value, and no other */
sim_check_fn sim_check_duplicates; /* each that was reported was one */

#endif
