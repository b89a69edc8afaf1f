/* Which domains a query asks, with and without an index, and that explain says just that. */
#include <stdio.h>

#include "fixture.h"

#define FROM " from " TABLE " where "
#define TEN(start)                                                                          \
    "'" start "0','" start "1','" start "2','" start "3','" start "4','" start "5','" start \
    "6','" start "7','" start "8','" start "9'"
#define THIRTY "(" TEN("0") "," TEN("1") "," TEN("2") ")"

/* Item n has a = n, in two digits, and b = n % 2. */
static void fill(size_t domains)
{
    replace_client((sdbs_client_options){.no_hedging = true});
    create_table(domains);
    for (int n = 1; n <= 40; n++) {
        char value[16];

        snprintf(value, sizeof(value), "%02d", n);
        OK(sdbs_table_insert(NULL, table,
                             ATTRS(SDBS_ATTR("a", value), SDBS_ATTR("b", n % 2 ? "1" : "0")), NULL,
                             &err));
    }
}

static sdbs_explanation *explain(const char *expression)
{
    sdbs_explanation *plan = NULL;

    sdbs_mock_clear_log(mock);
    OK(sdbs_table_explain(&plan, table, SDBS_QUERY(expression), NULL, &err));
    assert_int_equal(count_requests(NULL, NULL), count_requests("GetAttributes", "sdbshard"));
    return plan;
}

static void read_answer(char text[1024], const char *expression)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    sdbs_status status;

    *text = '\0';
    OK(sdbs_table_query(&cursor, table, SDBS_QUERY(expression), NULL, &err));
    while ((status = sdbs_cursor_next(&item, cursor, &err)) == SDBS_OK)
        append_item(text, 1024, item, sdbs_item_value(item, "Count") ? "Count" : NULL);
    sdbs_cursor_close(cursor);
    FAILS(status, SDBS_DONE, "");
}

static bool was_sent(const sdbs_explained_select *select)
{
    const sdbs_mock_log *log = read_log();

    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        if (request->expression && strcmp(request->expression, select->expression) == 0)
            return strcmp(request->domain, select->domain) == 0;
    }
    return false;
}

static void assert_explained(const char *expression, sdbs_explanation wanted)
{
    sdbs_explanation *plan = explain(expression);
    char answer[1024];

    assert_int_equal(plan->access, wanted.access);
    assert_int_equal(plan->order, wanted.order);
    assert_int_equal(plan->part_count, wanted.part_count);
    assert_int_equal(plan->asked_count, wanted.asked_count);
    assert_int_equal(plan->domain_count, 3);
    assert_null(plan->index);
    read_answer(answer, expression);
    assert_int_equal(count_requests("Select", NULL), plan->select_count);
    for (size_t i = 0; i < plan->select_count; i++)
        assert_true(was_sent(plan->selects[i]));
    sdbs_explanation_free(plan);
}

TEST(it_gives_the_very_selects_that_the_query_sends)
{
    fill(3);
    assert_explained("select * from " TABLE,
                     (sdbs_explanation){.order = SDBS_ORDER_ID, .part_count = 1, .asked_count = 3});
    assert_explained(
        "select b" FROM "a > '' order by a desc limit 50",
        (sdbs_explanation){.order = SDBS_ORDER_KEY, .part_count = 1, .asked_count = 3});
    assert_explained("select count(*)" FROM "itemName() in ('1B', '4B', '2C')",
                     (sdbs_explanation){SDBS_ACCESS_ID, .part_count = 1, .asked_count = 2});
    assert_explained("select *" FROM "itemName() = 'none'",
                     (sdbs_explanation){SDBS_ACCESS_ID, SDBS_ORDER_ID, .part_count = 1});
    assert_explained("select *" FROM "a in " THIRTY,
                     (sdbs_explanation){.order = SDBS_ORDER_ID, .part_count = 2, .asked_count = 3});
}

TEST(a_bad_query_is_not_explained)
{
    sdbs_explanation *plan = NULL;

    create_table(1);
    FAILS(sdbs_table_explain(&plan, table, SDBS_QUERY("select *" FROM), NULL, &err),
          SDBS_ERR_INVALID, "character");
    FAILS(sdbs_table_explain(&plan, table, NULL, NULL, &err), SDBS_ERR_INVALID, "");
    FAILS(sdbs_table_explain(&plan, NULL, SDBS_QUERY("select * from " TABLE), NULL, &err),
          SDBS_ERR_INVALID, "NULL");
    assert_null(plan);
}

static void create_index(const char *attribute)
{
    OK(sdbs_table_create_index(table, attribute, NULL, &err));
}

/* Of items and claims. The layout may be read at any time. */
static size_t count_reads(void)
{
    return count_requests(NULL, NULL) - count_requests(NULL, "sdbshard");
}

