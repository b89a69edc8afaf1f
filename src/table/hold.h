/* Waiting while a split has frozen the writes to an item. */
#ifndef SDBS_TABLE_HOLD_H
#define SDBS_TABLE_HOLD_H

#include "engine/task.h"
#include "table/table.h"

/* Waits for one more look at the layout. If the split turns out to be dead, that aborts it. */
void sdbs__hold(sdbs__task *task, sdbs_table *table, sdbs__step *next);

#endif
