/* What actors can do. A thread that does commands must not also write items. */
#ifndef SIM_ACTIVITIES_H
#define SIM_ACTIVITIES_H

#include "workload/actor.h"

/* calls.c: one blocking call each. */
sim_activity_fn sim_insert;
sim_activity_fn sim_put;
sim_activity_fn sim_write; /* of any kind */
sim_activity_fn sim_write_batch;
sim_activity_fn sim_get;
sim_activity_fn sim_get_many;

/* Makes the call for a write that has begun, and records its end. */
sdbs_status sim_call_write(sim_op *op, const sim_actor *actor);

/* batches.c: several writes at once, which may be cancelled. */
sim_activity_fn sim_run_loop;
sim_activity_fn sim_write_in_a_burst;
sim_activity_fn sim_write_in_bulk;

/* selects.c */
sim_activity_fn sim_walk_cursor;
sim_activity_fn sim_walk_pages;
sim_activity_fn sim_count;

/* indexes.c. Making the index deletes the extras that it lists as duplicates, and tries again. */
sim_activity_fn sim_make_index;
sim_activity_fn sim_drop_index;
sim_activity_fn sim_migrate_index;
sim_activity_fn sim_look_up;
sim_activity_fn sim_look_up_all;
sim_activity_fn sim_select_by_extra;

/* commands.c. Each records its call with the first, which takes the failures that rivals cause. */
sim_op *sim_command_begin(const sim_actor *actor, const char *name, sim_failures excuses);
sim_activity_fn sim_create;
sim_activity_fn sim_drop;
sim_activity_fn sim_abort_split;
sim_activity_fn sim_maintain;
sim_activity_fn sim_maintain_and_merge;
sim_activity_fn sim_verify;
sim_activity_fn sim_grow;
sim_activity_fn sim_rotate;
sim_activity_fn sim_set_margin;
sim_activity_fn sim_set_lease;

/* migrations.c */
sim_activity_fn sim_split;
sim_activity_fn sim_reshard;
sim_activity_fn sim_merge;
sim_activity_fn sim_move;
sim_activity_fn sim_move_table;

/* audit.c: reads the domains themselves, when nobody else is at work. */
sim_activity_fn sim_audit;

/* Adds all that the domain holds to the rows of `read`. */
void sim_read_plain_domain(sim_op *read, const sim_domain *domain);

#endif
