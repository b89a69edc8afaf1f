/* A handle keeps the handles to its indexes' tables, and so their leases, from their first use. */
#ifndef SDBS_TABLE_INDEX_TABLES_H
#define SDBS_TABLE_INDEX_TABLES_H

#include "table/table.h"

/*
 * Gives the handle to the table of an index that has an identity, in `*out`, which must be NULL or
 * hold that already. Close it before `table`, which keeps the client alive for both.
 * SDBS_ERR_NO_SUCH_TABLE if that table is gone.
 */
bool sdbs__index_table_take(sdbs_table **out, sdbs__task *task, sdbs_table *table,
                            const sdbs__index *index, sdbs__step *retry);

/* The fewest domains that any of the indexes in use has, or 1 if that is not known yet. */
size_t sdbs__least_index_width(sdbs_table *table);

/*
 * For a task that has failed in an index's table. It goes on to `next` with that failure, unless
 * the table is gone. Then it fails with SDBS__LEASE_EXPIRED if the index has been dropped, so that
 * the caller takes a new lease, and otherwise with SDBS_ERR_BAD_LAYOUT. `index` is borrowed.
 */
void sdbs__index_explain_failure(sdbs__task *task, sdbs_table *table, const sdbs__index *index,
                                 sdbs__step *next);

#endif
