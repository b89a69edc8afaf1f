/*
 * Items as CSV, for viewing. The header depends on every item, so the rows wait in a temporary
 * file and only the column names stay in memory. Each function reports its own failure.
 */
#ifndef CLI_CSV_WRITER_H
#define CLI_CSV_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include <jansson.h>

typedef struct csv_writer {
    json_t *columns; /* each attribute name's place in a row, in the order first seen */
    FILE *spool;     /* each row as a JSON array of cells, with null for an absent name */
    size_t row_count;
} csv_writer;

/* Close the writer even if this fails. */
bool csv_writer_open(csv_writer *writer);

/* Takes an item made by item_to_json(), and releases it. */
bool csv_writer_add(csv_writer *writer, json_t *item);

/* Prints the header and every row. */
bool csv_writer_print(csv_writer *writer);

void csv_writer_close(csv_writer *writer);

#endif
