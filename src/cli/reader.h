/* Rows from a file, whatever its format. A reader reports the faults that it finds. */
#ifndef CLI_READER_H
#define CLI_READER_H

#include <sdbshard/item.h>

#include "input.h"

typedef struct line_range {
    uint64_t first, last;
} line_range;

/* Its text is borrowed from the reader until the next row. */
typedef struct file_row {
    line_range lines;
    const char *exported_id; /* the ID on a line that export wrote, or NULL */
    size_t attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS];
} file_row;

typedef struct row_reader row_reader;

struct row_reader {
    read_result (*next)(row_reader *reader, file_row *row);
    void (*close)(row_reader *reader);
};

typedef struct csv_dialect {
    char delimiter;      /* with NUL, the header decides */
    bool prefers_tab;    /* a tab in the header decides, whatever else it has */
    bool no_quotes;      /* a quote is a character like any other */
    bool ragged;         /* a row may have fewer or more cells than the header */
    bool number_columns; /* an unnamed or repeated column is named by its number */
} csv_dialect;

/* Each takes an input that has begun, and sets its preamble. */
row_reader *csv_reader_open(input *in, const csv_dialect *dialect);
row_reader *jsonl_reader_open(input *in);

#endif
