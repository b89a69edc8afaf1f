#ifndef SDBS_ADMIN_LIST_TABLES_H
#define SDBS_ADMIN_LIST_TABLES_H

#include "engine/task.h"
#include "sdbshard/domain.h"

/* Sequential code. The names of the catalog's tables, sorted; NULL after a failure. */
sdbs_status sdbs__list_tables(sdbs_names **out, sdbs__task *task);

#endif
