/* Judging the pages of a select against the sample that it should find. */
#ifndef SDBS_CHECK_ANSWER_H
#define SDBS_CHECK_ANSWER_H

#include "check/sample.h"
#include "query/plan.h"

/* Set the first fields of a zeroed struct. Each function refutes what a merge could not use. */
typedef struct sdbs__answer {
    sdbs__checker *checker;
    const sdbs__plan *plan;
    const char *matches; /* the one-letter names of the rows that match; NULL for all */

    sdbs_item *rows[SDBS__MAX_SAMPLE_ROWS + 1];
    bool seen[SDBS__MAX_SAMPLE_ROWS];
    const sdbs_item *last; /* one of `rows` */
    size_t pages;
    uint64_t count;
} sdbs__answer;

/* Dispose of the answer even if this fails. */
sdbs_status sdbs__answer_expect(sdbs__answer *self, const sdbs__row *sample);

/* A page with no token is the last, by which every match must have come. */
sdbs_status sdbs__answer_take(sdbs__answer *self, const sdbs_page *page);

void sdbs__answer_dispose(sdbs__answer *self);

#endif
