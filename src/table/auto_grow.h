/*
 * What the writers of a table with auto-grow do when they stay throttled: they report it in the
 * catalog and, in a tagged table, add domains (A1 to A4). No write waits for any of that.
 */
#ifndef SDBS_TABLE_AUTO_GROW_H
#define SDBS_TABLE_AUTO_GROW_H

#include "table/router.h"
#include "table/write.h"

/* Call these around each write or batch that is sent under the router's lease. */
void sdbs__auto_grow_before_write(const sdbs__router *router);
void sdbs__auto_grow_after_write(const sdbs__router *router, const sdbs__task *task,
                                 const sdbs__write *first, const sdbs__attempts *attempts);

/* How many domains the report shows the table to need, within its limit. 0 if it needs no more. */
size_t sdbs__auto_grow_target(const sdbs__layout *layout, const sdbs_throttling *load);

#endif
