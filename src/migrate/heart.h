/* The splitter's heartbeat: a task of its own, so that it beats through every wait of the loop. */
#ifndef SDBS_MIGRATE_HEART_H
#define SDBS_MIGRATE_HEART_H

#include "table/catalog.h"

/* Zeroed is stopped. */
typedef struct sdbs__heart {
    sdbs__task task;
    sdbs__catalog_call call;
    const sdbs__layout *layout;
    sdbs__time beat_at;
} sdbs__heart;

/* It borrows the layout. Harmless if it is beating. */
void sdbs__heart_start(sdbs__heart *heart, sdbs_loop *loop, const sdbs__layout *layout);

/* Sequential code. Harmless if it is stopped. */
void sdbs__heart_stop(sdbs__heart *heart);

#endif
