/* Changes to the active list. They need no waiting, since no item moves. */
#ifndef SDBS_TABLE_RESHAPE_H
#define SDBS_TABLE_RESHAPE_H

#include "engine/task.h"
#include "table/table.h"

typedef struct sdbs__reshape_goal {
    size_t grow_by;    /* if 0, retire instead */
    sdbs__tag retired; /* nothing changes if it is retired already */
} sdbs__reshape_goal;

/* On success the handle has the new layout. */
void sdbs__reshape(sdbs__task *parent, sdbs_table *table, sdbs__reshape_goal goal,
                   sdbs__step *next);

/*
 * Whether the handle knows the tag to be retired. If not, `retry` runs after a rotation, which the
 * loop's tasks share, or with the failure.
 */
bool sdbs__ensure_retired(sdbs__task *task, sdbs_table *table, sdbs__tag tag, sdbs__step *retry);

#endif
