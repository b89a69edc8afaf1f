/* Numbers for a table that has no counter: drawn at random, and checked to be free (N2). */
#ifndef SDBS_TABLE_RANDOM_IDS_H
#define SDBS_TABLE_RANDOM_IDS_H

#include "table/router.h"
#include "table/write.h"

#define SDBS__LEAST_RANDOM_NUMBER UINT64_C(1000000000000000000)

/* The numbers have 19 digits, so that IDs sort alike as text, and fit a signed 64-bit integer. */
bool sdbs__random_number_take(uint64_t *out, sdbs__task *task, sdbs__step *retry);

/* Whether any of the writes is an insert whose random ID has not been checked yet. */
bool sdbs__needs_free_check(sdbs__write *const *writes, size_t count, const sdbs_table *table);

/*
 * Looks for those IDs in the router's shard. Each insert is then known to be free, or needs another
 * number. It borrows the router and the writes. Pass a failure to sdbs__router_must_reroute().
 */
void sdbs__check_free(sdbs__task *parent, const sdbs__router *router, sdbs__write *const *writes,
                      size_t count, sdbs__step *next);

#endif
