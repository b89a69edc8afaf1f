/* Selects over items so large that a usual page from each domain would be too much to hold. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define SORTED "select * from " TABLE " where rank is not null order by rank"

enum {
    DOMAINS = 40,
    ITEMS = 4 * DOMAINS,
    LARGE = 250, /* pairs of a kilobyte; a reply has room for three such items */
    READ_AHEAD = 16
};

static void fill(size_t count, size_t pairs)
{
    static char value[1001];
    char names[LARGE][8];
    sdbs_attr attrs[LARGE + 1];

    memset(value, 'x', sizeof(value) - 1);
    for (size_t i = 0; i < pairs; i++) {
        snprintf(names[i], sizeof(names[i]), "%03u", (unsigned)(i % 1000));
        attrs[i + 1] = (sdbs_attr)SDBS_ATTR(names[i], value);
    }
    for (size_t i = 0; i < count; i++) {
        const char rank[] = {(char)('a' + i * i % 7), '\0'};

        attrs[0] = (sdbs_attr)SDBS_ATTR("rank", rank);
        OK(sdbs_table_insert(NULL, table, attrs, pairs + 1, NULL, &err));
    }
    sdbs_mock_clear_log(mock);
}

static bool asks_for_one(const sdbs_mock_request *request)
{
    const char *limit = strstr(request->expression, "limit ");

    return limit && strtoul(limit + strlen("limit "), NULL, 10) == 1;
}

static size_t count_requests_for_one(void)
{
    const sdbs_mock_log *log = read_log();
    size_t count = 0;

    for (size_t i = 0; i < log->count; i++)
        count += asks_for_one(log->requests[i]);
    return count;
}

static void assert_scan_is_rationed(void)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    char last[32] = "";
    size_t requests = 0;
    size_t rounds = 0;

    OK(sdbs_table_scan(&cursor, table, NULL, &err));
    for (size_t delivered = 0; delivered < ITEMS; delivered++) {
        OK(sdbs_cursor_next(&item, cursor, &err));
        assert_true(strcmp(last, sdbs_item_name(item)) < 0);
        assert_int_equal(sdbs_item_attr_count(item), LARGE + 1);
        snprintf(last, sizeof(last), "%s", sdbs_item_name(item));

        size_t now = count_requests_for_one();
        if (delivered == 0) /* most of the first replies are dropped, and asked for again */
            assert_in_range(now, DOMAINS / 2, DOMAINS);
        else
            assert_in_range(now - requests, 0, 1 + READ_AHEAD);
        rounds += now > requests;
        requests = now;
    }
    FAILS(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE, "");
    sdbs_cursor_close(cursor);
    assert_true(rounds <= ITEMS / 4);
    assert_int_equal(count_requests("Select", NULL) - requests, DOMAINS);
}

/* The ranks tie, so each page ends among ties. */
static void assert_saved_cursors_are_exact(void)
{
    bool is_seen[ITEMS + 1] = {false};
    sdbs_page *page = NULL;
    char last = '\0';
    size_t count = 0;

    do {
        sdbs_page *before = page;
        const char *token = before ? sdbs_page_next_token(before) : NULL;

        OK(sdbs_table_select(&page, table, SDBS_QUERY(SORTED, .resume = token, .page_size = 60),
                             NULL, &err));
        sdbs_page_free(before);
        for (size_t i = 0; i < sdbs_page_count(page); i++, count++) {
            const sdbs_item *item = sdbs_page_item(page, i);
            unsigned long number = strtoul(sdbs_item_name(item), NULL, 10);

            assert_in_range(number, 1, ITEMS);
            assert_false(is_seen[number]);
            is_seen[number] = true;
            assert_true(*sdbs_item_value(item, "rank") >= last);
            last = *sdbs_item_value(item, "rank");
        }
    } while (sdbs_page_next_token(page));
    sdbs_page_free(page);
    assert_int_equal(count, ITEMS);
}

TEST(large_items_come_a_few_at_a_time)
{
    replace_client((sdbs_client_options){.no_hedging = true});
    create_table(DOMAINS);
    fill(ITEMS, LARGE);
    assert_scan_is_rationed();
    assert_saved_cursors_are_exact();
}

TEST(a_few_large_items_cost_no_second_request)
{
    sdbs_page *page = NULL;

    create_table(DOMAINS);
    fill(ITEMS, 0);
    for (size_t i = 0; i < 3; i++) { /* all in one domain */
        fill(1, LARGE);
        fill(DOMAINS - 1, 0);
    }
    OK(sdbs_table_select(&page, table, SDBS_QUERY(SORTED, .page_size = 280), NULL, &err));
    assert_int_equal(sdbs_page_count(page), 280);
    assert_int_equal(count_requests_for_one(), 0);
    sdbs_page_free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(large_items_come_a_few_at_a_time),
        CASE(a_few_large_items_cost_no_second_request),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
