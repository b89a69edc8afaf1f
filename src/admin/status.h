#ifndef SDBS_ADMIN_STATUS_H
#define SDBS_ADMIN_STATUS_H

#include "engine/task.h"
#include "route/shard.h"
#include "sdbshard/admin.h"

/* Whether a failure is of one domain or location, so that work on the others can go on. */
static inline bool sdbs__is_out_of_reach(sdbs_status status)
{
    return sdbs__is_outage(status) || status == SDBS_ERR_TLS || status == SDBS_ERR_AUTH ||
           status == SDBS_ERR_CONFIG;
}

/* sdbs_table_survey() for sequential code. It reads neither the counter nor the indexes. */
sdbs_status sdbs__status_take(sdbs_table_info **out, sdbs__task *task, sdbs_table *table);

/* Why the first of its domains, or of its indexes', could not be measured; NULL if all were. */
const sdbs_error *sdbs__status_first_error(const sdbs_table_info *info);

/* Whether the table has domains at the location, and none of them could be measured. */
bool sdbs__status_shows_down(const sdbs_table_info *info, const char *location);

/* What is behind a status, and behind one of its domains; both are borrowed from it. */
const sdbs__layout *sdbs__status_layout(const sdbs_table_info *info);
const sdbs__shard *sdbs__status_shard(const sdbs_shard_info *info);

/* The latest report of load, even if one of another cause is later. Its cause is 0 if there is
 * none. */
const sdbs_throttling *sdbs__status_load(const sdbs_table_info *info);

#endif
