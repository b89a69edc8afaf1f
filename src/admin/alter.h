#ifndef SDBS_ADMIN_ALTER_H
#define SDBS_ADMIN_ALTER_H

#include "table/table.h"

/* sdbs_table_grow() for sequential code. It stops at `most` active tags, whoever added them. */
sdbs_status sdbs__grow(sdbs__task *task, sdbs_table *table, size_t count, size_t most);

#endif
