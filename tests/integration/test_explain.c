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

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(it_gives_the_very_selects_that_the_query_sends),
        CASE(a_bad_query_is_not_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
