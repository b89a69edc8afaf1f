/*
 * One process at work on a migration, as sequential code. plan.c says what is to move, forecast.c
 * what that comes to, run.c takes it through its phases, and finish.c finishes or aborts it.
 * docs/protocol.md gives the reasons for each step, as rules S1 to S9 and M1 to M4.
 */
#ifndef SDBS_MIGRATE_MIGRATOR_H
#define SDBS_MIGRATE_MIGRATOR_H

#include "route/migration_rules.h"
#include "table/heartbeat.h"
#include "table/lease.h"

typedef struct sdbs__migrator {
    sdbs__task task;
    sdbs_table *table;
    sdbs_split_options options;
    sdbs__heartbeat heartbeat;
    sdbs__lease lease;

    sdbs__layout *plan;     /* one that shows its migration, or NULL */
    sdbs_split_phase phase; /* with the round, as this process means it to be */
    unsigned round;
    sdbs__uncertainty uncertainty; /* of its own writes to items */
    uint64_t source_items;         /* for the progress; 0 if that is not known */
    bool has_compared;
    sdbs__time thaw_at; /* when it gives up so that held writes can go on, or 0 */

    sdbs_split_progress progress;
    sdbs__time step_started_at;
    sdbs__time step_ends_at; /* if that is known */
    sdbs__time reported_at;
    bool aborting;           /* so the callback can no longer stop it */
    bool delete_was_refused; /* the last one, by a location that answers */
} sdbs__migrator;

/* migrator.c. Whatever the first returns, end with the second. */
sdbs_status sdbs__migrator_begin(sdbs__migrator *self, sdbs_table *table,
                                 const sdbs_split_options *options);
sdbs_status sdbs__migrator_end(sdbs__migrator *self, sdbs_status status, sdbs_error **err);

/* Renews the deadline, and takes a lease that was read at `not_before` or later. */
sdbs_status sdbs__migrator_lease(sdbs__migrator *self, sdbs__time not_before);

/* Takes the layout's migration for its own. */
void sdbs__migrator_take_over(sdbs__migrator *self, sdbs__layout *layout);

typedef struct sdbs__migration_title {
    char text[SDBS_MAX_DOMAIN_NAME + 64];
} sdbs__migration_title;

/* For messages, as in "split of t_A" or "migration of t_A and 7 more domains". */
sdbs__migration_title sdbs__migrator_title(const sdbs__migrator *self);

/* The plan's source at this index, with its leaves if it still has any. */
const sdbs__shard *sdbs__migrator_source(const sdbs__migrator *self, size_t index);

/* Whether that source is left with nothing (M3). */
bool sdbs__migrator_empties(const sdbs__migrator *self, const sdbs__shard *source);

/* Names the step that the progress is of. */
void sdbs__migrator_announce(sdbs__migrator *self, const char *step, uint64_t items_total);

/* Tells the callback, if that is due. SDBS_ERR_CANCELLED if it says to stop. */
sdbs_status sdbs__migrator_report(sdbs__migrator *self);

/*
 * Reports, and takes a lease. SDBS_ERR_ABORTED unless that still shows its migration and phase. The
 * new deadline is no later than `thaw_at`, and after that it fails with SDBS_ERR_TIMEOUT.
 */
sdbs_status sdbs__migrator_check(sdbs__migrator *self);

/* Lets its other tasks on the loop make some progress, and checks. */
sdbs_status sdbs__migrator_turn(sdbs__migrator *self);

/* Makes a missing domain SDBS_ERR_ABORTED, if it is missing because a rival has aborted. */
void sdbs__migrator_explain_failure(sdbs__migrator *self);

/* Waits until none of its own writes can still apply (S6). */
sdbs_status sdbs__migrator_settle(sdbs__migrator *self);

/* Waits until every client acts on the current phase, and no earlier write can still apply. */
sdbs_status sdbs__migrator_wait_for_leases(sdbs__migrator *self);

/* Moves the migration on from its current phase; SDBS_SPLIT_NONE takes it out of the layout. */
sdbs_status sdbs__migrator_record(sdbs__migrator *self, sdbs_split_phase phase, unsigned round);

/* copy.c. The first fails if a source that is to be emptied holds an item that would be lost. */
sdbs_status sdbs__check_names(sdbs__migrator *self);
sdbs_status sdbs__copy(sdbs__migrator *self);
sdbs_status sdbs__purge(sdbs__migrator *self, const sdbs__shard *source);

/* replay.c. `spent` leaves out the wait for lost requests. */
sdbs_status sdbs__replay(sdbs__migrator *self, unsigned round, sdbs__time *spent);

/* compare.c. SDBS_ERR_ABORTED if someone writes around the library (M4). */
sdbs_status sdbs__compare(sdbs__migrator *self);

/* finish.c. Deletes the journals and the old copies of a migration that has switched. */
sdbs_status sdbs__migration_finish(sdbs__migrator *self);
/* Aborts a migration that it has taken over or, if that has switched, finishes it. */
sdbs_status sdbs__migration_clear(sdbs__migrator *self);
/* After a failure of its own migration, which is in the task. Undoes what can be undone. */
sdbs_status sdbs__migration_give_up(sdbs__migrator *self);
/* Watches the table's: SDBS_DONE if there is none, SDBS_ERR_BUSY if it lives, or SDBS_OK. */
sdbs_status sdbs__migration_find_dead(sdbs__migrator *self);
/* Deletes a domain whose name is never used again. SDBS_ERR_EXISTS if it holds items (D1). */
sdbs_status sdbs__migrator_drop_if_empty(sdbs__migrator *self, const sdbs_place *place);

/*
 * run.c. Moves the leaves of `destinations`, which were planned under `basis`, or in a dry run only
 * reports. SDBS_ERR_BUSY if another migration runs, or has changed those leaves.
 */
sdbs_status sdbs__migrate(sdbs__migrator *self, const sdbs__layout *basis,
                          const sdbs__map *destinations);

/* Whether the domains that those leaves had under `basis` hold the same in `layout`. */
bool sdbs__sources_are_unchanged(const sdbs__layout *layout, const sdbs__layout *basis,
                                 const sdbs__map *destinations);

#endif
