#include "select_plan.h"

#include "select_match.h"

typedef struct bound {
    server_text text;
    bool is_prefix; /* it lies above everything that starts with the text */
} bound;

typedef struct bounds {
    bound low;
    bound high;
} bounds;

static const bounds unbounded = {{{"", 0}, false}, {{"", 0}, true}};

static bool is_below(bound a, bound b)
{
    int order = memcmp(a.text.bytes, b.text.bytes, SDBS__MIN(a.text.length, b.text.length));

    if (order != 0)
        return order < 0;
    if (a.text.length == b.text.length)
        return b.is_prefix && !a.is_prefix;
    return a.text.length < b.text.length ? !a.is_prefix : b.is_prefix;
}

static bounds hull(bounds a, bounds b)
{
    return (bounds){is_below(a.low, b.low) ? a.low : b.low,
                    is_below(a.high, b.high) ? b.high : a.high};
}

static bounds overlap(bounds a, bounds b)
{
    return (bounds){is_below(a.low, b.low) ? b.low : a.low,
                    is_below(a.high, b.high) ? a.high : b.high};
}

static bounds bounds_of_values(const sdbs__expr *test)
{
    bounds all = {{test->values[0]}, {test->values[0]}};

    for (size_t i = 1; i < test->value_count; i++)
        all = hull(all, (bounds){{test->values[i]}, {test->values[i]}});
    return all;
}

static bounds bounds_of_pattern(server_text literal)
{
    sdbs__pattern pattern = sdbs__pattern_of(literal);
    server_text prefix = {pattern.text.bytes, 0};

    while (!pattern.any_start && prefix.length < pattern.text.length &&
           prefix.bytes[prefix.length] != '\\')
        prefix.length++;
    return (bounds){{prefix, false}, {prefix, true}};
}

static bounds bounds_of(const sdbs__expr *expr, server_text key)
{
    if (sdbs__expr_is_comparison(expr) && !text_equal(expr->key, key))
        return unbounded;
    switch (expr->kind) {
    case SDBS__EQUAL:
    case SDBS__BETWEEN:
    case SDBS__IN:
        return bounds_of_values(expr);
    case SDBS__LESS:
    case SDBS__AT_MOST:
        return (bounds){unbounded.low, {expr->values[0]}};
    case SDBS__GREATER:
    case SDBS__AT_LEAST:
        return (bounds){{expr->values[0]}, unbounded.high};
    case SDBS__LIKE:
        return bounds_of_pattern(expr->values[0]);
    case SDBS__AND:
    case SDBS__INTERSECTION:
        return overlap(bounds_of(expr->left, key), bounds_of(expr->right, key));
    case SDBS__OR:
        return hull(bounds_of(expr->left, key), bounds_of(expr->right, key));
    default:
        return unbounded;
    }
}

void sdbs__mock_plan_range(mock_range *out, const sdbs__expr *where, server_text key)
{
    bounds found = bounds_of(where, key);
    server_text high = found.high.text;

    memcpy(out->room, high.bytes, high.length);
    out->room[high.length] = ABOVE_ALL_TEXT[0];
    out->low = found.low.text;
    out->high = (server_text){out->room, high.length + found.high.is_prefix};
}

/* The items found by some of the lookups, counting no further than MANY_ITEMS. */
static int64_t yield_of(const mock_lookups *lookups, size_t first, size_t end)
{
    int64_t total = 0;

    for (const mock_lookup *next = lookups->at + first; next < lookups->at + end; next++) {
        if (total < MANY_ITEMS)
            total += next->index ? sdbs__mock_index_count(lookups->db, next->index, next->value,
                                                          MANY_ITEMS - total)
                                 : 1;
    }
    return total;
}

static void add_values(mock_lookups *lookups, const sdbs__expr *test)
{
    int64_t index =
        test->key.bytes ? sdbs__mock_index_open(lookups->db, lookups->domain, test->key) : 0;

    if (test->key.bytes && !index)
        return; /* no item has the attribute */
    for (size_t i = 0; i < test->value_count; i++)
        lookups->at[lookups->count++] = (mock_lookup){index, test->values[i]};
}

static bool is_covered(const sdbs__expr *expr)
{
    if (expr->kind == SDBS__OR)
        return is_covered(expr->right) && is_covered(expr->left);
    if (expr->kind == SDBS__AND || expr->kind == SDBS__INTERSECTION)
        return is_covered(expr->right) || is_covered(expr->left);
    return expr->kind == SDBS__EQUAL || expr->kind == SDBS__IN;
}

/* Adds nothing for an expression that lookups do not cover, and returns false. */
static bool add_lookups(mock_lookups *lookups, const sdbs__expr *expr)
{
    if (!is_covered(expr))
        return false;
    if (sdbs__expr_is_comparison(expr)) {
        add_values(lookups, expr);
        return true;
    }

    size_t first = lookups->count;
    bool has_left = add_lookups(lookups, expr->left);
    size_t middle = lookups->count;
    bool has_right = add_lookups(lookups, expr->right);
    size_t end = lookups->count;

    if (expr->kind == SDBS__OR || !has_left || !has_right)
        return true;
    /* Either side would do, so keep the one that finds less. */
    if (yield_of(lookups, first, middle) <= yield_of(lookups, middle, end)) {
        lookups->count = middle;
    } else {
        memmove(lookups->at + first, lookups->at + middle, (end - middle) * sizeof(mock_lookup));
        lookups->count = first + end - middle;
    }
    return true;
}

bool sdbs__mock_plan_lookups(mock_lookups *out, mock_db *db, const mock_domain *domain,
                             const sdbs__expr *where)
{
    out->db = db;
    out->domain = domain;
    out->count = 0;
    return where && add_lookups(out, where);
}

bool sdbs__mock_lookups_find_few(const mock_lookups *lookups)
{
    return yield_of(lookups, 0, lookups->count) < MANY_ITEMS;
}

static int64_t next_after(const mock_lookups *lookups, const mock_lookup *lookup, int64_t id)
{
    if (lookup->index)
        return sdbs__mock_index_next_holder(lookups->db, lookup->index,
                                            (mock_entry){lookup->value, id});

    int64_t only = sdbs__mock_item_id(lookups->db, lookups->domain, lookup->value);
    return only > id ? only : 0;
}

void sdbs__mock_lookups_start(mock_lookups *lookups, int64_t id)
{
    for (size_t i = 0; i < lookups->count; i++)
        lookups->at[i].next_id = next_after(lookups, &lookups->at[i], id);
}

int64_t sdbs__mock_lookups_next(mock_lookups *lookups)
{
    int64_t lowest = 0;

    for (size_t i = 0; i < lookups->count; i++) {
        int64_t id = lookups->at[i].next_id;

        if (id && (!lowest || id < lowest))
            lowest = id;
    }
    for (size_t i = 0; lowest && i < lookups->count; i++) {
        if (lookups->at[i].next_id == lowest)
            lookups->at[i].next_id = next_after(lookups, &lookups->at[i], lowest);
    }
    return lowest;
}
