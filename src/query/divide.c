#include "query/divide.h"

#include <assert.h>
#include <stdio.h>

#include "query/prune.h"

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

/* It stops counting once there are too many. */
static size_t part_count(const sdbs__branch *branch)
{
    size_t count = 1;

    for (size_t i = 0; i < branch->list_count && count <= SDBS__MAX_PARTS; i++)
        count *= slice_count(&branch->lists[i]);
    return count;
}

size_t sdbs__division_part_count(const sdbs__division *division)
{
    size_t count = 0;

    for (size_t i = 0; i < division->branch_count; i++)
        count += part_count(&division->branches[i]);
    return SDBS__MAX(count, 1);
}

static size_t test_count(const sdbs__expr *expr)
{
    if (!expr)
        return 0;
    if (sdbs__expr_is_comparison(expr))
        return expr->kind == SDBS__IN ? expr->value_count : 1;
    return test_count(expr->left) + test_count(expr->right);
}

bool sdbs__has_long_list(const sdbs__expr *expr)
{
    return expr && (expr->value_count > SDBS__SAFE_TEST_COUNT || sdbs__has_long_list(expr->left) ||
                    sdbs__has_long_list(expr->right));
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

static bool keep(sdbs__branch *out, const candidates *found, sdbs__query *query)
{
    if (!(out->lists = sdbs__query_allocate(query, (found->count + 1) * sizeof(*out->lists))))
        return false;
    for (size_t i = 0; i < found->count; i++) {
        sdbs__divided_list list = found->lists[i];
        size_t size = list.test->value_count * sizeof(*list.values);

        if (slice_count(&list) == 1)
            continue;
        if (!(list.values = sdbs__query_allocate(query, size)))
            return false;
        memcpy(list.values, list.test->values, size);
        out->lists[out->list_count++] = list;
    }
    return true;
}

/* A division in the making. Its functions return false for lack of memory. */
typedef struct divider {
    sdbs__query *query;
    size_t most;
    sdbs__division division;
    const sdbs__expr *rest; /* the operands of the `or` that stay together, or NULL */
    bool fits;
} divider;

typedef bool operand_fn(divider *self, const sdbs__expr *operand);

static bool for_each_operand(divider *self, const sdbs__expr *expr, operand_fn *visit)
{
    if (!sdbs__is_plain_union(expr))
        return visit(self, expr);
    return for_each_operand(self, expr->left, visit) && for_each_operand(self, expr->right, visit);
}

static size_t operand_count(const sdbs__expr *expr)
{
    return sdbs__is_plain_union(expr) ? operand_count(expr->left) + operand_count(expr->right) : 1;
}

static bool add_branch(divider *self, const sdbs__expr *where)
{
    sdbs__branch *branch = &self->division.branches[self->division.branch_count++];
    size_t count = test_count(where);
    candidates found = {0};

    branch->where = where;
    if (count <= self->most)
        return true;
    find_lists(&found, where, false);
    self->fits = self->fits && shorten(&found, count - self->most);
    return !self->fits || keep(branch, &found, self->query);
}

static bool add_to_rest(divider *self, const sdbs__expr *operand)
{
    if (!self->rest) {
        self->rest = operand;
        return true;
    }

    sdbs__expr *both = sdbs__query_allocate(self->query, sizeof(*both));
    if (both)
        *both = (sdbs__expr){SDBS__OR, .left = self->rest, .right = operand};
    self->rest = both;
    return both != NULL;
}

static bool has_lists(const sdbs__expr *operand)
{
    candidates found = {0};

    find_lists(&found, operand, false);
    return found.count > 0;
}

static bool place_if_listless(divider *self, const sdbs__expr *operand)
{
    return has_lists(operand) || add_to_rest(self, operand);
}

/* A short list needs no select of its own while the rest has room for it. */
static bool place_if_listed(divider *self, const sdbs__expr *operand)
{
    if (!has_lists(operand))
        return true;
    return test_count(self->rest) + test_count(operand) <= self->most ? add_to_rest(self, operand)
                                                                      : add_branch(self, operand);
}

sdbs_status sdbs__divide(sdbs__division *out, bool *fits, sdbs__query *query, size_t most,
                         sdbs_error *error)
{
    divider self = {query, most, .fits = true};

    *out = (sdbs__division){0};
    *fits = query->test_count <= most;
    if (*fits)
        return SDBS_OK;
    self.division.branches =
        sdbs__query_allocate(query, operand_count(query->where) * sizeof(sdbs__branch));
    if (!self.division.branches || !for_each_operand(&self, query->where, place_if_listless) ||
        !for_each_operand(&self, query->where, place_if_listed) ||
        (self.rest && !add_branch(&self, self.rest)))
        return SDBS__NO_MEMORY(error);

    *fits = self.fits && sdbs__division_part_count(&self.division) <= SDBS__MAX_PARTS;
    if (!*fits)
        return sdbs__has_long_list(query->where) ? refuse(most, error) : SDBS_OK;
    *out = self.division;
    return SDBS_OK;
}

/* The index has a digit for each list, whose base is the number of its slices. */
static void take_slice(sdbs__expr *node, const sdbs__expr *test, const sdbs__branch *branch,
                       size_t index)
{
    for (size_t i = 0; i < branch->list_count; i++) {
        const sdbs__divided_list *list = &branch->lists[i];
        size_t first = index % slice_count(list) * list->slice;

        if (list->test == test) {
            node->values = list->values + first;
            node->value_count = SDBS__MIN(list->slice, test->value_count - first);
        }
        index /= slice_count(list);
    }
}

static const sdbs__expr *copy(sdbs__part *room, const sdbs__branch *branch, const sdbs__expr *expr,
                              size_t index)
{
    if (expr->kind == SDBS__NOT)
        return expr;
    assert(room->node_count < SDBS__COUNT(room->nodes));

    sdbs__expr *node = &room->nodes[room->node_count++];
    *node = *expr;
    if (sdbs__expr_is_comparison(expr)) {
        take_slice(node, expr, branch, index);
    } else {
        node->left = copy(room, branch, expr->left, index);
        node->right = copy(room, branch, expr->right, index);
    }
    return node;
}

const sdbs__expr *sdbs__division_part(sdbs__part *room, const sdbs__division *division,
                                      const sdbs__expr *where, size_t index)
{
    const sdbs__branch *branch = division->branches;

    if (division->branch_count == 0)
        return where;
    for (; index >= part_count(branch); branch++)
        index -= part_count(branch);
    room->node_count = 0;
    return copy(room, branch, branch->where, index);
}
