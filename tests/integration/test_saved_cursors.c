/* Saving a cursor's place, and going on from it after the table has changed. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define UNSORTED "select * from usuarios"
#define SORTED "select * from usuarios where a is not null order by a"

static char saved[40000];

static void take_and_save(const sdbs_query *query, size_t count)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    char *text = NULL;

    OK(sdbs_table_query(&cursor, table, query, NULL, &err));
    for (size_t i = 0; i < count; i++)
        OK(sdbs_cursor_next(&item, cursor, &err));
    OK(sdbs_cursor_save(&text, cursor, &err));
    snprintf(saved, sizeof(saved), "%s", text);
    free(text);
    sdbs_cursor_close(cursor);
    assert_int_equal(
        strspn(saved, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"),
        strlen(saved));
}

/* Release 0.1 went on by each domain's tokens. So does a query with no room for a key's tests. */
#define SIX_TESTS "a > '' and a > '' and a > '' and a > '' and a > '' and a > ''"
#define CROWDED UNSORTED " where " SIX_TESTS " and " SIX_TESTS " and " SIX_TESTS " order by a"

static void insert_each(const char *values)
{
    for (; *values; values++)
        insert(table, (char[]){*values, '\0'});
}

static sdbs_status resume(const sdbs_query *query)
{
    sdbs_page *page = NULL;
    sdbs_status status = sdbs_table_select(&page, table, query, NULL, &err);

    sdbs_page_free(page);
    return status;
}

TEST(unsorted_it_is_little_more_than_the_last_name)
{
    create_table(30);
    insert_each("abcde");
    take_and_save(SDBS_QUERY(UNSORTED), 2);
    assert_in_range(strlen(saved), 1, 24);

    OK(sdbs_table_delete_item(table, "2C", NULL, &err));
    sdbs_table_close(table);
    table = open_table();
    assert_answer(SDBS_QUERY(UNSORTED, .resume = saved), "a", "c d e");
}

TEST(sorted_it_is_little_more_than_the_last_key_and_name)
{
    char value[SDBS_MAX_TEXT_BYTES + 1];

    create_table(3);
    for (int i = 0; i < 30; i++) {
        snprintf(value, sizeof(value), "%03d%200s", i, "");
        insert(table, value);
    }
    take_and_save(SDBS_QUERY(SORTED, .page_size = 2), 14);
    assert_in_range(strlen(saved), 1, (strlen(value) + strlen("14C")) * 4 / 3 + 30);

    /* By tokens, it takes at most a kilobyte for each unfinished domain. */
    take_and_save(SDBS_QUERY(CROWDED, .page_size = 2), 14);
    assert_in_range(strlen(saved), 1500, 3 * 1000);
    take_and_save(SDBS_QUERY(CROWDED, .page_size = 3), 29);
    assert_in_range(strlen(saved), 500, 1000);
}

TEST(writes_before_its_place_do_not_shift_it)
{
    create_table(2);
    insert_each("cdefgh");
    take_and_save(SDBS_QUERY(SORTED), 3);
    insert_each("ab");
    OK(sdbs_table_delete_item(table, "3B", NULL, &err));
    assert_answer(SDBS_QUERY(SORTED, .resume = saved), "a", "f g h");
}

TEST(among_ties_it_goes_on_whatever_is_written)
{
    create_table(2);
    insert_each("xxxxxx");
    take_and_save(SDBS_QUERY(SORTED), 3);
    OK(sdbs_table_delete_item(table, "3B", NULL, &err));
    OK(sdbs_table_delete_item(table, "1B", NULL, &err));
    OK(sdbs_table_put(table, "2A", PAIR("a", "w"), NULL, &err));
    assert_answer(SDBS_QUERY(SORTED, .resume = saved), NULL, "4A 5B 6A");
}

TEST(by_tokens_it_goes_on_among_ties_or_says_that_it_cannot)
{
    create_table(1);
    insert_each("xxxx");
    assert_answer(SDBS_QUERY(CROWDED), NULL, "4A 3A 2A 1A");
    take_and_save(SDBS_QUERY(CROWDED), 2);
    OK(sdbs_table_delete_item(table, "2A", NULL, &err));
    assert_answer(SDBS_QUERY(CROWDED, .resume = saved), NULL, "1A");
    OK(sdbs_table_delete_item(table, "3A", NULL, &err));
    FAILS(resume(SDBS_QUERY(CROWDED, .resume = saved)), SDBS_ERR_STALE_CURSOR,
          "start the query again");
}

#define LONG_START "a start of sixty-four bytes or more, which is all that is saved of a key: "

