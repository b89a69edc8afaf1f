/* The items that a check selects from. */
#ifndef SDBS_CHECK_SAMPLE_H
#define SDBS_CHECK_SAMPLE_H

#include "check/checker.h"

enum {
    SDBS__MAX_SAMPLE_ROWS = 8,
    SDBS__MAX_ROW_PAIRS = 3
};

typedef struct sdbs__row {
    const char *name;
    const char *pairs[SDBS__MAX_ROW_PAIRS][2];
} sdbs__row;

/* The last row's name is NULL. */
typedef sdbs__row sdbs__sample[SDBS__MAX_SAMPLE_ROWS + 1];

/* Any collation sorts this one alike, so that a probe of a select's shape tries only that. */
extern const sdbs__sample sdbs__plain_sample;

/* These try the order. Each has an attribute of its own, to tell its rows from earlier ones. */
extern const sdbs__sample sdbs__ascii_sample;
extern const sdbs__sample sdbs__unicode_sample;
extern const sdbs__sample sdbs__multi_valued_sample;

/* The row as an item, or NULL for lack of memory. */
sdbs_item *sdbs__row_item(const sdbs__row *row);

/* Sequential code, as is the next. The action is either of the puts. */
sdbs_status sdbs__row_put(sdbs__checker *checker, const sdbs__row *row, sdbs__action action);

/* Does nothing if this sample was the last to be stored. */
sdbs_status sdbs__sample_store(sdbs__checker *checker, const sdbs__row *sample);

#endif