TEST(with_an_index_one_value_takes_two_requests)
{
    fill(30);
    create_index("a");
    assert_answer(SDBS_QUERY("select *" FROM "a = '08'"), "a", "08");

    sdbs_mock_clear_log(mock);
    assert_answer(SDBS_QUERY("select *" FROM "b = '1' and a = ?", SDBS_ARGUMENTS("07")), "a", "07");
    assert_int_equal(count_requests(NULL, NULL), 2);
    assert_answer(SDBS_QUERY("select *" FROM "a = 'none'"), NULL, "");
    assert_int_equal(count_requests(NULL, NULL), 3);

    sdbs_explanation *plan = explain("select *" FROM "a in ('01', '02', '01')");
    assert_int_equal(plan->access, SDBS_ACCESS_INDEX);
    assert_string_equal(plan->index, "a");
    assert_int_equal(plan->lookup_count, 2);
    assert_int_equal(plan->select_count, 0);
    sdbs_explanation_free(plan);
}

TEST(an_index_changes_no_answer)
{
    static const struct {
        const char *expression;
        sdbs_access access;
    } queries[] = {
        {"select *" FROM "a = '05'", SDBS_ACCESS_INDEX},
        {"select *" FROM "a = '05' and b = '0'", SDBS_ACCESS_INDEX},
        {"select *" FROM "a in ('moved', '01', '02')", SDBS_ACCESS_INDEX},
        {"select *" FROM "a = '03' or a = 'second'", SDBS_ACCESS_INDEX},
        {"select *" FROM "a = '03' intersection a = 'second'", SDBS_ACCESS_INDEX},
        {"select *" FROM "a = '04' or itemName() = '1B'", SDBS_ACCESS_INDEX},
        {"select b" FROM "a in " THIRTY " order by a desc limit 9", SDBS_ACCESS_INDEX},
        {"select count(*)" FROM "a in " THIRTY " and b = '1'", SDBS_ACCESS_INDEX},
        {"select *" FROM "a = '04' and itemName() = '4E'", SDBS_ACCESS_ID},
        {"select *" FROM "a = '04' or b = '1'", SDBS_ACCESS_ALL},
        {"select *" FROM "not a = '04'", SDBS_ACCESS_ALL},
    };
    static char indexed[COUNT(queries)][1024];
    char plain[1024];

    fill(31);
    create_index("a");
    /* These leave claims behind, and give one item two values. */
    OK(sdbs_table_put(table, "1B", PAIR("a", "moved"), NULL, &err));
    OK(sdbs_table_delete_item(table, "2C", NULL, &err));
    OK(sdbs_table_put(table, "3D", ATTRS(SDBS_ATTR("a", "03"), SDBS_ATTR("a", "second")), NULL,
                      &err));
    set_mock("fault=503=0.01");
    for (size_t i = 0; i < COUNT(queries); i++) {
        sdbs_explanation *plan = NULL;

        OK(sdbs_table_explain(&plan, table, SDBS_QUERY(queries[i].expression), NULL, &err));
        assert_int_equal(plan->access, queries[i].access);
        sdbs_explanation_free(plan);
        read_answer(indexed[i], queries[i].expression);
    }
    assert_string_equal(indexed[2], "1B");
    assert_string_equal(indexed[3], "3D");

    OK(sdbs_table_drop_index(table, "a", NULL, &err));
    for (size_t i = 0; i < COUNT(queries); i++) {
        read_answer(plain, queries[i].expression);
        assert_string_equal(indexed[i], plain);
    }
}

TEST(an_index_that_is_not_ready_is_not_used)
{
    fill(3);
    FAILS(sdbs_table_create_index(table, "b", NULL, &err), SDBS_ERR_DUPLICATE, "");
    sdbs_mock_clear_log(mock);
    assert_answer(SDBS_QUERY("select count(*)" FROM "b = '1'"), "Count", "20");
    assert_int_equal(count_reads(), 3);
}

TEST(a_claim_may_name_a_tag_that_another_client_just_added)
{
    fill(1);
    create_index("a");

    sdbs_table *other = open_table();
    assert_answer(SDBS_QUERY("select *" FROM "a = 'new'"), NULL, "");
    OK(sdbs_table_rotate(other, "A", NULL, &err));
    sdbs_id id = insert(other, "new");
    assert_answer(SDBS_QUERY("select *" FROM "a = 'new'"), NULL, id.text);
    sdbs_table_close(other);
}

TEST(an_index_is_used_only_where_it_costs_less)
{
    fill(3);
    create_index("a");
    assert_explained("select *" FROM "a in " THIRTY,
                     (sdbs_explanation){.order = SDBS_ORDER_ID, .part_count = 2, .asked_count = 3});
    assert_int_equal(count_reads(), 2 * 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(it_gives_the_very_selects_that_the_query_sends),
        CASE(a_bad_query_is_not_explained),
        CASE(with_an_index_one_value_takes_two_requests),
        CASE(an_index_changes_no_answer),
        CASE(an_index_that_is_not_ready_is_not_used),
        CASE(a_claim_may_name_a_tag_that_another_client_just_added),
        CASE(an_index_is_used_only_where_it_costs_less),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
