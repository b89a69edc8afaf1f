/* The lines of a backup: a header, the items and an end. A stored format: see docs/placement.md. */
#ifndef CLI_BACKUP_FILE_H
#define CLI_BACKUP_FILE_H

#include <jansson.h>
#include <sdbshard/shape.h>

#include "input.h"

/* Each makes one line. Only an item's can fail, which it reports, and then it returns NULL. */
json_t *backup_header(const char *table, const sdbs_table_shape *shape);
json_t *backup_item(const sdbs_item *item);
json_t *backup_end(uint64_t item_count, const sdbs_table_shape *shape);

bool backup_is_header(const json_t *line);

/* Its text is borrowed from the reader until the next item. */
typedef struct saved_item {
    const char *id;
    size_t id_length;
    size_t attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS];
} saved_item;

/* Zeroed but for `in`, it is ready. */
typedef struct backup_reader {
    input *in;
    uint64_t item_count;    /* so far */
    sdbs_table_shape shape; /* the end line's, after READ_END; it lasts until the close */
    json_t *line;           /* the latest; NULL before the header */
} backup_reader;

/* Gives READ_END only for a whole backup. Reports what is wrong with any other. */
read_result backup_read(backup_reader *reader, saved_item *item);

void backup_reader_close(backup_reader *reader);

#endif
