/*
 * Leases bound how stale a client's layout can be. Whoever changes a layout and then waits for one
 * lease and margin knows that no write made under the old one can still apply.
 */
#ifndef SDBS_TABLE_LEASE_H
#define SDBS_TABLE_LEASE_H

#include "table/catalog.h"
#include "table/table.h"

/*
 * Replaces `lease` with one read at `not_before` or later that has a quarter of its life left. If
 * there is none, it returns false, and `retry` runs after a refresh or with the failure.
 */
bool sdbs__lease_take(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                      sdbs__time not_before, sdbs__step *retry);

/* Starts a refresh that a later sdbs__lease_take() on this loop can wait for. */
void sdbs__lease_refresh_ahead(const sdbs__task *task, sdbs_table *table);

/* sdbs__lease_take() for sequential code. */
sdbs_status sdbs__lease_await(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                              sdbs__time not_before);

/* The newest layout known, however old. Release it. */
sdbs__layout *sdbs__lease_peek(sdbs_table *table);

/*
 * Ends a sdbs__catalog_read_layout(): gives the layout, for the caller to release, and shares it
 * with the handle. If the table is gone, the task fails, and so does the handle from then on.
 */
sdbs_status sdbs__lease_learn(sdbs__layout **out, sdbs__catalog_call *call, sdbs__task *task,
                              sdbs_table *table);

/* Shares a layout that was current at some moment after `read_at`. The highest version wins. */
void sdbs__lease_offer(sdbs_table *table, sdbs__layout *layout, sdbs__time read_at);

sdbs__time sdbs__lease_end(const sdbs__lease *lease);

/* Makes the server refuse the request once the lease is over. */
void sdbs__lease_fence(const sdbs__lease *lease, sdbs__request *request);

/* When a request fenced by this lease can no longer apply. */
sdbs__time sdbs__lease_settled_at(const sdbs__lease *lease);

/* How long after a change is known every client acts on it, and no earlier write can apply. */
static inline sdbs__time sdbs__publish_time(const sdbs__layout *layout)
{
    return SDBS__MS(layout->lease_ms) + SDBS__MS(layout->margin_ms);
}

void sdbs__lease_release(sdbs__lease *lease);

#endif
