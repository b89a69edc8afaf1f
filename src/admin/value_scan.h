/*
 * Reading every value of an indexed attribute, a batch at a time, to compare it with its claim. The
 * table may be in use. All the functions are sequential code.
 */
#ifndef SDBS_ADMIN_VALUE_SCAN_H
#define SDBS_ADMIN_VALUE_SCAN_H

#include "route/claim_codec.h"
#include "select/selection.h"
#include "table/read.h"

/* A value that an item had when it was read. */
typedef struct sdbs__item_value {
    sdbs_id id;
    const sdbs_attr *pair;
    sdbs__claim_name name;

    bool is_settled;   /* its claim names the item, or the item has it no more */
    bool is_confirmed; /* neither is so, and that is no accident of timing */
    bool was_probed;
    sdbs_id holder;            /* that the claim named at the last probe; empty if it was absent */
    sdbs__claim_record record; /* for a probe to read into */
    sdbs__read read;
} sdbs__item_value;

/* Set the first four fields of a zeroed struct. Dispose of it even after a failure. */
typedef struct sdbs__value_scan {
    sdbs__task *task;
    sdbs_table *table;
    const sdbs__index *index;
    uint32_t timeout_ms; /* for a page, or for one value */

    sdbs__item_value *values;
    size_t count;
    uint64_t items_done;

    sdbs_item *wanted;
    sdbs__selection selection;
    sdbs_page page;
    size_t next_item;
    const sdbs_attr *last_pair; /* of that item */
    bool is_over;
} sdbs__value_scan;

/* Replaces `values` with the next batch, which may be empty. SDBS_DONE after the last. */
sdbs_status sdbs__value_scan_next(sdbs__value_scan *scan);

/*
 * These two leave in `values` only those whose claims name another `holder`, or none. The first
 * only reads. The second claims each value (U5), so what it leaves are duplicates. Both fail with
 * SDBS__LEASE_EXPIRED if the index has been dropped.
 */
sdbs_status sdbs__value_scan_check(sdbs__value_scan *scan);
sdbs_status sdbs__value_scan_claim(sdbs__value_scan *scan);

/* Whether the value's `holder` has it too. */
sdbs_status sdbs__value_scan_is_shared(bool *out, sdbs__value_scan *scan,
                                       const sdbs__item_value *value);

void sdbs__value_scan_dispose(sdbs__value_scan *scan);

#endif
