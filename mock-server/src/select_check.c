#include "select_check.h"

#include "select_match.h"

enum {
    MOST_PREDICATES = 20,
    MOST_TESTS_IN_PREDICATE = 20
};

/* A predicate is a run of comparisons on one key, in the order written. */
typedef struct census {
    size_t predicates;
    server_text key; /* of the latest */
    size_t tests;    /* in the latest; 0 once it has ended */
} census;

static bool check_length(server_text text, server_reply *reply)
{
    if (text.length > SDBS_MAX_TEXT_BYTES)
        return REFUSE(reply, InvalidParameterValue, "(%s) has %zu bytes; the most is %d.",
                      EXCERPT(text), text.length, SDBS_MAX_TEXT_BYTES);
    return true;
}

static bool check_pattern(server_text literal, server_reply *reply)
{
    server_text inner = sdbs__mock_pattern_of(literal).text;

    for (size_t i = 0; i < inner.length; i++) {
        if (inner.bytes[i] == '%' && (i == 0 || inner.bytes[i - 1] != '\\'))
            return REFUSE(reply, InvalidLiteral,
                          "The pattern (%s) has %% in the middle. Write \\%% for a percent sign.",
                          EXCERPT(literal));
    }
    return true;
}

static bool check_comparison(census *seen, const sdbs__expr *test, server_reply *reply)
{
    if (seen->tests == 0 || !text_equal(seen->key, test->key))
        *seen = (census){seen->predicates + 1, test->key};
    seen->tests += test->kind == SDBS__IN ? test->value_count : 1;
    if (seen->predicates > MOST_PREDICATES)
        return REFUSE(reply, InvalidNumberPredicates, "The query has over %d predicates.",
                      MOST_PREDICATES);
    if (seen->tests > MOST_TESTS_IN_PREDICATE)
        return REFUSE(reply, InvalidNumberValueTests, "A predicate has over %d value tests.",
                      MOST_TESTS_IN_PREDICATE);

    for (size_t i = 0; i < test->value_count; i++) {
        if (!check_length(test->values[i], reply))
            return false;
    }
    bool has_pattern = test->kind == SDBS__LIKE || test->kind == SDBS__NOT_LIKE;
    return check_length(test->key, reply) &&
           (!has_pattern || check_pattern(test->values[0], reply));
}

static bool check_expr(census *seen, const sdbs__expr *expr, server_reply *reply)
{
    if (sdbs__expr_is_comparison(expr))
        return check_comparison(seen, expr, reply);
    if (!check_expr(seen, expr->left, reply))
        return false;
    if (expr->kind == SDBS__INTERSECTION)
        seen->tests = 0;
    return expr->kind == SDBS__NOT || check_expr(seen, expr->right, reply);
}

/* A reply's code must be static, so the parser's is looked up rather than kept. */
static bool pass_on(const sdbs_error *error, server_reply *reply)
{
    if (error->status != SDBS_ERR_INVALID)
        return REFUSE(reply, InternalError, "The server failed: %s.", error->message);
    if (strcmp(error->code, "InvalidNumberPredicates") == 0)
        return REFUSE(reply, InvalidNumberPredicates, "%s", error->message);
    if (strcmp(error->code, "InvalidNumberValueTests") == 0)
        return REFUSE(reply, InvalidNumberValueTests, "%s", error->message);
    if (strcmp(error->code, "InvalidSortExpression") == 0)
        return REFUSE(reply, InvalidSortExpression, "%s", error->message);
    if (strcmp(error->code, "TooManyRequestedAttributes") == 0)
        return REFUSE(reply, TooManyRequestedAttributes, "%s", error->message);
    return REFUSE(reply, InvalidQueryExpression, "%s", error->message);
}

bool sdbs__mock_query_read(sdbs__query *out, server_text expression, server_reply *reply)
{
    sdbs_error error;

    if (sdbs__query_parse(out, expression, NULL, 0, &error) != SDBS_OK ||
        sdbs__query_check_sort(out, &error) != SDBS_OK)
        return pass_on(&error, reply);
    for (size_t i = 0; i < out->name_count; i++) {
        if (!check_length(out->names[i], reply))
            return false;
    }
    return !out->where || check_expr(&(census){0}, out->where, reply);
}
