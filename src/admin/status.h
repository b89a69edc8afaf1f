#ifndef SDBS_ADMIN_STATUS_H
#define SDBS_ADMIN_STATUS_H

#include "engine/task.h"
#include "route/shard.h"
#include "sdbshard/admin.h"

/* sdbs_table_status() for sequential code. */
sdbs_status sdbs__status_take(sdbs_table_info **out, sdbs__task *task, sdbs_table *table);

/* What is behind a status, and behind one of its domains; both are borrowed from it. */
const sdbs__layout *sdbs__status_layout(const sdbs_table_info *info);
const sdbs__shard *sdbs__status_shard(const sdbs_shard_info *info);

#endif
