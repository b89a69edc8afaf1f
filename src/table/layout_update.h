/* The one compare-and-set of a layout (G1). A change edits its own fields, and keeps the rest. */
#ifndef SDBS_TABLE_LAYOUT_UPDATE_H
#define SDBS_TABLE_LAYOUT_UPDATE_H

#include "table/lease.h"

typedef struct sdbs__edit {
    const sdbs__layout *current; /* freshly read */
    sdbs__layout *next;          /* its successor */
    void *data;
    bool may_have_applied; /* an earlier put of this same update */
    sdbs_error *error;
} sdbs__edit;

/*
 * Edits `next`. It is called again after any put whose condition fails, perhaps because the same
 * put has already applied. So it returns SDBS_DONE if the change is there or no longer needed.
 */
typedef sdbs_status sdbs__edit_fn(const sdbs__edit *edit);

/*
 * If the edit adds tags, their domains are first made ready and seen to be empty (R1), for a
 * rotation at another location if need be (R4). On success the handle has a layout that holds the
 * change. A failure says whether it may have been made.
 */
void sdbs__layout_update(sdbs__task *parent, sdbs_table *table, sdbs__edit_fn *edit, void *data,
                         sdbs__step *next);

/* Retires the sdbs__tag that `data` points to, unless it is retired already (R1). */
sdbs__edit_fn sdbs__edit_to_retire;

/* Aborts the split whose uint64_t ID `data` points to, unless it has switched (S7). */
sdbs__edit_fn sdbs__edit_to_abort;

/* Lowers the wait after the timing version that `data` points to, a uint64_t, is published (L2). */
sdbs__edit_fn sdbs__edit_to_lower_wait;

/* Whether the handle knows the tag to be retired. The loop's tasks share one rotation. */
bool sdbs__ensure_retired(sdbs__task *task, sdbs_table *table, sdbs__tag tag, sdbs__step *retry);

/* Adds to a failure that the layout may have changed all the same. */
void sdbs__layout_may_have_changed(sdbs_error *error);

#endif
