/* Queries on a table. test_differential.c compares many more with a plain domain. */
#include <stdio.h>

#include "fixture.h"

static void insert_numbered_rows(size_t count)
{
    sdbs_bulk *bulk = NULL;

    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 1; i <= count; i++) {
        char value[24];

        snprintf(value, sizeof(value), "%03zu", i);
        OK(sdbs_bulk_insert(bulk, ATTRS(SDBS_ATTR("a", value), SDBS_ATTR("b", "x")), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    sdbs_mock_clear_log(mock);
}

TEST(a_limit_of_ten_fetches_at_most_ten_from_each_of_thirty_domains)
{
    create_table(30);
    insert_numbered_rows(900);
    assert_answer(SDBS_QUERY("select a from usuarios where a is not null order by a desc limit 10"),
                  "a", "900 899 898 897 896 895 894 893 892 891");
    assert_int_equal(count_requests("Select", NULL), 30);

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        assert_true(log->requests[i]->item_count <= 10);
}

TEST(a_sort_key_that_was_not_asked_for_is_not_returned)
{
    create_table(3);
    insert_numbered_rows(4);
    assert_answer(SDBS_QUERY("select b from usuarios where a > '001' order by a desc"), NULL,
                  "4B 3A 2C");
    assert_answer(SDBS_QUERY("select b from usuarios where a > '001' order by a desc"), "a",
                  "- - -");
    assert_answer(SDBS_QUERY("select itemName() from usuarios where a > '002' order by a"), "a",
                  "- -");
}

TEST(an_item_with_several_values_is_merged_by_the_first_in_order)
{
    create_table(2);
    insert(table, "5");
    OK(sdbs_table_insert(NULL, table, ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("a", "9")), NULL, &err));
    assert_answer(SDBS_QUERY("select * from usuarios where a is not null order by a"), NULL,
                  "2A 1B");
    assert_answer(SDBS_QUERY("select * from usuarios where a is not null order by a desc"), NULL,
                  "2A 1B");
}

TEST(arguments_stay_text)
{
    static const char *const values[] = {"x' or a is not null or a = '", "?", "\\'", "`\"", ""};

    create_table(2);
    for (size_t i = 0; i < COUNT(values); i++)
        insert(table, values[i]);
    for (size_t i = 0; i < COUNT(values); i++)
        assert_answer(SDBS_QUERY("select * from usuarios where a = ? and a != 'why?'",
                                 SDBS_ARGUMENTS(values[i])),
                      "a", values[i]);

    OK(sdbs_table_put(table, "1B", ATTRS(SDBS_ATTR_BYTES("a", "?\0!", 3)), NULL, &err));
    assert_answer(SDBS_QUERY("select * from usuarios where a = ?", SDBS_ARGUMENTS("?\0!"),
                             .argument_lengths = (size_t[]){3}),
                  NULL, "1B");
}

static sdbs_status try_query(const sdbs_query *query)
{
    sdbs_cursor *cursor = NULL;

    return sdbs_table_query(&cursor, table, query, NULL, &err);
}

TEST(a_bad_query_is_refused_before_anything_is_sent)
{
    create_table(1);
    FAILS(try_query(SDBS_QUERY("select * from usuarios where a == '1'")), SDBS_ERR_INVALID,
          "character 33");
    FAILS(try_query(SDBS_QUERY("select * from otros")), SDBS_ERR_INVALID, "this is table usuarios");
    FAILS(try_query(SDBS_QUERY("select * from usuarios order by a")), SDBS_ERR_INVALID,
          "`a` is not null");
    FAILS(try_query(SDBS_QUERY("select * from usuarios where a = ?")), SDBS_ERR_INVALID,
          "no argument");
    FAILS(try_query(SDBS_QUERY("select * from usuarios where a = ?", SDBS_ARGUMENTS("\xFF"))),
          SDBS_ERR_BAD_UTF8, "argument");
    assert_int_equal(read_log()->count, 0);
}

TEST(one_failing_domain_fails_the_query)
{
    sdbs_page *page = NULL;
    uint64_t count = 0;

    replace_client((sdbs_client_options){.max_attempts = 1});
    create_table(3);
    insert_numbered_rows(6);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_C", .times = 2);
    FAILS(sdbs_table_select(&page, table, SDBS_QUERY("select * from usuarios"), NULL, &err),
          SDBS_ERR_SERVICE, "usuarios_C");
    FAILS(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from usuarios"), NULL, &err),
          SDBS_ERR_SERVICE, "usuarios_C");
    assert_null(page);

    OK(sdbs_domain_drop(client, TABLE "_A", NULL, &err));
    FAILS(sdbs_table_select(&page, table, SDBS_QUERY("select * from usuarios"), NULL, &err),
          SDBS_ERR_NO_SUCH_DOMAIN, "usuarios_A");
}

TEST(a_tag_that_another_client_just_added_is_asked_too)
{
    create_table(1);

    sdbs_table *other = open_table();
    OK(sdbs_table_rotate(other, "A", NULL, &err));
    insert(other, "x");
    assert_answer(SDBS_QUERY("select count(*) from usuarios"), "Count", "1");
    OK(sdbs_table_rotate(other, "B", NULL, &err));
    insert(other, "x");
    assert_answer(SDBS_QUERY("select * from usuarios where itemName() = '2C'"), NULL, "2C");
    sdbs_table_close(other);
}

TEST(named_items_are_asked_only_of_their_domains)
{
    create_table(5);
    insert_numbered_rows(10);
    assert_answer(SDBS_QUERY("select * from usuarios where itemName() in ('1B', '6B', '2C', '3Q', "
                             "'no') and b = 'x'"),
                  NULL, "1B 2C 6B");
    assert_int_equal(count_requests("Select", TABLE "_A") + count_requests("Select", TABLE "_D"),
                     0);
    assert_answer(SDBS_QUERY("select count(*) from usuarios where itemName() = 'no'"), "Count",
                  "0");
}

TEST(a_multi_get_takes_any_number_of_ids)
{
    char texts[100][24];
    const char *ids[COUNT(texts) + 3] = {[100] = "2a", "999A", "1Q"};
    sdbs_item *items[COUNT(ids)];

    create_table(2);
    insert_numbered_rows(COUNT(texts));
    for (size_t i = 0; i < COUNT(texts); i++) {
        snprintf(texts[i], sizeof(texts[i]), "%zu%c", i + 1, i % 2 ? 'A' : 'B');
        ids[i] = texts[i];
    }
    OK(sdbs_table_get_many(items, table, ids, COUNT(ids),
                           SDBS_CALL_OPTIONS(.names = (const char *[]){"b"}, .name_count = 1),
                           &err));
    for (size_t i = 0; i <= COUNT(texts); i++) {
        assert_string_equal(sdbs_item_name(items[i]), i < COUNT(texts) ? texts[i] : "2A");
        assert_pairs(items[i], "b=x");
        sdbs_item_free(items[i]);
    }
    assert_true(!items[101] && !items[102]);
    assert_int_equal(count_requests("Select", NULL), 6);

    ids[7] = "7";
    FAILS(sdbs_table_get_many(items, table, ids, COUNT(ids), NULL, &err), SDBS_ERR_BAD_ID,
          "no tag");
    OK(sdbs_table_get_many(NULL, table, NULL, 0, NULL, &err));
}

TEST(the_version_of_exact_updates_does_not_show)
{
    static const char *const ids[] = {"1A", "2A"};
    sdbs_item *items[COUNT(ids)];

    create_table(1);
    insert_numbered_rows(3);
    OK(sdbs_table_increment(NULL, table, "1A", "n", 1, NULL, &err));
    OK(sdbs_table_delete_item(table, "2A", NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A", "2A", PAIR(SDBS_VERSION_ATTR, "only"), NULL, &err));

    assert_answer(SDBS_QUERY("select * from usuarios", .page_size = 1), NULL, "1A 3A");
    assert_answer(SDBS_QUERY("select * from usuarios limit 2"), SDBS_VERSION_ATTR, "- -");
    assert_answer(SDBS_QUERY("select * from usuarios where a > '' order by a"), SDBS_VERSION_ATTR,
                  "- -");
    assert_answer(SDBS_QUERY("select `" SDBS_VERSION_ATTR "` from usuarios where a > ''"),
                  SDBS_VERSION_ATTR, "- -");
    /* Only a condition keeps it out of a count. */
    assert_answer(SDBS_QUERY("select count(*) from usuarios"), "Count", "3");
    assert_answer(SDBS_QUERY("select count(*) from usuarios where a is not null"), "Count", "2");

    OK(sdbs_table_get_many(items, table, ids, COUNT(ids), NULL, &err));
    assert_pairs(items[0], "a=001 b=x n=1");
    assert_null(items[1]);
    sdbs_item_free(items[0]);
}

static void keep_page(sdbs_result *result, void *data)
{
    *(sdbs_page **)data = result->page;
    result->page = NULL;
}

TEST(a_select_runs_on_a_loop)
{
    sdbs_loop *loop = NULL;
    sdbs_page *page = NULL;

    create_table(3);
    insert_numbered_rows(5);
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop,
                        SDBS_OP(SDBS_OP_TABLE_SELECT, .table = table,
                                .query = SDBS_QUERY("select * from usuarios", .page_size = 3)),
                        keep_page, &page, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(sdbs_page_count(page), 3);
    assert_answer(SDBS_QUERY("select * from usuarios", .resume = sdbs_page_next_token(page)), NULL,
                  "4B 5C");
    sdbs_page_free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_limit_of_ten_fetches_at_most_ten_from_each_of_thirty_domains),
        CASE(a_sort_key_that_was_not_asked_for_is_not_returned),
        CASE(an_item_with_several_values_is_merged_by_the_first_in_order),
        CASE(arguments_stay_text),
        CASE(a_bad_query_is_refused_before_anything_is_sent),
        CASE(one_failing_domain_fails_the_query),
        CASE(a_tag_that_another_client_just_added_is_asked_too),
        CASE(named_items_are_asked_only_of_their_domains),
        CASE(a_multi_get_takes_any_number_of_ids),
        CASE(the_version_of_exact_updates_does_not_show),
        CASE(a_select_runs_on_a_loop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
