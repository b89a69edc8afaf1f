/* Waiting while a split has frozen the writes to an item (C2). */
#ifndef SDBS_TABLE_FREEZE_WAIT_H
#define SDBS_TABLE_FREEZE_WAIT_H

#include "table/table.h"

/* Waits for one more look at the layout. If the split turns out to be dead, that aborts it (S8). */
void sdbs__freeze_wait(sdbs__task *task, sdbs_table *table, sdbs__step *next);

#endif
