#include "query/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_PREDICATES = 20,
    MOST_TESTS_IN_PREDICATE = 20
};

#define REFUSE(error, code, ...) \
    (sdbs__error_set(error, SDBS_ERR_INVALID, __VA_ARGS__), with_code(error, code))

static sdbs_status with_code(sdbs_error *error, const char *code)
{
    snprintf(error->code, sizeof(error->code), "%s", code);
    return SDBS_ERR_INVALID;
}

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
    return REFUSE(error, "InvalidSortExpression",
                  "to sort by %s, the query must test it, as in: where %s%s%s is not null",
                  name.text, quote, name.text, quote);
}

sdbs__pattern sdbs__pattern_of(sdbs__span literal)
{
    sdbs__pattern pattern = {.any_start = literal.length > 0 && literal.bytes[0] == '%'};
    const char *text = literal.bytes + pattern.any_start;
    size_t length = literal.length - pattern.any_start;

    pattern.any_end =
        length > 0 && text[length - 1] == '%' && (length == 1 || text[length - 2] != '\\');
    pattern.text = (sdbs__span){text, length - pattern.any_end};
    return pattern;
}

static sdbs_status check_pattern(sdbs__span literal, sdbs_error *error)
{
    sdbs__span inner = sdbs__pattern_of(literal).text;

    for (size_t i = 0; i < inner.length; i++) {
        if (inner.bytes[i] == '%' && (i == 0 || inner.bytes[i - 1] != '\\'))
            return REFUSE(error, "InvalidLiteral",
                          "the pattern (%s) has %% in the middle; write \\%% for a percent sign",
                          sdbs__excerpt(literal.bytes, literal.length).text);
    }
    return SDBS_OK;
}

static sdbs_status check_lengths(const sdbs__span *texts, size_t count, sdbs_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (texts[i].length > SDBS_MAX_TEXT_BYTES)
            return REFUSE(error, "InvalidParameterValue", "(%s) has %zu bytes; the most is %d",
                          sdbs__excerpt(texts[i].bytes, texts[i].length).text, texts[i].length,
                          SDBS_MAX_TEXT_BYTES);
    }
    return SDBS_OK;
}

/* A predicate is a run of comparisons on one key, in the order written. */
typedef struct census {
    size_t predicates;
    sdbs__span key; /* of the latest */
    size_t tests;   /* in the latest; 0 once it has ended */
} census;

static sdbs_status check_comparison(census *seen, const sdbs__expr *test, sdbs_error *error)
{
    if (seen->tests == 0 || sdbs__span_compare(seen->key, test->key) != 0)
        *seen = (census){seen->predicates + 1, test->key};
    seen->tests += test->kind == SDBS__IN ? test->value_count : 1;
    if (seen->predicates > MOST_PREDICATES)
        return REFUSE(error, "InvalidNumberPredicates", "the query has over %d predicates",
                      MOST_PREDICATES);
    if (seen->tests > MOST_TESTS_IN_PREDICATE)
        return REFUSE(error, "InvalidNumberValueTests", "a predicate has over %d value tests",
                      MOST_TESTS_IN_PREDICATE);
    if (check_lengths(test->values, test->value_count, error) < 0 ||
        check_lengths(&test->key, 1, error) < 0)
        return error->status;

    bool has_pattern = test->kind == SDBS__LIKE || test->kind == SDBS__NOT_LIKE;
    return has_pattern ? check_pattern(test->values[0], error) : SDBS_OK;
}

static sdbs_status check_expr(census *seen, const sdbs__expr *expr, sdbs_error *error)
{
    if (sdbs__expr_is_comparison(expr))
        return check_comparison(seen, expr, error);
    if (check_expr(seen, expr->left, error) < 0)
        return error->status;
    if (expr->kind == SDBS__INTERSECTION)
        seen->tests = 0;
    return expr->kind == SDBS__NOT ? SDBS_OK : check_expr(seen, expr->right, error);
}

sdbs_status sdbs__query_check(const sdbs__query *query, sdbs_error *error)
{
    if (sdbs__query_check_sort(query, error) < 0 ||
        check_lengths(query->names, query->name_count, error) < 0)
        return error->status;
    return query->where ? check_expr(&(census){0}, query->where, error) : SDBS_OK;
}

sdbs_status sdbs__query_page_size(uint64_t *out, const sdbs__query *query, sdbs_error *error)
{
    bool counts = query->output == SDBS__OUTPUT_COUNT;

    *out = query->has_limit ? query->limit : counts ? UINT64_MAX : SDBS__QUERY_USUAL_PAGE;
    if (*out < 1 || (*out > SDBS__QUERY_LARGEST_PAGE && !counts))
        return REFUSE(error, "InvalidParameterValue",
                      "the limit must be at least 1 and, unless counting, at most %d",
                      SDBS__QUERY_LARGEST_PAGE);
    return SDBS_OK;
}

void *sdbs__query_allocate(sdbs__query *query, size_t size)
{
    void **slot = (void **)(void *)sdbs__buffer_reserve(&query->blocks, sizeof(*slot));

    if (!slot || !(*slot = calloc(1, size)))
        return NULL;
    sdbs__buffer_commit(&query->blocks, sizeof(*slot));
    return *slot;
}

void sdbs__query_dispose(sdbs__query *query)
{
    void **blocks = (void **)(void *)query->blocks.data;

    for (size_t i = 0; i < query->blocks.length / sizeof(*blocks); i++)
        free(blocks[i]);
    sdbs__buffer_dispose(&query->blocks);
}
