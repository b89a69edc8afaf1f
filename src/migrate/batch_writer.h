/* Sequential code: the migrator's own writes, in fenced batches, to several domains at once. */
#ifndef SDBS_MIGRATE_BATCH_WRITER_H
#define SDBS_MIGRATE_BATCH_WRITER_H

#include "migrate/migrator.h"

/* Set the first fields of a zeroed struct. */
typedef struct sdbs__batch_writer {
    sdbs__migrator *migrator;
    const sdbs__map *domains;
    sdbs__action action; /* a batch put, or a batch delete of items with no pairs */
    bool is_gentle;      /* since live traffic shares the domains' limits */

    struct sdbs__lane *lanes; /* one for each domain */
    sdbs__link sent;
    size_t bytes;       /* in all its batches */
    sdbs__time gap;     /* between gentle batches */
    bool was_throttled; /* ever */
} sdbs__batch_writer;

/* Takes the item, which is NULL if there was no memory to make it. It may wait for room. */
sdbs_status sdbs__batch_writer_add(sdbs__batch_writer *self, size_t domain, sdbs_item *item);

/* The first sends the batches that are not full yet, and the second also waits for them all. */
sdbs_status sdbs__batch_writer_send(sdbs__batch_writer *self);
sdbs_status sdbs__batch_writer_flush(sdbs__batch_writer *self);

/* Cancels what was not flushed. */
void sdbs__batch_writer_close(sdbs__batch_writer *self);

#endif
