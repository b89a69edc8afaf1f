/* One exact update of an item: read, change and write, until it has applied once (V1, V2). */
#ifndef SDBS_UPDATE_UPDATE_H
#define SDBS_UPDATE_UPDATE_H

#include "sdbshard/update.h"
#include "table/table.h"

typedef struct sdbs__update {
    sdbs_id id;
    sdbs_update_fn *callback;
    void *data;
    sdbs_put_mode mode; /* add or replace */
    bool must_exist;
    bool settles;

    /* Results. */
    bool was_declined;
    bool is_unsettled; /* it failed, and a lost attempt may yet apply */
} sdbs__update;

/* `update` is borrowed until the wait ends. */
void sdbs__update_item(sdbs__task *parent, sdbs_table *table, sdbs__update *update,
                       sdbs__step *next);

#endif
