/* How a migrator shows that it lives, and how others tell (S8). No two clocks need to agree. */
#ifndef SDBS_TABLE_HEARTBEAT_H
#define SDBS_TABLE_HEARTBEAT_H

#include "table/catalog.h"

/* A task of its own, so that it beats through every wait of the loop. Zeroed is stopped. */
typedef struct sdbs__heartbeat {
    sdbs__task task;
    sdbs__layout *layout;
    sdbs__time beat_at;
} sdbs__heartbeat;

/* The layout is one that shows the split, and so has the split's lease. Harmless if it is beating.
 */
void sdbs__heartbeat_start(sdbs__heartbeat *heartbeat, sdbs_loop *loop, sdbs__layout *layout);

/* Sequential code. Harmless if it is stopped. */
void sdbs__heartbeat_stop(sdbs__heartbeat *heartbeat);

/* What an observer has seen of one split's heartbeat. Zeroed has seen nothing. */
typedef struct sdbs__heartbeat_watch {
    uint64_t split_id;
    uint64_t beat;
    unsigned changes;
    sdbs__time unchanged_since;
    sdbs__time asked_at;
} sdbs__heartbeat_watch;

/* Takes note of a beat that was just read, and tells whether the layout's split is dead. */
bool sdbs__heartbeat_shows_death(sdbs__heartbeat_watch *watch, const sdbs__layout *layout,
                                 uint64_t beat, sdbs__time asked_at);

#endif
