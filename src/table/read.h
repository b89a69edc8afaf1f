/* Reading one item of a table. */
#ifndef SDBS_TABLE_READ_H
#define SDBS_TABLE_READ_H

#include "table/table.h"

typedef struct sdbs__read {
    const sdbs_id *id;
    const sdbs_item *wanted; /* the names to get, or NULL for all */
    bool consistent;
    sdbs_item *item;    /* the result, for the caller to free */
    bool shows_version; /* of exact updates, even if the item holds nothing else */
} sdbs__read;

/* SDBS_ERR_NOT_FOUND if there is no such item. `read` is borrowed until the wait ends. */
void sdbs__read_item(sdbs__task *parent, sdbs_table *table, sdbs__read *read, sdbs__step *next);

#endif
