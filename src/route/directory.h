/*
 * What the catalog said at one time of which names are tables, and which domains are theirs (W1).
 * Once shared, a directory never changes.
 */
#ifndef SDBS_ROUTE_DIRECTORY_H
#define SDBS_ROUTE_DIRECTORY_H

#include "route/layout.h"

enum {
    SDBS__DIRECTORY_LEASE_MS = 10000 /* how long a client trusts one (W5) */
};

typedef struct sdbs__directory sdbs__directory;

/* One reference to a directory of no tables, or NULL for lack of memory. It borrows `catalog`. */
sdbs__directory *sdbs__directory_new(const char *catalog);

/* Adds the table whose layout this item is, however damaged. It fails only for lack of memory. */
sdbs_status sdbs__directory_add(sdbs__directory *directory, const char *table,
                                const sdbs_item *item, sdbs_error *error);

/* Call it after the last addition, and before anything is looked up. */
void sdbs__directory_index(sdbs__directory *directory);

/* Either takes NULL. */
sdbs__directory *sdbs__directory_retain(sdbs__directory *directory);
void sdbs__directory_release(sdbs__directory *directory);

/* The table's layout, which may be a salvaged one, or NULL. It is borrowed from the directory. */
const sdbs__layout *sdbs__directory_find(const sdbs__directory *directory, const char *table);

/* SDBS_ERR_IS_TABLE or SDBS_ERR_IN_TABLE unless the name is free for a plain domain. */
sdbs_status sdbs__directory_check(const sdbs__directory *directory, const char *domain,
                                  sdbs_error *error);

#endif
