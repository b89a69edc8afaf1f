/*
 * One query over all the domains of a table, in SimpleDB's own language. The common errors of
 * table.h apply. If one domain fails, so does the call.
 */
#ifndef SDBSHARD_SELECT_H
#define SDBSHARD_SELECT_H

#include "sdbshard/table.h"

SDBS_BEGIN_DECLS

typedef struct sdbs_query {
    size_t size;
    /* Its `from` names the table, and its `limit` is a total, across pages and resumptions. */
    const char *expression;
    /* Each `?` stands for the next of these, which is text whatever it holds. */
    const char *const *arguments;
    size_t argument_count;
    const size_t *argument_lengths; /* needed only if one holds NUL */
    /* Where to go on: a page's token or a saved cursor, from the same expression and arguments. */
    const char *resume;
    /* How many items you expect to take at a time. A page holds that many; by default 100. */
    size_t page_size;
    /* Answer as one plain domain would. A `limit` is then the size of a page, also of a count, and
     * `?` is no placeholder. A query that SimpleDB would refuse fails with SimpleDB's code in
     * sdbs_error_code(). For sdbs_table_select() and sdbs_query_table() only. */
    bool as_domain;
    /* No item has several values of the `order by` attribute. This saves a round of requests for
     * each page. If one has, it comes only if SimpleDB sorts it by its first value in that order.
     */
    bool single_valued;
    char reserved[6];         /* leave it zero */
    size_t expression_length; /* needed only if it holds NUL */
} sdbs_query;

/* SDBS_QUERY("select * from users where city = ?", SDBS_ARGUMENTS(city), .page_size = 20) */
#define SDBS_QUERY(...) (&(sdbs_query){.size = sizeof(sdbs_query), __VA_ARGS__})
#define SDBS_ARGUMENTS(...)                          \
    .arguments = (const char *const[]){__VA_ARGS__}, \
    .argument_count = sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)

/*
 * Checks a query, and writes the name of its table to your array. It needs no client.
 * Errors: SDBS_ERR_INVALID, which gives the position of a syntax error. With `as_domain`,
 * SDBS_ERR_NO_SUCH_TABLE if no table could have the name. Threads: safe.
 */
SDBS_API sdbs_status sdbs_query_table(char out[SDBS_MAX_TABLE_NAME + 1], const sdbs_query *query,
                                      sdbs_error **err);

/* Whether a query selects count(*). False if it is invalid, or memory runs out. Thread-safe. */
SDBS_API bool sdbs_query_is_count(const sdbs_query *query);

/*
 * A cursor over the whole answer. Nothing is sent before its first step. A count comes as in
 * SimpleDB: one item, "Domain", with the attribute "Count". Close it with sdbs_cursor_close().
 * Errors: those of sdbs_query_table(); SDBS_ERR_BAD_CURSOR. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_query(sdbs_cursor **out, sdbs_table *table, const sdbs_query *query,
                                      const sdbs_call_options *options, sdbs_error **err);

/*
 * One page of the answer, which is full unless it is the last. Its token is a saved cursor. Free
 * it with sdbs_page_free(). With `as_domain`, a page also ends at 1 MB, and a count with a token
 * may be partial.
 * Errors: those of sdbs_table_query(); SDBS_ERR_STALE_CURSOR. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_select(sdbs_page **out, sdbs_table *table, const sdbs_query *query,
                                       const sdbs_call_options *options, sdbs_error **err);

/*
 * Runs a `select count(*)`, and writes the total to `*out`.
 * Errors: those of sdbs_query_table(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_count(uint64_t *out, sdbs_table *table, const sdbs_query *query,
                                      const sdbs_call_options *options, sdbs_error **err);

/*
 * Reads any number of items, 20 to a request. `items` has room for `count`; each becomes the item
 * of the same index in `ids`, to free with sdbs_item_free(), or NULL if there is none. After a
 * failure all are NULL.
 * Errors: SDBS_ERR_BAD_ID. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_get_many(sdbs_item **items, sdbs_table *table,
                                         const char *const *ids, size_t count,
                                         const sdbs_call_options *options, sdbs_error **err);

/* What decides the domains that a query asks. Later releases may add more. */
typedef enum sdbs_access {
    SDBS_ACCESS_ALL = 0,  /* nothing narrows it down */
    SDBS_ACCESS_ID = 1,   /* it names its items, or the keys of a table that is hashed by a key */
    SDBS_ACCESS_INDEX = 2 /* a unique index names its items */
} sdbs_access;

/* The order of an answer. Later releases may add more. */
typedef enum sdbs_order {
    SDBS_ORDER_NONE = 0, /* a count, or a query with no room for a comparison of the ID */
    SDBS_ORDER_ID = 1,
    SDBS_ORDER_KEY = 2 /* by an attribute */
} sdbs_order;

/* The first request of a query to one domain. Later releases may add fields at the end. */
typedef struct sdbs_explained_select {
    const char *domain;
    const char *location; /* "" for the client's own endpoint */
    const char *expression;
    size_t expression_length; /* it may hold NUL */
} sdbs_explained_select;

/* How a query would run. It owns all that it points to. Later releases may add fields at the end.
 */
typedef struct sdbs_explanation {
    sdbs_access access;
    sdbs_order order;
    /* With SDBS_ACCESS_INDEX, its attribute and the number of values to look up; else NULL and 0.
     * Each value takes a read of its claim, and then a select on the domain that this leads to. */
    const char *index;
    size_t lookup_count;
    size_t part_count;   /* into which a long `in` list is divided; otherwise 1 */
    size_t domain_count; /* of the table */
    size_t asked_count;  /* of those domains; 0 with an index, as only the claims can tell */
    const sdbs_explained_select *const *selects; /* for each domain asked, one for each part */
    size_t select_count;
    bool survives_migration; /* whether a cursor, open or saved, goes on across one */
} sdbs_explanation;

/*
 * Says which domains sdbs_table_query() would ask what, and whether an index would serve. It may
 * read the layout, but no item and no claim. Free the result with sdbs_explanation_free().
 * Errors: those of sdbs_table_query(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_explain(sdbs_explanation **out, sdbs_table *table,
                                        const sdbs_query *query, const sdbs_call_options *options,
                                        sdbs_error **err);

/* NULL is harmless. Cannot fail. */
SDBS_API void sdbs_explanation_free(sdbs_explanation *explanation);

SDBS_END_DECLS

#endif
