/* What a check and a pass of upkeep do for a table's indexes, as sequential code. */
#ifndef SDBS_ADMIN_INDEX_HEALTH_H
#define SDBS_ADMIN_INDEX_HEALTH_H

#include "admin/finding.h"
#include "table/table.h"

typedef struct sdbs__index_visit {
    sdbs__task *task;
    sdbs_table *table;
    const sdbs_table_info *info;
    sdbs__findings *findings;
    uint32_t timeout_ms;
    struct sdbs__migrator *migrator; /* of maintenance, whose task is `task`; NULL in a check */
} sdbs__index_visit;

/* verify_index.c. It reports an index that it cannot reach. */
sdbs_status sdbs__verify_index(const sdbs__index_visit *visit, const sdbs__index *index,
                               const sdbs_verify_options *options);

/* maintain_index.c */
sdbs_status sdbs__maintain_index(const sdbs__index_visit *visit, const sdbs__index *index,
                                 const sdbs_maintain_options *options);

/*
 * Reports the tables that are named like the table's indexes, but that its layout does not name.
 * With `options`, which may be NULL, it drops any that is marked as its own and is empty, and any
 * empty domain of an index that is gone (D1).
 */
sdbs_status sdbs__find_left_indexes(const sdbs__index_visit *visit,
                                    const sdbs_maintain_options *options);

/* Reports an index that is not ready, and says what to run. */
void sdbs__report_unready_index(const sdbs__index_visit *visit, const sdbs__index *index);

/* Whether a fresh layout shows that writes still keep the index. */
sdbs_status sdbs__index_is_still_kept(bool *out, const sdbs__index_visit *visit,
                                      const sdbs__index *index);

/* Makes the outcome of a public call that of the task, and frees its error. */
sdbs_status sdbs__take_error(sdbs__task *task, sdbs_error *error);

#endif
