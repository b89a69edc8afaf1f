/*
 * Reading several domains whole, with the next pages already on their way while one is worked on.
 * Pages come in no order. A domain of large items is read in several ranges of names at once.
 */
#ifndef SDBS_MIGRATE_SCAN_H
#define SDBS_MIGRATE_SCAN_H

#include "base/item.h"
#include "migrate/migrator.h"

/* Set the first two fields of a zeroed struct. */
typedef struct sdbs__scan {
    sdbs__migrator *migrator;
    bool reads_pairs; /* and not only names */

    /* The latest page, whose items the caller may take, and the origin of its domain. */
    sdbs_page page;
    const sdbs__shard *origin;

    char condition[32];
    sdbs__link waiting; /* ranges that have yet to ask for their next page */
    sdbs__link asking;
    size_t asking_count;
    bool has_failed_to_add;
} sdbs__scan;

/* Copies the place, and borrows `origin`, which may be NULL. A failure shows in the next call. */
void sdbs__scan_add(sdbs__scan *scan, const sdbs_place *place, const sdbs__shard *origin);

/* Adds each source, as its own origin. */
void sdbs__scan_add_sources(sdbs__scan *scan);

/* Adds each journal, and confines the scan to the entries of one round. */
void sdbs__scan_add_journals(sdbs__scan *scan, unsigned round);

/* Sequential code. It counts the page's items as progress. SDBS_DONE after the last. */
sdbs_status sdbs__scan_next(sdbs__scan *scan);

/* An item of the page that would be lost with its origin, since it is not that domain's, or NULL.
 */
const sdbs_item *sdbs__scan_find_stray(const sdbs__scan *scan);

/* Ends it, and gives `status` back, with SDBS_OK for SDBS_DONE. */
sdbs_status sdbs__scan_end(sdbs__scan *scan, sdbs_status status);

#endif
