/* A select expression as a tree. The library and the mock server share this parser. */
#ifndef SDBS_QUERY_QUERY_H
#define SDBS_QUERY_QUERY_H

#include "base/buffer.h"
#include "base/error.h"
#include "sdbshard/item.h"

/* Far above what the service takes. They bound the tree, so that code may recurse on it. */
enum {
    SDBS__QUERY_MAX_DEPTH = 100,
    SDBS__QUERY_MAX_TESTS = 500
};

enum {
    SDBS__QUERY_MAX_LISTED = 2500 /* values in all the `in` lists of a query */
};

/* The service's pages. Bytes are those of names and values, and any one item fits. */
enum {
    SDBS__QUERY_USUAL_PAGE = 100,
    SDBS__QUERY_LARGEST_PAGE = 2500,
    SDBS__QUERY_PAGE_BYTES = 1000000
};

/* Unquoted text, which may hold NUL and is followed by one. */
typedef struct sdbs__span {
    const char *bytes;
    size_t length;
} sdbs__span;

typedef enum sdbs__expr_kind {
    /* Comparisons, with one value unless noted. */
    SDBS__EQUAL,
    SDBS__NOT_EQUAL,
    SDBS__LESS,
    SDBS__AT_MOST,
    SDBS__GREATER,
    SDBS__AT_LEAST,
    SDBS__LIKE,
    SDBS__NOT_LIKE,
    SDBS__BETWEEN,     /* two */
    SDBS__IN,          /* one or more */
    SDBS__IS_NULL,     /* none */
    SDBS__IS_NOT_NULL, /* none */

    /* Operators, from the tightest to the loosest. The service does not publish its precedence. */
    SDBS__NOT, /* of `left` */
    SDBS__AND,
    SDBS__OR,
    SDBS__INTERSECTION
} sdbs__expr_kind;

typedef struct sdbs__expr {
    sdbs__expr_kind kind;
    bool parenthesised;

    bool every;
    sdbs__span key; /* an attribute's name; NULL bytes for itemName() */
    const sdbs__span *values;
    size_t value_count;

    const struct sdbs__expr *left;
    const struct sdbs__expr *right;
} sdbs__expr;

typedef enum sdbs__output {
    SDBS__OUTPUT_ALL,
    SDBS__OUTPUT_NAMED,
    SDBS__OUTPUT_ITEM_NAME,
    SDBS__OUTPUT_COUNT
} sdbs__output;

typedef struct sdbs__query {
    sdbs__output output;
    const sdbs__span *names; /* for SDBS__OUTPUT_NAMED */
    size_t name_count;
    sdbs__span from;         /* set even if what follows it is refused */
    const sdbs__expr *where; /* or NULL */
    size_t test_count;       /* comparisons, counting each value of an `in` */

    bool sorted;
    bool descending;
    sdbs__span sort_key; /* NULL bytes for itemName() */

    bool has_limit;
    uint64_t limit;

    sdbs__buffer blocks; /* an array of the allocations that hold all this */
} sdbs__query;

/*
 * Parses text in which each `?` stands for the next of `arguments`. Dispose of `out` either way. A
 * refusal is SDBS_ERR_INVALID, with the position in its message and the service's error as its
 * code.
 */
sdbs_status sdbs__query_parse(sdbs__query *out, sdbs__span text, const sdbs__span *arguments,
                              size_t argument_count, sdbs_error *error);

/* The same for only what follows `where`. It sets `where` and `test_count`. */
sdbs_status sdbs__condition_parse(sdbs__query *out, sdbs__span text, const sdbs__span *arguments,
                                  size_t argument_count, sdbs_error *error);

/*
 * Refuses an `order by` whose key might be absent from a match, with the code
 * InvalidSortExpression. It takes the strict reading: every branch of an `or` must test the key.
 */
sdbs_status sdbs__query_check_sort(const sdbs__query *query, sdbs_error *error);

/* That, and the service's limits on the size of a query. It refuses as the parser does. */
sdbs_status sdbs__query_check(const sdbs__query *query, sdbs_error *error);

/* The most items that one reply of the service holds or counts. It refuses a `limit` likewise. */
sdbs_status sdbs__query_page_size(uint64_t *out, const sdbs__query *query, sdbs_error *error);

/* A `like` pattern without the % at either end. Its text still has \% for a percent sign. */
typedef struct sdbs__pattern {
    bool any_start;
    bool any_end;
    sdbs__span text;
} sdbs__pattern;

sdbs__pattern sdbs__pattern_of(sdbs__span literal);

/* Zeroed memory that the query owns, or NULL. */
void *sdbs__query_allocate(sdbs__query *query, size_t size);

void sdbs__query_dispose(sdbs__query *query);

static inline bool sdbs__expr_is_comparison(const sdbs__expr *expr)
{
    return expr->kind < SDBS__NOT;
}

/* By bytes, with a prefix first. Two keys are the same if this gives 0, as no name is empty. */
int sdbs__span_compare(sdbs__span a, sdbs__span b);

#endif
