/* An `in` list that is too long for SimpleDB is divided, and each item still comes once. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define FROM " from " TABLE " where "

enum {
    ITEMS = 90
};

static char text[40000];

/* Item n is named n, and has a = n and n + 30, and r = n / 10. All have two digits or more. */
static void fill(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
    for (int n = 0; n < ITEMS; n++) {
        char name[16];
        char later[16];
        char rank[16];

        snprintf(name, sizeof(name), "%02d", n);
        snprintf(later, sizeof(later), "%02d", n + 30);
        snprintf(rank, sizeof(rank), "%02d", n / 10);
        OK(sdbs_table_put(table, name,
                          ATTRS(SDBS_ATTR("a", name), SDBS_ATTR("a", later), SDBS_ATTR("r", rank)),
                          NULL, &err));
    }
    sdbs_mock_clear_log(mock);
}

/* Each # in the pattern becomes a list of the numbers from one argument up to the next. */
static const char *with_lists(const char *pattern, ...)
{
    va_list bounds;
    size_t used = 0;

    va_start(bounds, pattern);
    for (; *pattern; pattern++) {
        if (*pattern != '#') {
            text[used++] = *pattern;
            continue;
        }

        int first = va_arg(bounds, int);
        int last = va_arg(bounds, int);
        for (int n = first; n <= last; n++)
            used += (size_t)snprintf(text + used, sizeof(text) - used, "%s'%02d'%s",
                                     n == first ? "(" : ",", n, n == last ? ")" : "");
    }
    va_end(bounds);
    text[used] = '\0';
    return text;
}

/* The answer, in pages, must be the items from `first` to `last`, either way. */
static void assert_pages(const char *expression, int first, int last)
{
    int step = first <= last ? 1 : -1;
    sdbs_page *page = NULL;

    do {
        sdbs_page *before = page;

        OK(sdbs_table_select(&page, table,
                             SDBS_QUERY(expression, .page_size = 13,
                                        .resume = before ? sdbs_page_next_token(before) : NULL),
                             NULL, &err));
        sdbs_page_free(before);
        for (size_t i = 0; i < sdbs_page_count(page); i++, first += step)
            assert_int_equal(strtol(sdbs_item_name(sdbs_page_item(page, i)), NULL, 10), first);
    } while (sdbs_page_next_token(page));
    sdbs_page_free(page);
    assert_int_equal(first, last + step);
}

static uint64_t count_of(const char *expression)
{
    uint64_t count = 0;

    OK(sdbs_table_count(&count, table, SDBS_QUERY(expression), NULL, &err));
    return count;
}

TEST(an_item_that_several_parts_match_comes_once)
{
    fill(4);
    assert_pages(with_lists("select *" FROM "a in #", 35, 79), 5, 79);
    assert_pages(with_lists("select r" FROM "a in # order by itemName() desc", 35, 79), 79, 5);
    assert_pages(with_lists("select *" FROM "a in # or r = '00'", 35, 79), 0, 79);
    assert_pages(with_lists("select *" FROM "a in # order by a", 35, 69), 5, 69);
    assert_pages(with_lists("select a" FROM "a in # and r > '00' order by r desc", 35, 79), 79, 10);
}

TEST(it_is_counted_once)
{
    fill(4);
    set_mock("page-items=4");
    assert_int_equal(count_of(with_lists("select count(*)" FROM "a in #", 35, 79)), 75);
    assert_int_equal(count_of(with_lists("select count(*)" FROM "a in # order by a desc", 35, 79)),
                     75);
    assert_int_equal(count_of(with_lists("select count(*)" FROM "a in # limit 31", 35, 79)), 31);
    assert_int_equal(count_of(with_lists("select count(*)" FROM "a in #", 200, 300)), 0);
}

TEST(several_lists_are_divided_together)
{
    fill(2);
    assert_pages(with_lists("select *" FROM "a in # intersection a in #", 10, 39, 50, 79), 20, 39);
    assert_pages(with_lists("select *" FROM "(not r = '00') and a in #", 0, 29), 10, 29);
}

TEST(ids_go_only_to_their_domains)
{
    fill(8);
    assert_answer(SDBS_QUERY(with_lists("select *" FROM "itemName() in #", 87, 466)), NULL,
                  "87 88 89");
    assert_in_range(count_requests("Select", NULL), 380 / 19, 380 / 19 + 8);
    assert_int_equal(count_of(with_lists("select count(*)" FROM "itemName() in #", 0, 2499)),
                     ITEMS);
}

