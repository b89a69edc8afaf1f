/*
 * Dividing long `in` lists. A condition matches an item if one of its parts does. An outermost `or`
 * is first taken apart into branches, and a part is one branch with a slice of each of its lists.
 * Several parts may match one item.
 */
#ifndef SDBS_QUERY_DIVIDE_H
#define SDBS_QUERY_DIVIDE_H

#include "query/query.h"

enum {
    SDBS__SAFE_TEST_COUNT = 20, /* comparisons that the service is sure to take in one select */
    SDBS__MAX_PARTS = 500
};

typedef struct sdbs__divided_list {
    const sdbs__expr *test;
    sdbs__span *values; /* a copy, which may be put in any order before the parts are used */
    size_t slice;       /* how many of them a part has */
} sdbs__divided_list;

typedef struct sdbs__branch {
    const sdbs__expr *where;
    sdbs__divided_list *lists; /* those that have several slices */
    size_t list_count;
} sdbs__branch;

/* Zeroed, it leaves the condition whole. The query owns its memory. */
typedef struct sdbs__division {
    sdbs__branch *branches;
    size_t branch_count;
} sdbs__division;

/*
 * Divides the query's lists, if need be, so that no part has over `most` comparisons. Sets `*fits`
 * to whether that can be done. A list that the service is sure to refuse is SDBS_ERR_INVALID.
 */
sdbs_status sdbs__divide(sdbs__division *out, bool *fits, sdbs__query *query, size_t most,
                         sdbs_error *error);

/* Whether it has a list that the service is sure to refuse whole. It may be NULL. */
bool sdbs__has_long_list(const sdbs__expr *expr);

size_t sdbs__division_part_count(const sdbs__division *division);

/* Room for the nodes in which a part differs from the whole. */
typedef struct sdbs__part {
    sdbs__expr nodes[2 * SDBS__SAFE_TEST_COUNT];
    size_t node_count;
} sdbs__part;

/* The condition of one part, which borrows from `room` and from `where`. That may be NULL. */
const sdbs__expr *sdbs__division_part(sdbs__part *room, const sdbs__division *division,
                                      const sdbs__expr *where, size_t index);

#endif
