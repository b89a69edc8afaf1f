#include "query/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

int sdbs__span_compare(sdbs__span a, sdbs__span b)
{
    size_t shared = SDBS__MIN(a.length, b.length);
    int order = shared > 0 ? memcmp(a.bytes, b.bytes, shared) : 0;

    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Whether an item must have the key for the expression to hold or, if `negated`, to fail. */
static bool requires_key(const sdbs__expr *expr, sdbs__span key, bool negated)
{
    if (sdbs__expr_is_comparison(expr))
        return sdbs__span_compare(expr->key, key) == 0 &&
               (!key.bytes || (expr->kind == SDBS__IS_NULL) == negated);
    if (expr->kind == SDBS__NOT)
        return requires_key(expr->left, key, !negated);

    bool left = requires_key(expr->left, key, negated);
    bool right = requires_key(expr->right, key, negated);
    return (expr->kind == SDBS__OR) != negated ? left && right : left || right;
}

sdbs_status sdbs__query_check_sort(const sdbs__query *query, sdbs_error *error)
{
    sdbs__span key = query->sort_key;

    if (!query->sorted || (query->where && requires_key(query->where, key, false)))
        return SDBS_OK;

    sdbs__short_text name =
        key.bytes ? sdbs__excerpt(key.bytes, key.length) : (sdbs__short_text){"itemName()"};
    const char *quote = key.bytes ? "`" : "";
    sdbs__error_set(error, SDBS_ERR_INVALID,
                    "to sort by %s, the query must test it, as in: where %s%s%s is not null",
                    name.text, quote, name.text, quote);
    snprintf(error->code, sizeof(error->code), "InvalidSortExpression");
    return SDBS_ERR_INVALID;
}

void sdbs__query_dispose(sdbs__query *query)
{
    void **blocks = (void **)(void *)query->blocks.data;

    for (size_t i = 0; i < query->blocks.length / sizeof(*blocks); i++)
        free(blocks[i]);
    sdbs__buffer_dispose(&query->blocks);
}
