/* Changing a few fields of a layout, whatever others do to the rest meanwhile. */
#ifndef SDBS_TABLE_AMEND_H
#define SDBS_TABLE_AMEND_H

#include "engine/task.h"
#include "table/table.h"

/*
 * Edits the successor of a fresh layout. It is called again after any put that is not known to have
 * applied, so it returns SDBS_DONE if the change is already there or no longer needed.
 */
typedef sdbs_status sdbs__edit_fn(sdbs__layout *next, void *data, sdbs_error *error);

/* On success the handle has a layout that holds the change. */
void sdbs__amend(sdbs__task *parent, sdbs_table *table, sdbs__edit_fn *edit, void *data,
                 sdbs__step *next);

/* An edit that aborts a split unless it has switched. `split_id`, a uint64_t, says which. */
sdbs_status sdbs__edit_to_abort(sdbs__layout *next, void *split_id, sdbs_error *error);

#endif
