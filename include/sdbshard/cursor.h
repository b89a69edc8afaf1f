/* Reading many items, one at a time, without handling pages. */
#ifndef SDBSHARD_CURSOR_H
#define SDBSHARD_CURSOR_H

#include "sdbshard/error.h"
#include "sdbshard/item.h"

SDBS_BEGIN_DECLS

/* Made by a query or a scan. It holds at most two pages for each domain in memory, or for
 * each part of a long `in` list there. */
typedef struct sdbs_cursor sdbs_cursor;

/*
 * Lends the next item until the next step or the close, and returns SDBS_OK; at the end, returns
 * SDBS_DONE. Each step has a deadline of its own. After a failure the cursor keeps its place, and
 * you may step again.
 * Errors: those of sdbs_domain_select() and, on a table, the table errors and
 * SDBS_ERR_STALE_CURSOR. Only a query with 18 comparisons or more, or one resumed from a cursor of
 * release 0.1, can be stale.
 * Threads: one at a time per cursor.
 */
SDBS_API sdbs_status sdbs_cursor_next(const sdbs_item **item, sdbs_cursor *cursor,
                                      sdbs_error **err);

/*
 * Gives the place of a cursor on a table, after the last item that it lent, as an opaque URL-safe
 * string to release with free(). Any process can go on from there: see `resume` in sdbs_query.
 * Errors: SDBS_ERR_INVALID for a plain domain, SDBS_ERR_NO_MEMORY.
 * Threads: one at a time per cursor.
 */
SDBS_API sdbs_status sdbs_cursor_save(char **out, sdbs_cursor *cursor, sdbs_error **err);

/* Frees a cursor that no other thread is using, at any point of its run. Cannot fail. */
SDBS_API void sdbs_cursor_close(sdbs_cursor *cursor);

SDBS_END_DECLS

#endif