TEST(a_cursor_goes_on_across_a_migration)
{
    const sdbs_item *item = NULL;
    sdbs_cursor *cursor = NULL;

    fill(2);
    set_mock("fault=503=0.01");
    OK(sdbs_table_query(
        &cursor, table,
        SDBS_QUERY(with_lists("select *" FROM "itemName() in #", 0, 99), .page_size = 2), NULL,
        &err));
    for (int n = 0; n < ITEMS; n++) {
        if (n == ITEMS / 3)
            OK(sdbs_table_reshard(table, 5, NULL, &err));
        OK(sdbs_cursor_next(&item, cursor, &err));
        assert_int_equal(strtol(sdbs_item_name(item), NULL, 10), n);
    }
    FAILS(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE, "");
    sdbs_cursor_close(cursor);
}

static void assert_refused(const char *expression, const char *phrase)
{
    sdbs_page *page = NULL;

    FAILS(sdbs_table_select(&page, table, SDBS_QUERY(expression), NULL, &err), SDBS_ERR_INVALID,
          phrase);
}

TEST(what_cannot_be_divided_is_refused_at_once)
{
    fill(1);
    assert_refused(with_lists("select *" FROM "not a in #", 0, 20), "cannot be divided");
    assert_refused(with_lists("select *" FROM "not r = '1' and a in #", 0, 20), "parentheses");
    assert_refused(with_lists("select *" FROM "every(a) in #", 0, 20), "every()");
    assert_refused(with_lists("select *" FROM "a in # and r in #", 0, 999, 0, 999), "500 selects");
    assert_refused(with_lists("select *" FROM "a in #", 0, 2500), "at most 2500");
    assert_int_equal(read_log()->count, 0);
}

static size_t rows_read(void)
{
    const sdbs_mock_log *log = read_log();
    size_t rows = 0;

    for (size_t i = 0; i < log->count; i++)
        rows += strcmp(log->requests[i]->action, "Select") == 0 ? log->requests[i]->item_count : 0;
    return rows;
}

TEST(the_branches_of_an_or_add_up)
{
    fill(1);
    assert_int_equal(count_of(with_lists("select count(*)" FROM "r < '05' or a in #", 119, 498)),
                     51);
    assert_int_equal(rows_read(), 51);
    assert_int_equal(count_requests("Select", NULL), 1 + 380 / 19);

    assert_pages(with_lists("select *" FROM "a in # or r in #", 110, 309, 7, 606), 70, 89);
    assert_pages(with_lists("select *" FROM "a = '00' or (a in # or a in #) or a = '04' order by a",
                            1, 3, 5, 29),
                 0, 29);
}

TEST(many_parts_and_domains_get_small_pages_or_a_refusal)
{
    sdbs_explanation *plan = NULL;

    create_table(20);
    OK(sdbs_table_explain(&plan, table, SDBS_QUERY(with_lists("select *" FROM "a in #", 0, 2499)),
                          NULL, &err));
    assert_int_equal(plan->select_count, 132 * 20);
    assert_non_null(strstr(plan->selects[0]->expression, " limit 3"));
    sdbs_explanation_free(plan);

    sdbs_mock_clear_log(mock);
    assert_refused(with_lists("select *" FROM "a in # and r in #", 0, 199, 0, 199), "8000 selects");
    assert_int_equal(count_requests("Select", NULL), 0);

    /* These would make 5 * 5 * 5 * 4 parts, but can go whole. */
    OK(sdbs_table_explain(
        &plan, table,
        SDBS_QUERY(with_lists("select *" FROM "a in # and b in # and c in # and d in # order by a",
                              0, 19, 0, 19, 0, 19, 0, 19)),
        NULL, &err));
    assert_int_equal(plan->select_count, 20);
    sdbs_explanation_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_item_that_several_parts_match_comes_once),
        CASE(it_is_counted_once),
        CASE(several_lists_are_divided_together),
        CASE(ids_go_only_to_their_domains),
        CASE(a_cursor_goes_on_across_a_migration),
        CASE(what_cannot_be_divided_is_refused_at_once),
        CASE(the_branches_of_an_or_add_up),
        CASE(many_parts_and_domains_get_small_pages_or_a_refusal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
