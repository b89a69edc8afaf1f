/* Finding the item that has a value, through a unique index (U4). */
#ifndef SDBS_INDEX_LOOK_UP_H
#define SDBS_INDEX_LOOK_UP_H

#include "table/table.h"

typedef struct sdbs__look_up {
    const char *attribute;
    const char *value;
    size_t value_length;
    const sdbs_item *wanted; /* the names to get, or NULL for all */
    bool consistent;
    /* It stops at the claim, whose item may lack the value. The caller must then check that. */
    bool only_id;

    sdbs_id id;
    sdbs_item *item; /* for the caller to free */
} sdbs__look_up;

/*
 * Two requests while the leases are good, or one with `only_id` or if there is no claim.
 * SDBS_ERR_NOT_FOUND if no item has the value. SDBS_ERR_NO_SUCH_INDEX unless the attribute has an
 * index that is ready, as can happen at any time. `look_up` is borrowed until the wait ends.
 */
void sdbs__look_up_item(sdbs__task *parent, sdbs_table *table, sdbs__look_up *look_up,
                        sdbs__step *next);

#endif
