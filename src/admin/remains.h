/* What the catalog still has of a table that is to be recovered, and clearing that away. */
#ifndef SDBS_ADMIN_REMAINS_H
#define SDBS_ADMIN_REMAINS_H

#include "table/catalog.h"

/* Zeroed is empty. All the functions are sequential code. */
typedef struct sdbs__remains {
    sdbs_item *item;      /* the layout as it is stored, or NULL */
    sdbs__layout *layout; /* as much of it as can be read, and zero for the rest */
    bool is_sound;        /* so clients are using it */
    uint64_t counter;     /* 0 if there is none */
} sdbs__remains;

/* It refuses a table that is busy, half made, half dropped or a later release's. */
sdbs_status sdbs__remains_read(sdbs__remains *out, sdbs__task *task, const char *table);

/* Takes the version out of the layout, so that no client can renew its lease or change it. */
sdbs_status sdbs__remains_disable(const sdbs__remains *remains, sdbs__task *task);

/* Removes a disabled layout. It cannot reach one that has been recorded since. */
sdbs_status sdbs__remains_remove(const sdbs__remains *remains, sdbs__task *task);

/* Removes the old counter, heartbeat and throttling reports if it can. They harm nothing. */
void sdbs__remains_tidy(const sdbs__remains *remains, sdbs__task *task);

void sdbs__remains_dispose(sdbs__remains *remains);

#endif
