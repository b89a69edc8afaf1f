/* One pass of upkeep, as sequential code. maintain.c runs it, and has its smaller steps. */
#ifndef SDBS_ADMIN_MAINTAINER_H
#define SDBS_ADMIN_MAINTAINER_H

#include "admin/finding.h"
#include "migrate/migrator.h"

typedef struct sdbs__maintainer {
    sdbs__migrator migrator; /* its task does all the work */
    sdbs_maintain_options options;
    sdbs__findings findings;
    sdbs_table_info *info;
    bool may_migrate;
} sdbs__maintainer;

/* By bytes or by pairs, whichever is more. */
double sdbs__percent_full(const sdbs_table_info *table, const sdbs_shard_info *shard);

/*
 * Runs a migration that was planned under the layout of `info`. A rival's is reported, and is no
 * failure. After that or an outage, `may_migrate` is false.
 */
sdbs_status sdbs__maintainer_migrate(sdbs__maintainer *self, const sdbs__map *destinations);

/* sparse.c. Merges the retired domains of a tagged table that fit together. */
sdbs_status sdbs__merge_sparse_domains(sdbs__maintainer *self);

#endif
