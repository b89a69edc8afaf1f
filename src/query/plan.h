/* How a query on a table is put to each of its domains, and how their answers are merged. */
#ifndef SDBS_QUERY_PLAN_H
#define SDBS_QUERY_PLAN_H

#include "base/error.h"
#include "query/divide.h"
#include "sdbshard/select.h"

enum {
    SDBS__KEY_TEST_COUNT = 3 /* the most comparisons that paging by key adds */
};

typedef struct sdbs__plan {
    sdbs__query query;
    /* It runs in item-name order, and each page is asked for as the names after the last. That
     * needs no token, so it holds under writes and splits. It takes one comparison more. */
    bool by_name;
    /* The same for the order of an attribute and then the name; see select/keyset.h. A plan that
     * is neither, for lack of room for the comparisons, goes on by each domain's own tokens. */
    bool by_key;
    bool seeks_stragglers;
    bool hides_sort_key; /* the domains must return it, though the user did not ask for it */
    sdbs__division division;

    /* The answer comes in the pages of one plain domain, so `query` has lost its limit. */
    bool as_domain;
    uint64_t page_size;
    /* A count that starts or may end part-way has a place, which a select can go on from. So it
     * runs as a select of names, whose items are counted as they pass. */
    bool tallies;
} sdbs__plan;

/* Checks and parses a query of this release's size. Dispose of `plan->query` even on failure. */
sdbs_status sdbs__plan_init(sdbs__plan *plan, const sdbs_query *given, sdbs_error *error);

/* Leaves the lists whole and pages no sort by key, as a cursor that release 0.1 saved needs. */
void sdbs__plan_keep_whole(sdbs__plan *plan);

/* Whether it goes on from the last item alone, and so under any layout. */
static inline bool sdbs__plan_goes_by_position(const sdbs__plan *plan)
{
    return plan->by_name || plan->by_key;
}

static inline bool sdbs__plan_is_divided(const sdbs__plan *plan)
{
    return plan->division.branch_count > 0;
}

/* Checks and parses a query whose expression is only a condition. Dispose of `out` either way. */
sdbs_status sdbs__plan_parse_condition(sdbs__query *out, const sdbs_query *given,
                                       sdbs_error *error);

/* For a plan `as_domain`: makes the error one that the service might have sent, with that code. */
sdbs_status sdbs__refuse_as_domain(sdbs_error *error, const char *code);

/* What a saved cursor is tied to. With `as_domain`, the output may change from page to page. */
void sdbs__plan_print_fingerprint(sdbs__buffer *out, const sdbs__plan *plan);

/* A plan that gives the names of the same items. It borrows from the original. */
sdbs__plan sdbs__plan_listing(const sdbs__plan *plan);

/* The item's sort key, borrowed from it. Of several values, the first in the query's order. */
sdbs__span sdbs__plan_key(const sdbs__plan *plan, const sdbs_item *item);

/* Negative if key `a` comes first in the query's order. */
int sdbs__plan_compare(const sdbs__plan *plan, sdbs__span a, sdbs__span b);

/* An item's place in the order. Only a plan `by_key` tells ties apart by their names. */
typedef struct sdbs__position {
    sdbs__span key;
    sdbs__span name;
} sdbs__position;

sdbs__position sdbs__plan_position(const sdbs__plan *plan, const sdbs_item *item);
int sdbs__plan_compare_positions(const sdbs__plan *plan, sdbs__position a, sdbs__position b);

/* A copy with only what the user asked for, or NULL for lack of memory. */
sdbs_item *sdbs__plan_project(const sdbs__plan *plan, const sdbs_item *item);

/* For the calls that give a whole answer, where pages mean nothing. */
sdbs_status sdbs__plan_check_whole(const sdbs__plan *plan, sdbs_error *error);

sdbs_status sdbs__check_is_count(const sdbs_query *query, sdbs_error *error);

#endif
