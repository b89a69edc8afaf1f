/*
 * Leases bound how stale a client's layout can be (G2). Whoever changes a layout and then waits for
 * one lease and margin knows that no write made under the old one can still apply (G3).
 */
#ifndef SDBS_TABLE_LEASE_H
#define SDBS_TABLE_LEASE_H

#include "client/cutoff.h"
#include "table/table.h"

/* A refresh ahead that has brought nothing in this time is started again. */
#define SDBS__REFRESH_AHEAD_EVERY SDBS__MS(2000)

/* Replaces `*lease` with one read at `not_before` or later that has a quarter of its life left. */
bool sdbs__lease_take(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                      sdbs__time not_before, sdbs__step *retry);

/* The same for sequential code. */
sdbs_status sdbs__lease_await(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                              sdbs__time not_before);

/*
 * Reads the layout anew into `*out`, and shares it with the handle. If the table is gone, the task
 * fails, and so does the handle from then on (G6).
 */
void sdbs__lease_read(sdbs__lease *out, sdbs__task *task, sdbs_table *table, sdbs__step *next);

/* Starts a refresh that a later sdbs__lease_take() on this loop can wait for. */
void sdbs__lease_start_refresh(const sdbs__task *task, sdbs_table *table);

/* Shares a layout that was current at some moment after its `read_at`. The highest version wins. */
void sdbs__lease_offer(sdbs_table *table, const sdbs__lease *lease);

/* The newest layout known, however old. Release it. */
sdbs__layout *sdbs__lease_peek(sdbs_table *table);

/*
 * The one way to write under a lease. The service refuses the change once the lease is over, and
 * the lease is renewed for as long as the layout stays the same. If the layout has changed, this
 * fails with SDBS__LEASE_EXPIRED: take a new lease, and decide again where the change goes. With a
 * NULL `table` it fails so at the end of every lease. It also does at the cutoff of the change's
 * fence, which is the only part of that fence that the caller sets.
 */
void sdbs__send_fenced(sdbs__task *task, sdbs_table *table, const sdbs__lease *lease,
                       const sdbs_place *place, sdbs__change change, sdbs__step *next);

/* Whether a write was refused in good time, so that the grace has shrunk (E1). It says so once. */
bool sdbs__fence_shows_less_grace(sdbs__fence *fence);

/* How long after a change is known every client acts on it, and no earlier write can apply (L2). */
static inline sdbs__time sdbs__publish_time(const sdbs__layout *layout)
{
    return SDBS__MS(layout->wait_ms) + SDBS__MS(layout->margin_ms);
}

#endif
