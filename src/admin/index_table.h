/*
 * The table that holds an index's claims: making it, finding it and deleting it. The functions that
 * take a task are sequential code.
 */
#ifndef SDBS_ADMIN_INDEX_TABLE_H
#define SDBS_ADMIN_INDEX_TABLE_H

#include "table/table.h"

/*
 * Creates it with the owner's settings, or finishes that, and puts its identity in `index`.
 * SDBS_ERR_EXISTS if another table has its name or its domains.
 */
sdbs_status sdbs__index_table_create(sdbs__index *index, sdbs__task *task,
                                     const sdbs__layout *owner, size_t domain_count,
                                     uint32_t timeout_ms);

/* Gives a handle to close before `table`, or NULL if the index is not kept or its table is lost. */
sdbs_status sdbs__index_table_open(sdbs_table **out, sdbs__task *task, sdbs_table *table,
                                   const sdbs__index *index);

/*
 * Gives the building or ready index whose claims are in table `name`, or a zeroed one. It reads the
 * layout of table `owner` by name, since a recovery changes that table's identity.
 */
sdbs_status sdbs__index_table_find_use(sdbs__index *out, sdbs__task *task, const char *owner,
                                       const char *name);

/* drop.c. It succeeds if there is no such table, and leaves one that only has its name. */
sdbs_status sdbs__index_table_drop(sdbs__task *task, const sdbs__layout *owner,
                                   const sdbs__index *index, uint32_t timeout_ms);

#endif
