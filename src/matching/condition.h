/* A user's condition, the selects that are made of it, and the attribute that guards its writes. */
#ifndef SDBS_MATCHING_CONDITION_H
#define SDBS_MATCHING_CONDITION_H

#include "query/query.h"
#include "sdbshard/matching.h"

typedef struct sdbs__condition {
    /* It selects what a write needs of each match: its ID, its guard or, for a put that must only
     * be sure that the item exists, all its pairs. Any of those can then be the guard. It also
     * selects all pairs where only that can tell a match from an item with just a version. */
    sdbs__query query;
    bool is_guarded;
    sdbs__span guard; /* NULL bytes if there is none, or any will do */
    sdbs__buffer text;
} sdbs__condition;

/* It borrows from the table and from `given`, and may not move. Dispose of it even on failure. */
sdbs_status sdbs__condition_init(sdbs__condition *self, const sdbs_table *table,
                                 const sdbs_matching *given, bool is_put, sdbs_error *error);

/* Selects of the number of matches, of them all, and of one. Each lasts until the next is made. */
sdbs_status sdbs__condition_count(sdbs_query *out, sdbs__condition *self, sdbs_error *error);
sdbs_status sdbs__condition_list(sdbs_query *out, sdbs__condition *self, sdbs_error *error);
sdbs_status sdbs__condition_test(sdbs_query *out, sdbs__condition *self, const char *id,
                                 sdbs_error *error);

void sdbs__condition_dispose(sdbs__condition *self);

#endif
