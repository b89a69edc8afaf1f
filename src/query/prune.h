/* Finding the few names or keys to which a query confines its matches. */
#ifndef SDBS_QUERY_PRUNE_H
#define SDBS_QUERY_PRUNE_H

#include "query/query.h"

typedef void sdbs__prune_fn(sdbs__span value, bool is_item_name, void *data);

/*
 * If every match must have one of some item names, or one of some values of `key`, reports each of
 * those and returns true. That holds under any precedence. `where` and `key` may be NULL.
 */
bool sdbs__prune(const sdbs__expr *where, const char *key, sdbs__prune_fn *report, void *data);

/* What sdbs__prune() would return. */
bool sdbs__is_confined(const sdbs__expr *where, const char *key);

/* Whether it is an `or` of its two operands under any precedence that the service may have. */
bool sdbs__is_plain_union(const sdbs__expr *expr);

#endif