TEST(an_item_that_moves_later_among_ties_hides_no_other)
{
    create_table(1);
    insert(table, LONG_START "1");
    insert(table, LONG_START "2");
    insert(table, LONG_START "3");
    take_and_save(SDBS_QUERY(CROWDED), 1);
    assert_answer(SDBS_QUERY(CROWDED, .resume = saved), NULL, "2A 3A");
    OK(sdbs_table_put(table, "1A", PAIR("a", LONG_START "9"), NULL, &err));
    FAILS(resume(SDBS_QUERY(CROWDED, .resume = saved)), SDBS_ERR_STALE_CURSOR, "ties");
}

/* A saved cursor is tied to its table's identity. */
static void create_table_of_old_cursors(void)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
    sdbs_table_close(table);
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE,
                       PAIR("version", "0123456789abcdef0123456789abcdef:9"),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
    table = open_table();
    for (char name[] = "1"; *name <= '9'; ++*name)
        OK(sdbs_table_put(table, name, PAIR("a", *name < '8' ? "x" : name), NULL, &err));
}

#define LISTED \
    UNSORTED " where a in ('x','8','9','','','','','','','','','','','','','','','','','')"

/* Release 0.1 saved these after four items, and went on with just these answers. */
TEST(those_of_release_0_1_still_resume)
{
    static const char sorted[] = "AQQJAXgAAAABAwLctau8pMn644UBAAABAAEBAAAAAOtismGFriRj";

    create_table_of_old_cursors();
    assert_answer(SDBS_QUERY(UNSORTED, .resume = "AQQJATQAd7lyO4vgqcw"), NULL, "5 6 7 8 9");
    assert_answer(SDBS_QUERY(LISTED, .resume = "AQQJAAABAAEAAAAAAGn8ZcRjYpee"), NULL, "1 3 5 7 8");
    assert_answer(SDBS_QUERY(SORTED, .resume = sorted), NULL, "2 7 5 3 1");

    take_and_save(SDBS_QUERY(SORTED, .resume = sorted), 2);
    assert_answer(SDBS_QUERY(SORTED, .resume = saved), NULL, "5 3 1");

    /* One that had delivered nothing is free to take today's order. */
    assert_answer(SDBS_QUERY(SORTED, .resume = "AQAAAACLv2ZOXAZupg"), NULL, "8 9 1 2 3 4 5 6 7");
}

TEST(a_limit_counts_across_resumptions)
{
    create_table(2);
    insert_each("abcde");
    take_and_save(SDBS_QUERY(SORTED " limit 3"), 2);
    assert_answer(SDBS_QUERY(SORTED " limit 3", .resume = saved), "a", "c");
}

TEST(a_damaged_string_is_refused)
{
    create_table(2);
    insert_each("abc");
    take_and_save(SDBS_QUERY(SORTED), 1);
    for (char *at = saved; *at; at++) {
        const char original = *at;

        for (const char *other = "AB-*="; *other; other++) {
            *at = *other;
            FAILS(resume(SDBS_QUERY(SORTED, .resume = saved)),
                  *other == original ? SDBS_OK : SDBS_ERR_BAD_CURSOR, "");
        }
        *at = '\0';
        FAILS(resume(SDBS_QUERY(SORTED, .resume = saved)),
              at == saved ? SDBS_OK : SDBS_ERR_BAD_CURSOR, "");
        *at = original;
    }
}

TEST(so_is_one_from_another_query_or_table)
{
    create_table(1);
    insert_each("ab");
    take_and_save(SDBS_QUERY(UNSORTED " where a > ?", SDBS_ARGUMENTS("")), 1);
    OK(resume(SDBS_QUERY("SELECT * FROM `usuarios` WHERE a>''", .resume = saved)));
    FAILS(resume(SDBS_QUERY(UNSORTED " where a > ?", SDBS_ARGUMENTS("a"), .resume = saved)),
          SDBS_ERR_BAD_CURSOR, "another");

    sdbs_table_close(table);
    replace_client((sdbs_client_options){.catalog = "other"});
    OK(sdbs_domain_drop(client, TABLE "_A", NULL, &err));
    create_table(1);
    FAILS(resume(SDBS_QUERY(UNSORTED " where a > ''", .resume = saved)), SDBS_ERR_BAD_CURSOR,
          "another");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(unsorted_it_is_little_more_than_the_last_name),
        CASE(sorted_it_is_little_more_than_the_last_key_and_name),
        CASE(writes_before_its_place_do_not_shift_it),
        CASE(among_ties_it_goes_on_whatever_is_written),
        CASE(by_tokens_it_goes_on_among_ties_or_says_that_it_cannot),
        CASE(an_item_that_moves_later_among_ties_hides_no_other),
        CASE(those_of_release_0_1_still_resume),
        CASE(a_limit_counts_across_resumptions),
        CASE(a_damaged_string_is_refused),
        CASE(so_is_one_from_another_query_or_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
