/* Matching the cells of CSV rows with the names in the header. Each reports its own failure. */
#ifndef CLI_CSV_COLUMNS_H
#define CLI_CSV_COLUMNS_H

#include "reader.h"

typedef struct cell {
    size_t length;
    char text[SDBS_MAX_TEXT_BYTES + 1];
} cell;

typedef struct record {
    line_range lines;
    size_t count; /* goes on past the cells that there is room for */
    bool complete;
    cell cells[SDBS_MAX_PAIRS];
} record;

/* Checks a header, and names the columns that the dialect asks for. */
bool csv_columns_settle(record *header, const csv_dialect *dialect, const input *in);

/* The row borrows its text from both records. */
bool csv_columns_fill(file_row *row, const record *header, const record *cells,
                      const csv_dialect *dialect, const input *in);

#endif
