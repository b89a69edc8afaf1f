/*
 * One pass over the items that match a condition. matching.c reads them in rounds, and writes them
 * in batches or hands them to recheck.c. Both keep the totals and the outcome here.
 */
#ifndef SDBS_MATCHING_PASS_H
#define SDBS_MATCHING_PASS_H

#include "matching/condition.h"

enum {
    SDBS__ROUND_ITEMS = 100
};

typedef struct sdbs__pass {
    sdbs_table *table;
    sdbs_matching given;
    sdbs__condition condition;
    sdbs_item *pairs; /* NULL for a delete */

    sdbs_matching_totals totals;
    bool is_in_doubt;   /* a write that is not in the totals may have applied */
    sdbs_error failure; /* the first */
    sdbs_error refusal; /* likewise */
} sdbs__pass;

static inline bool sdbs__pass_failed(const sdbs__pass *pass)
{
    return pass->failure.status < 0;
}

/* Ends the pass with this error, unless it has one. */
void sdbs__pass_fail(sdbs__pass *pass, const sdbs_error *error);

/* The same for a public call that left `*err` if it failed, which this frees. True if it worked. */
bool sdbs__pass_check(sdbs__pass *pass, sdbs_status status, sdbs_error **err);

void sdbs__pass_note_written(sdbs__pass *pass, const char *id);
void sdbs__pass_note_refused(sdbs__pass *pass, const char *id, const char *reason);

/* What the whole call returns; a failure is left in `failure`. */
sdbs_status sdbs__pass_conclude(sdbs__pass *pass);

#endif
