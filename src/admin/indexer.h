/*
 * What making and dropping an index share, as sequential code. The layout names an index before its
 * table exists and until that is gone, so a command that is killed leaves nothing unexplained (D1).
 */
#ifndef SDBS_ADMIN_INDEXER_H
#define SDBS_ADMIN_INDEXER_H

#include "admin/census.h"
#include "sdbshard/index.h"
#include "table/layout_update.h"

typedef struct sdbs__indexer {
    sdbs__task task;
    sdbs_table *table;
    const char *attribute;
    sdbs_index_options options;
    sdbs__census census;
    sdbs__lease lease; /* the latest */
    sdbs__index index; /* that it works on, as last seen; zeroed until there is one */
} sdbs__indexer;

/* Whatever the first returns, end with the second. */
sdbs_status sdbs__indexer_begin(sdbs__indexer *self, sdbs_table *table, const char *attribute,
                                const sdbs_index_options *options);
sdbs_status sdbs__indexer_end(sdbs__indexer *self, sdbs_status status, sdbs_error **err);

/* Reads the layout afresh. */
sdbs_status sdbs__indexer_read(sdbs__indexer *self);

/* Changes the layout, and leaves in `lease` one that holds the change. */
sdbs_status sdbs__indexer_update(sdbs__indexer *self, sdbs__edit_fn *edit, void *data);

/* The layout's entry for `index`, or NULL if that is gone, even if another has its attribute. */
const sdbs__index *sdbs__indexer_find(const sdbs__indexer *self, const sdbs__layout *layout);

/* Waits until every client acts on the layout of `lease`, or on a later one. */
sdbs_status sdbs__indexer_publish(sdbs__indexer *self);

/* Counts the items and the active domains of `measured`, which may be NULL. */
sdbs_status sdbs__indexer_measure(sdbs_index_plan *out, sdbs__indexer *self, sdbs_table *measured);

/* drop_index.c. Drops `index`, from whatever state it is in. */
sdbs_status sdbs__indexer_drop(sdbs__indexer *self);

#endif
