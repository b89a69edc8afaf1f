/* Lack of memory in queries on a table. A cursor keeps its place through a failure. */
#include <stdlib.h>

#include "sweep.h"

#define SORTED "select b from " TABLE " where a > '' order by a desc"

static void fill_table(void)
{
    static const char *const values[] = {"w", "z", "x", "y"};

    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
    for (size_t i = 0; i < COUNT(values); i++)
        OK(sdbs_table_insert_numbered(NULL, table, i + 1, PAIR("a", values[i]), NULL, &err));
}

/* It saves the cursor halfway, and reads the rest through another. */
static void assert_resumed_answer(const char *expression, const char *wanted)
{
    const sdbs_item *item = NULL;
    sdbs_cursor *cursor = NULL;
    char *saved = NULL;
    char answer[64] = "";

    for (size_t half = 0; half < 2; half++) {
        const sdbs_query *query = SDBS_QUERY(expression, .resume = saved, .page_size = 1);

        sdbs_cursor_close(cursor);
        WORKS(sdbs_table_query(&cursor, table, query, NULL, &err));
        for (size_t i = 0; i < 2; i++) {
            WORKS(sdbs_cursor_next(&item, cursor, &err));
            append_item(answer, sizeof(answer), item, NULL);
        }
        free(saved);
        WORKS(sdbs_cursor_save(&saved, cursor, &err));
    }
    GIVES(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    WATCHED(sdbs_cursor_close(cursor));
    free(saved);
    assert_string_equal(answer, wanted);
}

SWEEP(cursor_by_name)
{
    fill_table();
    assert_resumed_answer("select * from " TABLE, "1B 2A 3B 4A");
}

SWEEP(sorted_cursor)
{
    fill_table();
    assert_resumed_answer(SORTED, "2A 4A 3B 1B");
}

SWEEP(cursor_among_ties_and_several_values)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_put(table, "1", ATTRS(SDBS_ATTR("a", "z"), SDBS_ATTR("a", "a")), NULL, &err));
    for (char name[] = "2"; *name <= '4'; ++*name)
        OK(sdbs_table_put(table, name, PAIR("a", "x"), NULL, &err));
    assert_resumed_answer(SORTED, "1 4 3 2");
}

SWEEP(long_list)
{
#define LIST \
    "('a','b','c','d','e','f','g','h','i','j','k','l','m','n','o','p','q','1B','2A','3B','4A')"
    sdbs_explanation *plan = NULL;
    uint64_t count = 0;

    fill_table();
    WORKS(sdbs_table_count(&count, table,
                           SDBS_QUERY("select count(*) from " TABLE " where itemName() in " LIST),
                           NULL, &err));
    assert_int_equal(count, 4);
    WORKS(sdbs_table_explain(&plan, table, SDBS_QUERY("select * from " TABLE " where a in " LIST),
                             NULL, &err));
    assert_int_equal(plan->select_count, 4);
    WATCHED(sdbs_explanation_free(plan));
}

SWEEP(through_an_index)
{
    sdbs_page *page = NULL;

    fill_table();
    OK(sdbs_table_create_index(table, "a", NULL, &err));
    WORKS(sdbs_table_select(
        &page, table, SDBS_QUERY("select * from " TABLE " where a in ('x', 'none')"), NULL, &err));
    assert_int_equal(sdbs_page_count(page), 1);
    sdbs_page_free(page);
}

SWEEP(pages)
{
    sdbs_page *first = NULL;
    sdbs_page *second = NULL;

    fill_table();
    WORKS(sdbs_table_select(&first, table, SDBS_QUERY(SORTED, .page_size = 3), NULL, &err));
    assert_int_equal(sdbs_page_count(first), 3);
    WORKS(sdbs_table_select(&second, table,
                            SDBS_QUERY(SORTED, .resume = sdbs_page_next_token(first)), NULL, &err));
    assert_int_equal(sdbs_page_count(second), 1);
    assert_string_equal(sdbs_item_name(sdbs_page_item(second, 0)), "1B");
    sdbs_page_free(first);
    sdbs_page_free(second);
}

SWEEP(count_and_get_many)
{
    static const char *const ids[] = {"4A", "9B", "1B", "4A"};
    static const char *const wanted[] = {"a=y", "", "a=w", "a=y"};
    sdbs_item *items[COUNT(ids)];
    uint64_t count = 0;

    fill_table();
    WORKS(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from " TABLE), NULL, &err));
    assert_int_equal(count, 4);
    WORKS(sdbs_table_get_many(items, table, ids, COUNT(ids), NULL, &err));
    for (size_t i = 0; i < COUNT(ids); i++) {
        assert_pairs(items[i], wanted[i]);
        sdbs_item_free(items[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(cursor_by_name),
        CASE(sorted_cursor),
        CASE(cursor_among_ties_and_several_values),
        CASE(long_list),
        CASE(through_an_index),
        CASE(pages),
        CASE(count_and_get_many),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
