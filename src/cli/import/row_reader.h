/* Rows from a file, whatever its format. A reader reports the faults that it finds. */
#ifndef CLI_ROW_READER_H
#define CLI_ROW_READER_H

#include <sdbshard/item.h>

#include "import/input.h"

typedef struct line_range {
    uint64_t first, last;
} line_range;

/* It is borrowed until the callback returns. */
typedef struct file_row {
    line_range lines;
    const char *exported_id; /* the ID on a line that export wrote, or NULL */
    size_t attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS];
} file_row;

/* Return false to stop the reader. */
typedef bool row_fn(const file_row *row, void *data);

typedef struct csv_dialect {
    char delimiter;      /* NUL to detect it from the header */
    bool prefers_tab;    /* a tab in the header wins over any other delimiter */
    bool no_quotes;      /* a quote is a character like any other */
    bool ragged;         /* a row may have fewer or more cells than the header */
    bool number_columns; /* an unnamed or repeated column is named by its number */
} csv_dialect;

/*
 * Call these after input_begin(). They set the input's preamble, pass each row to `on_row`, and
 * return whether they reached the end.
 */
bool read_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data);
bool read_jsonl_rows(input *in, row_fn *on_row, void *data);

#endif
