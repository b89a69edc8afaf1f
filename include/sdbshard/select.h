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
    char reserved[7];         /* leave it zero */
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

SDBS_END_DECLS

#endif
