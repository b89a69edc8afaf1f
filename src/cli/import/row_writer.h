/* From a row to a write: its ID, by the kind of table, and its values, through any codecs. */
#ifndef CLI_ROW_WRITER_H
#define CLI_ROW_WRITER_H

#include <sdbshard/bulk.h>

#include "import/repeats.h"
#include "import/row_reader.h"

typedef struct row_writer {
    sdbs_table *table;
    const char *table_name;
    const char *id_column; /* or NULL, as is the next */
    const char *name_as;
    bool keeps_ids;
    const codec_list *codecs;
    bool *codec_was_used; /* for each of those */
    bool has_dropped_ids; /* exported rows got new IDs */
    bool has_dropped_members;
    repeat_counter repeats;

    /* Of the file that is being read. */
    size_t file;
    const input *in;
    sdbs_bulk *bulk;
} row_writer;

typedef enum write_result {
    WRITE_ACCEPTED,
    WRITE_BAD_ROW,
    WRITE_STOPPED /* the fault is not the row's, so the next would fail too */
} write_result;

/* Gives a row to the bulk writer, or reports why not. Free the pairs that were written either way.
 */
write_result write_row(coded_attrs *written, row_writer *self, file_row *row);

#endif
