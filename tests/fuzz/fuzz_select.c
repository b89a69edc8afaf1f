/* The input is a select. What parses must print as text that parses to the same tree. */
#include "fuzz.h"
#include "query/plan.h"
#include "query/printer.h"
#include "query/prune.h"
#include "query/rewrite.h"

static bool same_spans(const sdbs__span *a, const sdbs__span *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!a[i].bytes != !b[i].bytes || sdbs__span_compare(a[i], b[i]) != 0)
            return false;
    }
    return true;
}

static bool same_tree(const sdbs__expr *a, const sdbs__expr *b)
{
    if (!a || !b)
        return a == b;
    return a->kind == b->kind && a->parenthesised == b->parenthesised && a->every == b->every &&
           same_spans(&a->key, &b->key, 1) && a->value_count == b->value_count &&
           same_spans(a->values, b->values, a->value_count) && same_tree(a->left, b->left) &&
           same_tree(a->right, b->right);
}

static void check_round_trip(const sdbs__query *query)
{
    sdbs__buffer text = {0};
    sdbs__query again;
    sdbs_error error;

    sdbs__query_print(&text, query);
    REQUIRE(sdbs__query_parse(&again, (sdbs__span){text.data, text.length}, NULL, 0, &error) == 0);
    REQUIRE(again.output == query->output && again.name_count == query->name_count);
    REQUIRE(same_spans(again.names, query->names, query->name_count));
    REQUIRE(same_spans(&again.from, &query->from, 1));
    REQUIRE(again.test_count == query->test_count && same_tree(again.where, query->where));
    REQUIRE(again.sorted == query->sorted && again.descending == query->descending);
    REQUIRE(same_spans(&again.sort_key, &query->sort_key, 1));
    REQUIRE(again.has_limit == query->has_limit && again.limit == query->limit);
    sdbs__query_dispose(&again);
    sdbs__buffer_dispose(&text);
}

static void check_pin(sdbs__span value, bool is_item_name, void *data)
{
    (void)is_item_name;
    (void)data;
    REQUIRE(value.bytes[value.length] == '\0');
}

/* What a domain is asked must parse too, unless the planner's own clause takes it over a limit. */
static void check_plan(const sdbs_query *query)
{
    sdbs__plan plan;
    sdbs_error error;

    if (sdbs__plan_init(&plan, query, &error) == SDBS_OK) {
        sdbs__buffer text = {0};
        sdbs__query asked;

        sdbs__prune(plan.query.where, "a", check_pin, NULL);
        sdbs__plan_print(
            &text, &plan, "t_A",
            &(sdbs__page_request){.part = sdbs__division_part_count(&plan.division) - 1,
                                  .limit = 10,
                                  .after = {"6'D", 3},
                                  .range = plan.by_key ? SDBS__AT_KEY : SDBS__FROM_KEY,
                                  .key = {"k'", 2}});
        REQUIRE(sdbs__query_parse(&asked, (sdbs__span){text.data, text.length}, NULL, 0, &error) ==
                    SDBS_OK ||
                text.length > SDBS__QUERY_MAX_DEPTH);
        sdbs__query_dispose(&asked);
        sdbs__buffer_dispose(&text);
    }
    sdbs__query_dispose(&plan.query);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const sdbs__span argument = {"' or `\"?\0", 9};
    size_t argument_count = memchr(data, '?', size) ? 1 : 0;
    char *text = terminated_copy(data, size);
    sdbs__query query;
    sdbs_error error;

    if (sdbs__query_parse(&query, (sdbs__span){text, size}, &argument, argument_count, &error) < 0)
        require_clean_error(&error, SDBS_ERR_INVALID);
    else
        check_round_trip(&query);
    sdbs__query_dispose(&query);
    check_plan(SDBS_QUERY(text, &argument.bytes, argument_count, &argument.length));
    free(text);
    return 0;
}
