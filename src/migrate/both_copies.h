/* Reading a moving item from its source and its destination. */
#ifndef SDBS_MIGRATE_BOTH_COPIES_H
#define SDBS_MIGRATE_BOTH_COPIES_H

#include "migrate/migrator.h"

enum {
    SDBS__COPIES_AT_ONCE = 200
};

typedef struct sdbs__both_copies {
    const sdbs_item *named; /* the caller sets this, and zeroes the rest */
    const sdbs__shard *source;
    const sdbs__shard *destination; /* NULL if the item does not move, and so was not read */
    sdbs_item *original;            /* each is NULL where the item is absent */
    sdbs_item *copy;
} sdbs__both_copies;

/* Sequential code. Dispose of each in any case. */
sdbs_status sdbs__read_both_copies(sdbs__migrator *migrator, sdbs__both_copies *items,
                                   size_t count);

bool sdbs__copies_differ(const sdbs__both_copies *item);
void sdbs__both_copies_dispose(sdbs__both_copies *item);

#endif
