/*
 * One process at work on a split, as sequential code. split.c takes it through its phases, copy.c
 * decides what to write, batch_write.c writes that, and finish.c finishes or aborts the split.
 * docs/protocol.md gives the reasons for each step, as rules S1 to S9.
 */
#ifndef SDBS_MIGRATE_SPLITTER_H
#define SDBS_MIGRATE_SPLITTER_H

#include "route/split_rules.h"
#include "table/heartbeat.h"
#include "table/lease.h"

typedef struct sdbs__splitter {
    sdbs__task task;
    sdbs_table *table;
    sdbs_split_options options;
    sdbs__heartbeat heartbeat;
    sdbs__lease lease;

    sdbs__split split; /* as this process means it to be */
    sdbs__split_places places;
    sdbs__uncertainty uncertainty; /* of its own writes to items */
    sdbs__time purge_gap;          /* between deletes from the source */
    bool was_throttled;            /* by the source */

    sdbs_split_progress progress;
    sdbs__time step_started_at;
    sdbs__time step_ends_at; /* if that is known */
    sdbs__time reported_at;
    bool aborting;           /* so the callback can no longer stop it */
    bool delete_was_refused; /* the last one, by a location that answers */
} sdbs__splitter;

/* splitter.c. Whatever the first returns, end with the second. */
sdbs_status sdbs__splitter_begin(sdbs__splitter *self, sdbs_table *table,
                                 const sdbs_split_options *options);
sdbs_status sdbs__splitter_end(sdbs__splitter *self, sdbs_status status, sdbs_error **err);

/* Renews the deadline, and takes a lease that was read at `not_before` or later. */
sdbs_status sdbs__splitter_lease(sdbs__splitter *self, sdbs__time not_before);

/* Takes the lease's split for its own. */
void sdbs__splitter_take_over(sdbs__splitter *self);

/* Names the step that the progress is of. */
void sdbs__splitter_announce(sdbs__splitter *self, const char *step, uint64_t items_total);

/* Tells the callback, if that is due. SDBS_ERR_CANCELLED if it says to stop. */
sdbs_status sdbs__splitter_report(sdbs__splitter *self);

/* Reports, and takes a lease. SDBS_ERR_ABORTED unless that still shows its split and phase. */
sdbs_status sdbs__splitter_check(sdbs__splitter *self);

/* Makes a missing domain SDBS_ERR_ABORTED, if it is missing because a rival has ended the split. */
void sdbs__splitter_explain_failure(sdbs__splitter *self);

/* Checks now and then until the time has come. */
sdbs_status sdbs__splitter_wait(sdbs__splitter *self, const char *step, sdbs__time until);

/* Waits until every client acts on the current phase, and no earlier write can still apply. */
sdbs_status sdbs__splitter_wait_for_leases(sdbs__splitter *self);

/* Moves the split on from its current phase; SDBS_SPLIT_NONE takes it out of the layout. */
sdbs_status sdbs__splitter_record(sdbs__splitter *self, sdbs_split_phase phase, unsigned round);

/* batch_write.c. Puts the items, or deletes those of their names, in batches. */
sdbs_status sdbs__batch_write(sdbs__splitter *self, const sdbs_place *place, sdbs__action action,
                              const sdbs_item *const *items, size_t count);
/* Waits until none of those writes can still apply (S6). */
sdbs_status sdbs__batch_write_settle(sdbs__splitter *self);

/* copy.c. `spent` leaves out the waits for lost requests. */
sdbs_status sdbs__copy_half(sdbs__splitter *self);
sdbs_status sdbs__replay(sdbs__splitter *self, unsigned round, sdbs__time *spent);
sdbs_status sdbs__purge(sdbs__splitter *self);

/* finish.c. Deletes the old copies and the journal of a split that has switched. */
sdbs_status sdbs__split_finish(sdbs__splitter *self);
/* Aborts a split that it has taken over or, if that has switched, finishes it. */
sdbs_status sdbs__split_clear(sdbs__splitter *self);
/* After a failure of its own split, which is in the task. Undoes what can be undone. */
sdbs_status sdbs__split_give_up(sdbs__splitter *self);
/* Watches the table's split: SDBS_DONE if there is none, SDBS_ERR_BUSY if it lives, or SDBS_OK. */
sdbs_status sdbs__split_find_dead(sdbs__splitter *self);
/* Deletes a domain whose name the table will never use again. SDBS_ERR_EXISTS if it has items (D1).
 */
sdbs_status sdbs__split_drop_if_empty(sdbs__splitter *self, const sdbs_place *place);

/* split.c. SDBS_ERR_BUSY if another split runs, or has changed the shard. */
sdbs_status sdbs__split_shard(sdbs__splitter *self, const sdbs__shard *shard);

#endif
