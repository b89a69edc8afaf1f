/* Only a missing token ends a select. */
#include <stdio.h>

#include "fixture.h"

#define ITEM(name) "<Item><Name>" name "</Name></Item>"
#define PART(count)                                                       \
    "<Item><Name>Domain</Name><Attribute><Name>Count</Name><Value>" count \
    "</Value></Attribute></Item>"
#define MORE "<NextToken>more</NextToken>"

static void script_page(const char *contents, size_t times)
{
    char body[512];

    snprintf(body, sizeof(body), "<SelectResponse><SelectResult>%s</SelectResult></SelectResponse>",
             contents);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .body = body, .times = times);
}

static void store_items(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[24];

        snprintf(name, sizeof(name), "%zu", i);
        OK(sdbs_domain_put(client, DOMAIN, name, PAIR("a", name), NULL, &err));
    }
    sdbs_mock_clear_log(mock);
}

TEST(partial_counts_are_added_up)
{
    uint64_t count = 0;

    script_page(PART("7") MORE, 1);
    script_page(PART("0") MORE, 1);
    script_page(PART("5"), 1);
    OK(sdbs_domain_count(&count, client, "select count(*) from abc", NULL, &err));
    assert_int_equal(count, 12);
}

TEST(a_cursor_crosses_empty_pages_and_keeps_the_order)
{
    static const char *const names[] = {"c", "a", "e", "b", "d"};
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;

    script_page(ITEM("c") ITEM("a") ITEM("e") MORE, 1);
    script_page(MORE, 1);
    script_page(ITEM("b") ITEM("d"), 1);
    OK(sdbs_domain_query(&cursor, client, "select itemName() from abc", NULL, &err));
    for (size_t i = 0; i < COUNT(names); i++) {
        OK(sdbs_cursor_next(&item, cursor, &err));
        assert_string_equal(sdbs_item_name(item), names[i]);
    }
    assert_int_equal(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    assert_int_equal(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    sdbs_cursor_close(cursor);
}

TEST(a_select_takes_one_page_and_gives_the_token)
{
    sdbs_page *page = NULL;

    store_items(30);
    OK(sdbs_domain_select(&page, client, "select * from abc limit 10", NULL, NULL, &err));
    assert_int_equal(sdbs_page_count(page), 10);
    assert_non_null(sdbs_page_next_token(page));
    assert_int_equal(read_log()->count, 1);
    sdbs_page_free(page);
}

TEST(a_count_can_be_stepped_by_hand)
{
    sdbs_page *page = NULL;
    size_t total = 0;

    store_items(3);
    for (size_t step = 0; step < 5 && (!page || sdbs_page_next_token(page)); step++) {
        sdbs_page *next = NULL;

        OK(sdbs_domain_select(&next, client, "select count(*) from abc limit 1",
                              page ? sdbs_page_next_token(page) : NULL, NULL, &err));
        total += strcmp(sdbs_item_value(sdbs_page_item(next, 0), "Count"), "1") == 0;
        sdbs_page_free(page);
        page = next;
    }
    assert_null(sdbs_page_next_token(page));
    assert_int_equal(total, 3);
    sdbs_page_free(page);
}

TEST(endless_empty_pages_end_at_the_deadline)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;

    script_page(MORE, SIZE_MAX);
    OK(sdbs_domain_query(&cursor, client, "select * from abc", SDBS_CALL_OPTIONS(.timeout_ms = 200),
                         &err));
    FAILS(sdbs_cursor_next(&item, cursor, &err), SDBS_ERR_TIMEOUT, "out of time");
    sdbs_cursor_close(cursor);
}

TEST(a_cursor_keeps_its_place_after_a_failure)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    unsigned seen = 0;

    store_items(4);
    replace_client((sdbs_client_options){.max_attempts = 1});
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .skip = 1);
    OK(sdbs_domain_query(&cursor, client, "select * from abc limit 2", NULL, &err));
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            FAILS(sdbs_cursor_next(&item, cursor, &err), SDBS_ERR_SERVICE, "InternalError");
        OK(sdbs_cursor_next(&item, cursor, &err));
        seen |= 1U << (sdbs_item_name(item)[0] - '0');
    }
    assert_int_equal(seen, 15);
    assert_int_equal(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    sdbs_cursor_close(cursor);
}

TEST(a_sort_without_a_predicate_gets_advice)
{
    sdbs_page *page = NULL;

    FAILS(sdbs_domain_select(&page, client, "select * from abc order by a", NULL, NULL, &err),
          SDBS_ERR_INVALID, "a is not null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(partial_counts_are_added_up),
        CASE(a_cursor_crosses_empty_pages_and_keeps_the_order),
        CASE(a_select_takes_one_page_and_gives_the_token),
        CASE(a_count_can_be_stepped_by_hand),
        CASE(endless_empty_pages_end_at_the_deadline),
        CASE(a_cursor_keeps_its_place_after_a_failure),
        CASE(a_sort_without_a_predicate_gets_advice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
