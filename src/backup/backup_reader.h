/* Reading a backup: a header, the items and an end line. docs/placement.md gives the format. */
#ifndef SDBS_BACKUP_BACKUP_READER_H
#define SDBS_BACKUP_BACKUP_READER_H

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "sdbshard/backup.h"
#include "sdbshard/shape.h"

enum {
    SDBS__BACKUP_FORMAT = 2 /* the highest; a backup has the lowest that can hold its table */
};

/* Zeroed but for its first three fields, it is ready. */
typedef struct sdbs__backup_reader {
    sdbs_restore_read_fn *read;
    void *stream;
    const char *name; /* for messages */

    uint64_t item_count;    /* so far */
    sdbs_table_shape shape; /* the end line's, after SDBS_DONE; it lasts until the close */
    sdbs_error error;       /* after a failure */
    const char *indexes[SDBS_MAX_INDEXES]; /* of the shape */

    sdbs__buffer chunk; /* the latest read, of which `taken` bytes are in lines already */
    size_t taken;
    uint64_t offset;   /* of the next read */
    sdbs__buffer line; /* with the CR or LF that ends it */
    uint64_t line_number;
    json_t *json; /* the latest line, parsed; NULL before the header */
} sdbs__backup_reader;

/* Its text is borrowed from the reader until the next item. */
typedef struct sdbs__backup_item {
    const char *id;
    size_t id_length;
    size_t attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS];
} sdbs__backup_item;

/* Gives SDBS_OK with each item, and then SDBS_DONE only if the backup is whole. */
sdbs_status sdbs__backup_read(sdbs__backup_item *item, sdbs__backup_reader *reader);

void sdbs__backup_reader_close(sdbs__backup_reader *reader);

#endif
