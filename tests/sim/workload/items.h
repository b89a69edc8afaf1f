/* Between the history's model of an item and the library's: drawing calls, and reading results. */
#ifndef SIM_ITEMS_H
#define SIM_ITEMS_H

#include "workload/actor.h"

#define SIM_VALUE "v"
#define SIM_EXTRA "x"
#define SIM_COUNTER "n"
#define SIM_RANK "r"
#define SIM_OWNER "o"

/* A known item, of which a few are hot. NULL if there is none yet. */
sim_item *sim_pick_item(const sim_table *table);

/* One of the newest values of the index. 0 if there is none yet. */
sim_token sim_pick_extra(const sim_table *table);

/* These choose what to ask, for sim_op_begin(). A new item is a put in a table hashed by name. */
sim_op sim_draw_new_item(sim_table *table);
sim_op sim_draw_put(sim_table *table);
sim_op sim_draw_write(sim_table *table);

/* An unconditional put or delete of this item. */
sim_op sim_draw_change(sim_item *item);

/* Sometimes adds a condition or `settle`, which a bulk writer cannot take. */
sim_op sim_draw_terms(sim_op op);

/* sim_draw_write(), on such terms, or an update if the plan has those. */
sim_op sim_draw_single_write(sim_table *table);

/* The library's form of a write, or of a get of `op->item`. It lasts as long as the process. */
const sdbs_op *sim_op_arguments(sim_op *op, const sim_actor *actor);

/*
 * Begins a batch of puts or of deletes, and gives its first operation and the library's form of it
 * all. NULL if there is no item to write yet.
 */
sim_op *sim_batch_begin(const sdbs_op **call, const sim_actor *actor, sim_token ordered_loop);

/* Records the ID that an insert was given, which may be NULL or empty. Call it before the end. */
void sim_note_id(sim_op *op, sim_table *table, const sdbs_id *id, sdbs_status status);

/* Records that a read which began at `asked_at` has just given this item, or NULL for none. */
void sim_note_row(sim_op *op, const char *id, const sdbs_item *item, sim_moment asked_at);

/* The same for a read of a plain domain, which shows an item's version too. */
void sim_note_stored_item(sim_op *op, const sdbs_item *item);

#endif
