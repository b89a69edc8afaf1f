/*
 * The items that a unique index names for the values to which a query confines its attribute. They
 * only narrow down the domains: the query itself then checks each value (U4), and all else.
 */
#ifndef SDBS_SELECT_HOLDERS_H
#define SDBS_SELECT_HOLDERS_H

#include "query/query.h"
#include "table/table.h"

/* Zeroed, no index serves. */
typedef struct sdbs__holders {
    char *attribute;   /* of the index that serves, or NULL */
    sdbs__buffer list; /* an entry for each value, in their order */
    bool are_known;
} sdbs__holders;

/* Takes the ready index that needs the fewest look-ups, if any serves. It borrows from `where`. */
sdbs_status sdbs__holders_choose(sdbs__holders *self, const sdbs__layout *layout,
                                 const sdbs__expr *where, sdbs_error *error);

size_t sdbs__holders_count(const sdbs__holders *self);

/* Reads each value's claim. If the index has gone meanwhile, none serves. */
void sdbs__holders_look_up(sdbs__holders *self, sdbs_table *table, bool consistent,
                           sdbs__task *parent, sdbs__step *next);

/* The ID that the value's claim names, or NULL. */
const char *sdbs__holder_of(const sdbs__holders *self, sdbs__span value);

/* Leaves it zeroed. */
void sdbs__holders_dispose(sdbs__holders *self);

#endif
