#include "query/divide.h"

#include <assert.h>
#include <stdio.h>

/* The lists that may be divided. Once there are too many to hold, no division could fit. */
typedef struct candidates {
    sdbs__divided_list lists[SDBS__SAFE_TEST_COUNT];
    size_t count;
} candidates;

/*
 * A list under `not` or `every` needs all its values at once. The service does not say how far a
 * `not` reaches, so one is taken to cover all up to the closing parenthesis. Returns whether the
 * text that follows the expression is so covered.
 */
static bool find_lists(candidates *out, const sdbs__expr *expr, bool after_not)
{
    bool covers_next = after_not;

    if (expr->kind == SDBS__NOT)
        covers_next = true;
    else if (!sdbs__expr_is_comparison(expr))
        covers_next = find_lists(out, expr->right, find_lists(out, expr->left, after_not));
    else if (expr->kind == SDBS__IN && expr->value_count > 1 && !expr->every && !after_not &&
             out->count < SDBS__COUNT(out->lists))
        out->lists[out->count++] = (sdbs__divided_list){expr, NULL, expr->value_count};
    return expr->parenthesised ? after_not : covers_next;
}

/* Takes one value at a time from the longest slice. False if all are down to one too soon. */
static bool shorten(candidates *found, size_t excess)
{
    for (; excess > 0; excess--) {
        sdbs__divided_list *longest = found->lists;

        for (size_t i = 1; i < found->count; i++) {
            if (found->lists[i].slice > longest->slice)
                longest = &found->lists[i];
        }
        if (longest->slice <= 1)
            return false;
        longest->slice--;
    }
    return true;
}

static size_t slice_count(const sdbs__divided_list *list)
{
    return (list->test->value_count + list->slice - 1) / list->slice;
}

size_t sdbs__division_part_count(const sdbs__division *division)
{
    size_t count = 1;

    for (size_t i = 0; i < division->list_count && count <= SDBS__MAX_PARTS; i++)
        count *= slice_count(&division->lists[i]);
    return count;
}

static bool has_long_list(const sdbs__expr *expr)
{
    return expr && (expr->value_count > SDBS__SAFE_TEST_COUNT || has_long_list(expr->left) ||
                    has_long_list(expr->right));
}

static sdbs_status refuse(size_t most, sdbs_error *error)
{
    sdbs__error_set(
        error, SDBS_ERR_INVALID,
        "a long `in` list cannot be divided into at most %d selects of %zu comparisons; "
        "use fewer values or other comparisons, keep the list out of every() and "
        "`not`, and put an earlier `not` in parentheses, as in: (not a = '1') and ...",
        SDBS__MAX_PARTS, most);
    snprintf(error->code, sizeof(error->code), "InvalidNumberValueTests");
    return SDBS_ERR_INVALID;
}

static bool keep(sdbs__division *out, const candidates *found, sdbs__query *query)
{
    if (!(out->lists = sdbs__query_allocate(query, found->count * sizeof(*out->lists))))
        return false;
    for (size_t i = 0; i < found->count; i++) {
        sdbs__divided_list list = found->lists[i];
        size_t size = list.test->value_count * sizeof(*list.values);

        if (!(list.values = sdbs__query_allocate(query, size)))
            return false;
        memcpy(list.values, list.test->values, size);
        out->lists[out->list_count++] = list;
    }
    return true;
}

sdbs_status sdbs__divide(sdbs__division *out, bool *fits, sdbs__query *query, size_t most,
                         sdbs_error *error)
{
    candidates found = {0};

    *out = (sdbs__division){0};
    *fits = query->test_count <= most;
    if (*fits)
        return SDBS_OK;
    find_lists(&found, query->where, false);
    *fits =
        shorten(&found, query->test_count - most) &&
        sdbs__division_part_count(&(sdbs__division){found.lists, found.count}) <= SDBS__MAX_PARTS;
    if (!*fits)
        return has_long_list(query->where) ? refuse(most, error) : SDBS_OK;
    return keep(out, &found, query) ? SDBS_OK : SDBS__NO_MEMORY(error);
}

/* The index has a digit for each list, whose base is the number of its slices. */
static void take_slice(sdbs__expr *node, const sdbs__expr *test, const sdbs__division *division,
                       size_t index)
{
    for (size_t i = 0; i < division->list_count; i++) {
        const sdbs__divided_list *list = &division->lists[i];
        size_t first = index % slice_count(list) * list->slice;

        if (list->test == test) {
            node->values = list->values + first;
            node->value_count = SDBS__MIN(list->slice, test->value_count - first);
        }
        index /= slice_count(list);
    }
}

static const sdbs__expr *copy(sdbs__part *room, const sdbs__division *division,
                              const sdbs__expr *expr, size_t index)
{
    if (expr->kind == SDBS__NOT)
        return expr;
    assert(room->node_count < SDBS__COUNT(room->nodes));

    sdbs__expr *node = &room->nodes[room->node_count++];
    *node = *expr;
    if (sdbs__expr_is_comparison(expr)) {
        take_slice(node, expr, division, index);
    } else {
        node->left = copy(room, division, expr->left, index);
        node->right = copy(room, division, expr->right, index);
    }
    return node;
}

const sdbs__expr *sdbs__division_part(sdbs__part *room, const sdbs__division *division,
                                      const sdbs__expr *where, size_t index)
{
    room->node_count = 0;
    return division->list_count > 0 ? copy(room, division, where, index) : where;
}
