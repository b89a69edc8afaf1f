/*
 * What became of each row of an import. Results arrive in any order. This puts them back in row
 * order, prints their IDs and, if any row fails, lists on stderr which rows were stored.
 */
#ifndef CLI_ROW_RESULTS_H
#define CLI_ROW_RESULTS_H

#include <sdbshard/bulk.h>

#include "import/reject_file.h"
#include "import/row_reader.h"

typedef enum row_outcome {
    ROW_PENDING,
    ROW_STORED,
    ROW_NOT_STORED,
    ROW_DUPLICATE, /* not stored either, but that does not stop the import */
    ROW_SET_ASIDE, /* a bad row, which was reported as it was read */
    ROW_MAYBE_STORED
} row_outcome;

/* Neighbouring rows with the same outcome. Rows count from 1. */
typedef struct row_run {
    row_outcome outcome;
    uint64_t first, last;
    line_range lines;
} row_run;

typedef struct row_results {
    bool print_ids;
    bool keeps_going; /* past bad rows */
    reject_files *rejects;
    sdbs_status last_failure; /* SDBS_OK if no write has failed, but for duplicates */
    uint64_t added;
    uint64_t writes;            /* how many of those the bulk writer has */
    size_t *place_of_write;     /* a ring too: where in the window each of its writes is */
    struct pending_row *window; /* a ring of the rows that are added, but not yet reported */
    size_t bytes_set_aside;     /* in the window */

    /* Of the rows that have left the window. */
    uint64_t stored;
    uint64_t duplicates;
    uint64_t set_aside;
    bool any_unsure;
    row_run run; /* the latest */
} row_results;

/* Rows that fail go to `rejects`, which is borrowed. */
void row_results_init(row_results *self, bool print_ids, bool keeps_going, reject_files *rejects);

/*
 * Adds a row whose lines the input still holds, with the pairs that the bulk writer has accepted,
 * or NULL to set it aside. If that fills the window, it returns false: flush the writer and advance
 * before adding another.
 */
bool row_results_add(row_results *self, line_range lines, const coded_attrs *written,
                     const input *in);

/* The bulk writer's callback, whose data is a row_results. Reports why a write failed. */
sdbs_bulk_fn row_results_record;

/* Reports the oldest rows, up to the first that has no result yet. */
void row_results_advance(row_results *self);

/* Reports the totals. Call it once every result is in. */
void row_results_close(row_results *self, bool read_everything);

#endif
