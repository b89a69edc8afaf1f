#include "select_match.h"

static bool is_like(server_text value, server_text literal)
{
    sdbs__pattern pattern = sdbs__pattern_of(literal);
    const char *text = pattern.text.bytes;
    char wanted[SDBS_MAX_TEXT_BYTES];
    size_t length = 0;

    for (size_t i = 0; i < pattern.text.length && length < sizeof(wanted); i++) {
        if (text[i] != '\\' || i + 1 == pattern.text.length || text[i + 1] != '%')
            wanted[length++] = text[i];
    }
    if (length > value.length)
        return false;
    if (pattern.any_start && pattern.any_end)
        return memmem(value.bytes, value.length, wanted, length) != NULL;
    if (pattern.any_start)
        return memcmp(value.bytes + value.length - length, wanted, length) == 0;
    return (pattern.any_end || length == value.length) && memcmp(value.bytes, wanted, length) == 0;
}

static bool is_listed(server_text value, const sdbs__expr *test)
{
    for (size_t i = 0; i < test->value_count; i++) {
        if (text_equal(value, test->values[i]))
            return true;
    }
    return false;
}

/* Judges one value by a comparison, or by several that `and` and `or` join. */
static bool passes(const sdbs__expr *test, server_text value)
{
    switch (test->kind) {
    case SDBS__EQUAL:
    case SDBS__IN:
        return is_listed(value, test);
    case SDBS__NOT_EQUAL:
        return !is_listed(value, test);
    case SDBS__LESS:
        return sdbs__span_compare(value, test->values[0]) < 0;
    case SDBS__AT_MOST:
        return sdbs__span_compare(value, test->values[0]) <= 0;
    case SDBS__GREATER:
        return sdbs__span_compare(value, test->values[0]) > 0;
    case SDBS__AT_LEAST:
        return sdbs__span_compare(value, test->values[0]) >= 0;
    case SDBS__LIKE:
        return is_like(value, test->values[0]);
    case SDBS__NOT_LIKE:
        return !is_like(value, test->values[0]);
    case SDBS__BETWEEN:
        return sdbs__span_compare(value, test->values[0]) >= 0 &&
               sdbs__span_compare(value, test->values[1]) <= 0;
    case SDBS__AND:
        return passes(test->left, value) && passes(test->right, value);
    case SDBS__OR:
        return passes(test->left, value) || passes(test->right, value);
    default:
        return test->kind == SDBS__IS_NOT_NULL;
    }
}

static bool comparison_holds(const sdbs__expr *test, const mock_item *item)
{
    if (!test->key.bytes)
        return passes(test, item->name);

    mock_values values = sdbs__mock_pairs_named(&item->pairs, test->key);
    size_t passed = 0;

    if (test->kind == SDBS__IS_NULL)
        return values.count == 0;
    for (size_t i = 0; i < values.count; i++)
        passed += passes(test, values.at[i].value);
    return passed > 0 && (!test->every || passed == values.count);
}

/* The attribute, if the expression is one that a single value of it can be judged by. */
static server_text sole_attribute(const sdbs__expr *expr)
{
    if (sdbs__expr_is_comparison(expr))
        return expr->every || expr->kind == SDBS__IS_NULL ? (server_text){0} : expr->key;
    if (expr->kind != SDBS__AND && expr->kind != SDBS__OR)
        return (server_text){0};

    server_text name = sole_attribute(expr->right);
    return name.bytes && text_equal(name, sole_attribute(expr->left)) ? name : (server_text){0};
}

/* Neighbours in a chain of `and` that test one attribute, and the values that any has failed. */
typedef struct run {
    server_text name;
    bool failed[SDBS_MAX_PAIRS];
} run;

static bool chain_holds(run *current, const sdbs__expr *expr, const mock_item *item)
{
    if (expr->kind == SDBS__AND)
        return chain_holds(current, expr->left, item) && chain_holds(current, expr->right, item);

    server_text name = sole_attribute(expr);
    if (!text_equal(name, current->name))
        *current = (run){name};
    if (!name.bytes)
        return sdbs__mock_matches(expr, item);

    mock_values values = sdbs__mock_pairs_named(&item->pairs, name);
    bool any_left = false;
    for (size_t i = 0; i < values.count; i++) {
        current->failed[i] = current->failed[i] || !passes(expr, values.at[i].value);
        any_left = any_left || !current->failed[i];
    }
    return any_left;
}

bool sdbs__mock_matches(const sdbs__expr *where, const mock_item *item)
{
    switch (where->kind) {
    case SDBS__NOT:
        return !sdbs__mock_matches(where->left, item);
    case SDBS__AND:
        return chain_holds(&(run){0}, where, item);
    case SDBS__OR:
        return sdbs__mock_matches(where->left, item) || sdbs__mock_matches(where->right, item);
    case SDBS__INTERSECTION:
        return sdbs__mock_matches(where->left, item) && sdbs__mock_matches(where->right, item);
    default:
        return comparison_holds(where, item);
    }
}
