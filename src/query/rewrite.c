/*
 * Tests of the sort key are joined by `intersection`. With `and`, one value would have to pass both
 * them and the user's own tests, which would lose items that have several.
 */
#include "query/rewrite.h"

#include <assert.h>

#include "query/printer.h"

/* The user's condition, and the comparisons that are added to it. */
typedef struct condition {
    const sdbs__expr *whole; /* or NULL */
    bool descending;
    sdbs__expr nodes[3 * SDBS__KEY_TEST_COUNT];
    size_t node_count;
} condition;

static const sdbs__expr *keep(condition *self, sdbs__expr node)
{
    assert(self->node_count < SDBS__COUNT(self->nodes));
    self->nodes[self->node_count] = node;
    return &self->nodes[self->node_count++];
}

/* The service does not publish its precedence. */
static void parenthesise(condition *self)
{
    if (self->whole) {
        sdbs__expr top = *self->whole;

        top.parenthesised = true;
        self->whole = keep(self, top);
    }
}

static sdbs__expr_kind mirror(sdbs__expr_kind kind)
{
    switch (kind) {
    case SDBS__LESS:
        return SDBS__GREATER;
    case SDBS__GREATER:
        return SDBS__LESS;
    case SDBS__AT_LEAST:
        return SDBS__AT_MOST;
    default:
        return kind;
    }
}

/* The test is given as for an ascending query. */
static void add(condition *self, sdbs__expr_kind join, sdbs__expr test)
{
    test.kind = self->descending ? mirror(test.kind) : test.kind;
    test.value_count = test.values ? 1 : 0;

    const sdbs__expr *added = keep(self, test);
    self->whole =
        self->whole ? keep(self, (sdbs__expr){join, .left = self->whole, .right = added}) : added;
}

static void add_key_tests(condition *self, sdbs__span attribute, const sdbs__page_request *request)
{
    sdbs__expr_kind start = request->range == SDBS__PAST_KEY ? SDBS__GREATER : SDBS__AT_LEAST;
    const sdbs__span *straddled = &request->straddled;
    const sdbs__span *key = &request->key;

    if (key->bytes || straddled->bytes)
        parenthesise(self);
    if (straddled->bytes) {
        add(self, SDBS__INTERSECTION,
            (sdbs__expr){SDBS__LESS, .key = attribute, .values = straddled});
        add(self, SDBS__INTERSECTION,
            (sdbs__expr){SDBS__AT_LEAST, .key = attribute, .values = straddled});
    } else if (key->bytes) {
        /* Beside every(), a plain range adds nothing but a place for the service to start from. */
        add(self, SDBS__INTERSECTION,
            (sdbs__expr){request->range == SDBS__AT_KEY ? SDBS__EQUAL : start, .key = attribute,
                         .values = key});
    }
    if (key->bytes)
        add(self, SDBS__INTERSECTION,
            (sdbs__expr){start, .every = true, .key = attribute, .values = key});
}

/* To sort by the name, a select must test it, even on the first page. */
static void add_name_test(condition *self, const sdbs__span *after)
{
    parenthesise(self);
    add(self, SDBS__AND,
        after->bytes ? (sdbs__expr){SDBS__GREATER, .values = after}
                     : (sdbs__expr){SDBS__IS_NOT_NULL});
}

static void add_sort_key(sdbs__query *query, sdbs__span names[SDBS_MAX_PAIRS])
{
    if (query->name_count == SDBS_MAX_PAIRS) {
        query->output = SDBS__OUTPUT_ALL;
        return;
    }
    for (size_t i = 0; i < query->name_count; i++)
        names[i] = query->names[i];
    names[query->name_count++] = query->sort_key;
    query->names = names;
    query->output = SDBS__OUTPUT_NAMED;
}

void sdbs__plan_print(sdbs__buffer *out, const sdbs__plan *plan, const char *domain,
                      const sdbs__page_request *request)
{
    sdbs__query query = plan->query;
    sdbs__span names[SDBS_MAX_PAIRS];
    sdbs__part part;
    condition where = {sdbs__division_part(&part, &plan->division, query.where, request->part),
                       query.descending};

    query.sorted = query.sorted && query.output != SDBS__OUTPUT_COUNT && !request->straddled.bytes;
    if (request->straddled.bytes)
        query.name_count = 0;
    if (request->straddled.bytes || plan->hides_sort_key)
        add_sort_key(&query, names);
    if (plan->by_key)
        add_key_tests(&where, query.sort_key, request);
    if (plan->by_name || request->range == SDBS__AT_KEY) {
        add_name_test(&where, &request->after);
        query.sorted = true;
        query.sort_key = (sdbs__span){0};
    }
    query.from = (sdbs__span){domain, strlen(domain)};
    query.where = where.whole;
    query.has_limit = request->limit > 0;
    query.limit = request->limit;
    sdbs__query_print(out, &query);
}
