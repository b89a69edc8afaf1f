/* Reading and writing the items of a table. */
#include "fixture.h"

TEST(an_item_is_plain_and_lives_where_its_tag_says)
{
    sdbs_place place;

    create_table(3);
    assert_string_equal(insert(table, "x").text, "1B");
    assert_stored(TABLE "_B", "1B", "a=x");
    assert_in_table("1b", "a=x");
    OK(sdbs_table_locate(&place, table, "99c", NULL, &err));
    assert_string_equal(place.domain, TABLE "_C");
}

TEST(a_put_replaces_unless_asked_to_add)
{
    create_table(1);
    insert(table, "1");
    OK(sdbs_table_put(table, "1A", PAIR("b", "1"), NULL, &err));
    OK(sdbs_table_put(table, "1a", PAIR("a", "2"), NULL, &err));
    OK(sdbs_table_put(table, "1A", PAIR("b", "2"), SDBS_CALL_OPTIONS(.mode = SDBS_PUT_ADD), &err));
    assert_in_table("1A", "a=2 b=1 b=2");
}

TEST(deletes_and_conditions)
{
    const sdbs_call_options *if_two = SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "2"));

    create_table(1);
    insert(table, "1");
    FAILS(sdbs_table_put(table, "1A", PAIR("b", "1"), if_two, &err), SDBS_ERR_CONDITION, "");
    FAILS(sdbs_table_delete_item(table, "1A", if_two, &err), SDBS_ERR_CONDITION, "");
    FAILS(sdbs_table_delete_attrs(table, "1A", NULL, 0, NULL, &err), SDBS_ERR_INVALID, "is empty");
    OK(sdbs_table_put(table, "1A", ATTRS(SDBS_ATTR("a", "2"), SDBS_ATTR("b", "1")),
                      SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("b")), &err));
    OK(sdbs_table_delete_attrs(table, "1A", PAIR("b", NULL), if_two, &err));
    assert_in_table("1A", "a=2");
    OK(sdbs_table_delete_item(table, "1A", if_two, &err));
    assert_in_table("1A", "");
    OK(sdbs_table_put(table, "1A", PAIR("a", "again"), NULL, &err));
    assert_in_table("1A", "a=again");
}

static const sdbs_mock_request *last_request_to(const char *domain)
{
    const sdbs_mock_log *log = read_log();
    size_t at = log->count - 1;

    while (at > 0 && strcmp(log->requests[at]->domain, domain) != 0)
        at--;
    return log->requests[at];
}

TEST(reads_are_consistent_unless_the_caller_opts_out)
{
    sdbs_item *item = NULL;

    create_table(1);
    insert(table, "1");
    assert_in_table("1A", "a=1");
    assert_true(last_request_to(TABLE "_A")->consistent);
    OK(sdbs_table_get(&item, table, "1A", SDBS_CALL_OPTIONS(.consistency = SDBS_READ_EVENTUAL),
                      &err));
    assert_false(last_request_to(TABLE "_A")->consistent);
    sdbs_item_free(item);
}

TEST(a_scan_covers_retired_domains_and_short_pages)
{
    uint64_t unseen[40];
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    sdbs_id id;

    create_table(3);
    for (size_t i = 0; i < COUNT(unseen); i++) {
        if (i == 20)
            OK(sdbs_table_rotate(table, "A", NULL, &err));
        unseen[i] = insert(table, "x").number;
    }
    set_mock("page-items=3");
    OK(sdbs_table_scan(&cursor, table, NULL, &err));
    for (size_t left = COUNT(unseen); left > 0; left--) {
        size_t at = 0;

        OK(sdbs_cursor_next(&item, cursor, &err));
        OK(sdbs_id_parse(&id, sdbs_item_name(item), &err));
        while (at < left - 1 && unseen[at] != id.number)
            at++;
        assert_int_equal(unseen[at], id.number);
        unseen[at] = unseen[left - 1];
    }
    assert_int_equal(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    sdbs_cursor_close(cursor);
}

TEST(a_table_outlives_its_client)
{
    create_table(1);
    replace_client((sdbs_client_options){0});
    assert_in_table(insert(table, "1").text, "a=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_item_is_plain_and_lives_where_its_tag_says),
        CASE(a_put_replaces_unless_asked_to_add),
        CASE(deletes_and_conditions),
        CASE(reads_are_consistent_unless_the_caller_opts_out),
        CASE(a_scan_covers_retired_domains_and_short_pages),
        CASE(a_table_outlives_its_client),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
