#include "query/prune.h"

#include <string.h>

#include "base/text.h"

static bool is_union(const sdbs__expr *expr)
{
    return expr->kind == SDBS__OR;
}

/* Whether the operand could not join its neighbours in some other way than the parser chose. */
static bool is_plain_operand(const sdbs__expr *operand, const sdbs__expr *chain)
{
    if (operand->parenthesised || sdbs__expr_is_comparison(operand))
        return true;
    return operand->kind != SDBS__NOT && is_union(operand) == is_union(chain) &&
           is_plain_operand(operand->left, chain) && is_plain_operand(operand->right, chain);
}

bool sdbs__is_plain_union(const sdbs__expr *expr)
{
    return is_union(expr) && is_plain_operand(expr->left, expr) &&
           is_plain_operand(expr->right, expr);
}

static bool is_confined(const sdbs__expr *expr, const char *key)
{
    if (sdbs__expr_is_comparison(expr))
        return (expr->kind == SDBS__EQUAL || expr->kind == SDBS__IN) &&
               (!expr->key.bytes ||
                (key && sdbs__text_equal(expr->key.bytes, expr->key.length, key, strlen(key))));
    if (expr->kind == SDBS__NOT || !is_plain_operand(expr->left, expr) ||
        !is_plain_operand(expr->right, expr))
        return false;
    return is_union(expr) ? is_confined(expr->left, key) && is_confined(expr->right, key)
                          : is_confined(expr->left, key) || is_confined(expr->right, key);
}

bool sdbs__is_confined(const sdbs__expr *where, const char *key)
{
    return where && is_confined(where, key);
}

bool sdbs__prune(const sdbs__expr *where, const char *key, sdbs__prune_fn *report, void *data)
{
    if (!sdbs__is_confined(where, key))
        return false;
    for (size_t i = 0; i < where->value_count; i++)
        report(where->values[i], !where->key.bytes, data);
    if (!sdbs__prune(where->left, key, report, data) || is_union(where))
        sdbs__prune(where->right, key, report, data);
    return true;
}
