/* The select that asks one domain for one page of a plan's answer. */
#ifndef SDBS_QUERY_REWRITE_H
#define SDBS_QUERY_REWRITE_H

#include "query/plan.h"

/* In a plan `by_key`, which items are wanted. An item's key is its first value in that order. */
typedef enum sdbs__key_range {
    SDBS__FROM_KEY, /* those with the key or a later one, by key */
    SDBS__AT_KEY,   /* those with just that key, by name */
    SDBS__PAST_KEY  /* those with a later key, by key */
} sdbs__key_range;

/* Zeroed, it asks for the first page, with no limit. */
typedef struct sdbs__page_request {
    size_t part; /* of the plan's division */
    uint64_t limit;
    sdbs__span after; /* the last name, where the order is by name */
    sdbs__key_range range;
    sdbs__span key;
    /* If set, it asks only for the items of the range that have values on both sides of this one,
     * in no order, and only for those values. */
    sdbs__span straddled;
} sdbs__page_request;

void sdbs__plan_print(sdbs__buffer *out, const sdbs__plan *plan, const char *domain,
                      const sdbs__page_request *request);

#endif
