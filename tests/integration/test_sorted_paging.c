/* A sorted query goes on from its last key and ID: exactly, cheaply, and under any layout. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "random_query.h"

#define SORTED "select * from " TABLE " where a is not null order by a"

enum {
    MAX_ITEMS = 7500,
    MAX_VALUES = 3,
    PAGE = 20,
    MAX_ROWS_A_PAGE = 700,
    MAX_CURSOR_OVERHEAD = 200
};

/* What the table holds. The answers are worked out from this alone. */
typedef struct record {
    char id[16];
    char values[MAX_VALUES][8]; /* of "a" */
    size_t value_count;
    const char *key; /* under the query at hand */
} record;

static record records[MAX_ITEMS];
static size_t record_count;
static const record *wanted[MAX_ITEMS];
static size_t wanted_count;
static bool is_descending;
static char expression[256];

static void create_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 1});
    if (domains > 1)
        OK(sdbs_table_reshard(table, domains, NULL, &err));
}

static void store(size_t count, size_t key_count, size_t most_values)
{
    sdbs_bulk *bulk = NULL;

    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (record_count = 0; record_count < count; record_count++) {
        record *item = &records[record_count];
        sdbs_attr attrs[MAX_VALUES];

        snprintf(item->id, sizeof(item->id), "%u", (unsigned)record_count);
        item->value_count = 1 + random_below(most_values);
        for (size_t i = 0; i < item->value_count; i++) {
            /* With a precision of 0, the number 0 is the empty key. */
            snprintf(item->values[i], sizeof(item->values[i]), "%.0u",
                     (unsigned)random_below(key_count) % 1000000);
            attrs[i] = (sdbs_attr)SDBS_ATTR("a", item->values[i]);
        }
        OK(sdbs_bulk_put(bulk, item->id, attrs, item->value_count, &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
}

static int compare_in_order(const char *a, const char *b)
{
    return is_descending ? strcmp(b, a) : strcmp(a, b);
}

static int by_key_and_id(const void *first, const void *second)
{
    const record *a = *(const record *const *)first;
    const record *b = *(const record *const *)second;
    int order = compare_in_order(a->key, b->key);

    return order ? order : compare_in_order(a->id, b->id);
}

/* The value that passes the condition need not be the one that sorts. */
static void ask_between(const char *output, const char *low, const char *high, bool descending)
{
    snprintf(expression, sizeof(expression),
             "select %s from " TABLE " where a >= '%s' and a < '%s' order by a%s", output, low,
             high, descending ? " desc" : "");
    is_descending = descending;
    wanted_count = 0;
    for (record *item = records; item < records + record_count; item++) {
        bool matches = false;

        item->key = item->values[0];
        for (size_t i = 0; i < item->value_count; i++) {
            matches |= strcmp(item->values[i], low) >= 0 && strcmp(item->values[i], high) < 0;
            if (compare_in_order(item->values[i], item->key) < 0)
                item->key = item->values[i];
        }
        if (matches)
            wanted[wanted_count++] = item;
    }
    qsort((void *)wanted, wanted_count, sizeof(const record *), by_key_and_id);
}

typedef struct reader {
    size_t count; /* of the items so far */
    char place[400];
    bool is_done;
    bool single_valued;
} reader;

static void check_item(reader *self, const sdbs_item *item)
{
    if (self->count == wanted_count || strcmp(sdbs_item_name(item), wanted[self->count]->id) != 0)
        fail_msg("%s: item %zu of %zu is %s", expression, self->count, wanted_count,
                 sdbs_item_name(item));
    self->count++;
}

static void keep_place(reader *self, const char *place)
{
    self->is_done = !place;
    if (!place) {
        assert_int_equal(self->count, wanted_count);
        return;
    }

    const record *last = wanted[self->count - 1];
    assert_in_range(strlen(place), 1, strlen(last->key) + strlen(last->id) + MAX_CURSOR_OVERHEAD);
    snprintf(self->place, sizeof(self->place), "%s", place);
}

static void read_page(reader *self, size_t size)
{
    sdbs_page *page = NULL;

    OK(sdbs_table_select(&page, table,
                         SDBS_QUERY(expression, .resume = self->place, .page_size = size,
                                    .single_valued = self->single_valued),
                         NULL, &err));
    for (size_t i = 0; i < sdbs_page_count(page); i++)
        check_item(self, sdbs_page_item(page, i));
    keep_place(self, sdbs_page_next_token(page));
    sdbs_page_free(page);
}

static sdbs_cursor *open_cursor(const reader *self, size_t page_size)
{
    sdbs_cursor *cursor = NULL;

    OK(sdbs_table_query(&cursor, table,
                        SDBS_QUERY(expression, .resume = self->place, .page_size = page_size), NULL,
                        &err));
    return cursor;
}

static void read_on(reader *self, sdbs_cursor *cursor, size_t most)
{
    const sdbs_item *item = NULL;
    char *place = NULL;

    for (; most > 0 && self->count < wanted_count; most--) {
        OK(sdbs_cursor_next(&item, cursor, &err));
        check_item(self, item);
    }
    if (most > 0)
        FAILS(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE, "");
    else
        OK(sdbs_cursor_save(&place, cursor, &err));
    keep_place(self, place);
    free(place);
}

static void read_at_random(reader *self)
{
    size_t page_size = 1 + random_below(25);

    if (random_below(2)) {
        read_page(self, page_size);
        return;
    }

    sdbs_cursor *cursor = open_cursor(self, random_below(4) ? page_size : 0);
    read_on(self, cursor, 1 + random_below(60));
    sdbs_cursor_close(cursor);
}

static void compare_random_queries(size_t domains, size_t key_count, size_t most_values)
{
    static const char *const outputs[] = {"*", "itemName()", "a", "b"};
    static const char *const lows[] = {"", "", "1", "2"};
    static const char *const highs[] = {"z", "z", "3", "7"};
    static const char *const paging[] = {"page-items=0", "page-items=0", "page-items=3",
                                         "page-items=1"};
    const char *seed = getenv("SDBS_SEED");
    size_t compared = 0;

    seed_random((seed ? strtoull(seed, NULL, 10) : 1) * 1000 + key_count);
    create_hashed(domains);
    store(120, key_count, most_values);
    set_mock("fault=503=0.002");
    set_mock("fault=drop-reply=0.002");
    for (size_t i = 0; i < (getenv("SDBS_LONG") ? 200 : 8); i++) {
        reader self = {0};

        set_mock(paging[i / 2 % COUNT(paging)]);
        ask_between(outputs[random_below(4)], lows[random_below(4)], highs[random_below(4)], i % 2);
        while (!self.is_done)
            read_at_random(&self);
        compared += self.count;
    }
    assert_true(compared > 200);
}

TEST(heavy_ties)
{
    compare_random_queries(3, 4, 1);
}

TEST(heavy_ties_and_several_values)
{
    compare_random_queries(4, 9, MAX_VALUES);
}

TEST(few_ties_and_several_values)
{
    compare_random_queries(7, 200, MAX_VALUES);
}

TEST(one_domain)
{
    compare_random_queries(1, 30, 2);
}

static size_t rows_read(void)
{
    const sdbs_mock_log *log = read_log();
    size_t rows = 0;

    for (size_t i = 0; i < log->count; i++)
        rows += strcmp(log->requests[i]->action, "Select") == 0 ? log->requests[i]->item_count : 0;
    return rows;
}

/* A cursor leads to page 296. With SDBS_LONG, every page from the second on is measured. */
static void assert_late_pages_are_cheap(size_t key_count, size_t most_values, bool descending)
{
    reader self = {0};
    size_t most = 0;

    seed_random(key_count);
    create_hashed(30);
    store(MAX_ITEMS, key_count, most_values);
    ask_between("*", "", "z", descending);

    sdbs_cursor *cursor = open_cursor(&self, 0);
    read_on(&self, cursor, (size_t)(getenv("SDBS_LONG") ? 1 : 295) * PAGE);
    sdbs_cursor_close(cursor);
    while (self.count < (size_t)300 * PAGE) {
        sdbs_mock_clear_log(mock);
        read_page(&self, PAGE);
        most = rows_read() > most ? rows_read() : most;
    }
    print_message("page 300: %zu rows, %zu selects, a cursor of %zu; at most %zu rows\n",
                  rows_read(), count_requests("Select", NULL), strlen(self.place), most);
    assert_in_range(most, PAGE, MAX_ROWS_A_PAGE);
}

TEST(page_300_with_few_ties)
{
    assert_late_pages_are_cheap(1000000, 1, false);
}

TEST(page_300_with_heavy_ties)
{
    assert_late_pages_are_cheap(5, 1, true);
}

TEST(page_300_with_ties_and_several_values)
{
    assert_late_pages_are_cheap(40, MAX_VALUES, false);
}

TEST(a_run_of_ties_is_never_asked_for_whole)
{
    reader self = {0};

    create_hashed(2);
    store(600, 1, 1);
    ask_between("*", "", "z", false);
    sdbs_mock_clear_log(mock);

    sdbs_cursor *cursor = open_cursor(&self, 10);
    read_on(&self, cursor, 1);
    assert_in_range(rows_read(), 1, 2 * (11 + 10));
    read_on(&self, cursor, SIZE_MAX);
    sdbs_cursor_close(cursor);
    assert_int_equal(rows_read(), 600 + 2 * 11);
}

TEST(open_and_saved_cursors_go_on_across_migrations)
{
    static const size_t sizes[] = {5, 1, 3};
    reader open = {0};
    reader saved = {0};

    seed_random(1);
    create_hashed(2);
    store(200, 7, 2);
    ask_between("*", "", "z", true);

    sdbs_cursor *cursor = open_cursor(&open, 4);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        read_on(&open, cursor, 45);
        read_page(&saved, 45);
        OK(sdbs_table_reshard(table, sizes[i], NULL, &err));
    }
    read_on(&open, cursor, SIZE_MAX);
    sdbs_cursor_close(cursor);
    read_page(&saved, 200);
    assert_true(open.is_done && saved.is_done);
}

TEST(a_promise_of_single_values_saves_a_round)
{
    reader careful = {0};
    reader trusting = {.single_valued = true};

    seed_random(1);
    create_hashed(10);
    store(400, 1000000, 1);
    ask_between("*", "", "z", false);
    sdbs_mock_clear_log(mock);
    read_page(&careful, 10);
    assert_int_equal(count_requests("Select", NULL), 20);
    read_page(&trusting, 10);
    assert_int_equal(count_requests("Select", NULL), 30);
}

#define ROW(name, value)                                                \
    "<Item><Name>" name "</Name><Attribute><Name>a</Name><Value>" value \
    "</Value></Attribute></Item>"

/* The mock sorts by the first value. This is the first page of a service that takes the last. */
TEST(an_item_that_the_service_sorts_by_a_later_value_is_not_lost)
{
    create_hashed(1);
    for (char name[] = "b"; *name <= 'f'; ++*name)
        OK(sdbs_table_put(table, name, PAIR("a", name), NULL, &err));
    OK(sdbs_table_put(table, "both", ATTRS(SDBS_ATTR("a", "bb"), SDBS_ATTR("a", "z")), NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .action = "Select",
           .body = "<SelectResponse><SelectResult>" ROW("b", "b") ROW("c", "c")
               ROW("d", "d") "<NextToken>more</NextToken></SelectResult></SelectResponse>");
    assert_answer(SDBS_QUERY(SORTED, .page_size = 2), NULL, "b both c d e f");
}

static void assert_at_most_20_comparisons(void)
{
    const sdbs_mock_log *log = read_log();

    for (size_t i = 0; i < log->count; i++) {
        size_t count = 0;

        for (const char *at = log->requests[i]->expression; at && *at; at++)
            count += strchr("<>", *at) || strncmp(at, " = ", 3) == 0 || strncmp(at, " is ", 4) == 0;
        assert_in_range(count, 0, 20);
    }
}

TEST(its_own_comparisons_stay_within_twenty)
{
    char text[1024] = "select * from " TABLE " where a > ''";

    create_hashed(1);
    for (char name[] = "1"; *name <= '6'; ++*name)
        OK(sdbs_table_put(table, name, PAIR("a", *name < '5' ? "x" : name), NULL, &err));
    for (size_t count = 2; count <= 20; count++) {
        char whole[sizeof(text) + 16];

        snprintf(text + strlen(text), sizeof(text) - strlen(text), " intersection a > ''");
        snprintf(whole, sizeof(whole), "%s order by a", text);
        assert_answer(SDBS_QUERY(whole, .page_size = 2), "a", "5 6 x x x x");
    }
    assert_at_most_20_comparisons();
}

TEST(only_an_answer_of_one_page_skips_the_stragglers)
{
    seed_random(1);
    create_hashed(2);
    store(100, 1000000, 1);
    for (size_t size = 10; size <= 20; size += 10) {
        sdbs_page *page = NULL;

        sdbs_mock_clear_log(mock);
        OK(sdbs_table_select(&page, table, SDBS_QUERY(SORTED " limit 20", .page_size = size), NULL,
                             &err));
        assert_int_equal(sdbs_page_next_token(page) != NULL, size < 20);
        assert_int_equal(count_requests("Select", NULL), size < 20 ? 4 : 2);
        sdbs_page_free(page);
    }
}

#define EMOJI "\xF0\x9F\x98\x80"
#define WIDE_A "\xEF\xBC\xA1"
#define SCRIPT_ROWS(rows)                                                         \
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .action = "Select", \
           .body = "<SelectResponse><SelectResult>" rows "</SelectResult></SelectResponse>")

TEST(a_service_that_sorts_by_utf16_is_an_error)
{
    const sdbs_query *query = SDBS_QUERY(SORTED, .single_valued = true);
    sdbs_page *page = NULL;

    create_hashed(1);
    SCRIPT_ROWS(ROW("1", "a") ROW("2", "b") ROW("3", EMOJI) "<NextToken>more</NextToken>");
    SCRIPT_ROWS(ROW("3", EMOJI) ROW("4", WIDE_A));
    FAILS(sdbs_table_select(&page, table, query, NULL, &err), SDBS_ERR_BAD_REPLY,
          "\"4\" by UTF-16");

    SCRIPT_ROWS(ROW("1", "a") "<NextToken>more</NextToken>");
    SCRIPT_ROWS(ROW("1", "a") ROW(EMOJI, "a") "<NextToken>more</NextToken>");
    SCRIPT_ROWS(ROW(WIDE_A, "a"));
    FAILS(sdbs_table_select(&page, table, query, NULL, &err), SDBS_ERR_BAD_REPLY, "by UTF-16");

    OK(sdbs_table_put(table, "1", PAIR("a", EMOJI), NULL, &err));
    OK(sdbs_table_put(table, WIDE_A, PAIR("a", WIDE_A), NULL, &err));
    OK(sdbs_table_put(table, EMOJI, PAIR("a", WIDE_A), NULL, &err));
    assert_answer(SDBS_QUERY(SORTED, .page_size = 1), NULL, WIDE_A " " EMOJI " 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(heavy_ties),
        CASE(heavy_ties_and_several_values),
        CASE(few_ties_and_several_values),
        CASE(one_domain),
        CASE(page_300_with_few_ties),
        CASE(page_300_with_heavy_ties),
        CASE(page_300_with_ties_and_several_values),
        CASE(a_run_of_ties_is_never_asked_for_whole),
        CASE(open_and_saved_cursors_go_on_across_migrations),
        CASE(a_promise_of_single_values_saves_a_round),
        CASE(an_item_that_the_service_sorts_by_a_later_value_is_not_lost),
        CASE(its_own_comparisons_stay_within_twenty),
        CASE(only_an_answer_of_one_page_skips_the_stragglers),
        CASE(a_service_that_sorts_by_utf16_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
