/* With `as_domain`, a table answers a select as one plain domain with the same items does. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "random_query.h"

enum {
    ITEMS = 60,
    MOST_TEXT = 4096
};

#define AS_DOMAIN(...) SDBS_QUERY(__VA_ARGS__, .as_domain = true)
#define TIED " from " TABLE " where a = 'tie' order by a"
/* With no room for the comparisons of a key, it goes on by each domain's tokens. */
#define SIX_TESTS "a > '' and a > '' and a > '' and a > '' and a > '' and a > ''"
#define CROWDED " from " TABLE " where " SIX_TESTS " and " SIX_TESTS " and " SIX_TESTS " order by a"

static sdbs_id ids[ITEMS];
static sdbs_attr pairs[ITEMS][MOST_RANDOM_PAIRS];
static size_t pair_counts[ITEMS];

/* Empty if the last page had none. */
typedef struct next_token {
    char text[2 * MOST_TEXT];
} next_token;

/* One side of the comparison, as it goes from page to page. */
typedef struct reader {
    bool of_table;
    next_token token;
    uint64_t digests[ITEMS]; /* of each item's pairs, in any order; 0 until it has come */
    size_t page[ITEMS];      /* the latest, as indexes in `ids` */
    size_t count;            /* that it held or counted */
} reader;

static void create_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
}

static void store_random_items(void)
{
    for (size_t i = 0; i < ITEMS; i++) {
        pair_counts[i] = make_random_pairs(pairs[i]);
        snprintf(ids[i].text, sizeof(ids[i].text), "%s%zu", i % 3 ? "ñ " : "", i);
        OK(sdbs_table_put(table, ids[i].text, pairs[i], pair_counts[i], NULL, &err));
        OK(sdbs_domain_put(client, DOMAIN, ids[i].text, pairs[i], pair_counts[i], NULL, &err));
    }
}

static void store_ties(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[16];

        snprintf(name, sizeof(name), "%03zu", i);
        OK(sdbs_table_put(table, name, PAIR("a", "tie"), NULL, &err));
    }
}

static uint64_t digest_of(uint64_t digest, const char *text)
{
    do
        digest = (digest ^ (unsigned char)*text) * 1099511628211U;
    while (*text++);
    return digest;
}

static size_t note_item(reader *self, const sdbs_item *item)
{
    const sdbs_attr *attrs = sdbs_item_attrs(item);
    size_t at = 0;

    while (at < ITEMS - 1 && strcmp(ids[at].text, sdbs_item_name(item)) != 0)
        at++;
    assert_string_equal(ids[at].text, sdbs_item_name(item));
    assert_int_equal(self->digests[at], 0);
    self->digests[at] = 1;
    for (size_t i = 0; i < sdbs_item_attr_count(item); i++)
        self->digests[at] += digest_of(digest_of(1, attrs[i].name), attrs[i].value);
    return at;
}

static size_t count_in(const sdbs_page *page)
{
    assert_int_equal(sdbs_page_count(page), 1);
    assert_string_equal(sdbs_item_name(sdbs_page_item(page, 0)), "Domain");
    return strtoul(sdbs_item_attrs(sdbs_page_item(page, 0))[0].value, NULL, 10);
}

static void keep_token(next_token *out, sdbs_page *page)
{
    const char *text = sdbs_page_next_token(page);

    assert_in_range(snprintf(out->text, sizeof(out->text), "%s", text ? text : ""), 0,
                    sizeof(out->text) - 1);
    sdbs_page_free(page);
}

static void read_page(reader *self, const char *output, const char *clauses, size_t limit)
{
    char text[MOST_TEXT];
    sdbs_page *page = NULL;

    snprintf(text, sizeof(text), "select %s from %s%s%s%.0zu", output,
             self->of_table ? TABLE : DOMAIN, clauses, limit ? " limit " : "", limit);
    if (self->of_table)
        OK(sdbs_table_select(&page, table, AS_DOMAIN(text, .resume = self->token.text), NULL,
                             &err));
    else
        OK(sdbs_domain_select(&page, client, text, *self->token.text ? self->token.text : NULL,
                              NULL, &err));

    bool counts = strcmp(output, "count(*)") == 0;
    self->count = counts ? count_in(page) : sdbs_page_count(page);
    for (size_t i = 0; !counts && i < self->count; i++)
        self->page[i] = note_item(self, sdbs_page_item(page, i));
    keep_token(&self->token, page);
}

static const char *sort_key_of(const random_query *query, size_t item)
{
    const char *key = NULL;

    if (!query->sort_key || strcmp(query->sort_key, "itemName()") == 0)
        return query->sort_key ? ids[item].text : "";
    for (const sdbs_attr *pair = pairs[item]; pair < pairs[item] + pair_counts[item]; pair++) {
        if (strcmp(pair->name, query->sort_key) == 0 &&
            (!key || (strcmp(pair->value, key) < 0) != query->descending))
            key = pair->value;
    }
    return key ? key : "";
}

/* Pages have the same sizes, keys and tokens, as the limit changes and counts skip some. */
static size_t compare_one_query(void)
{
    reader got = {.of_table = true};
    reader wanted = {0};
    bool may_skip = random_below(2) == 0;
    size_t pages = 0;
    random_query query;

    make_random_query(&query, ids, ITEMS);
    do {
        const char *output = may_skip && random_below(2) ? "count(*)" : query.output;
        size_t limit = random_below(6) ? 1 + random_below(15) : 0;

        read_page(&got, output, query.clauses, limit);
        read_page(&wanted, output, query.clauses, limit);
        if (got.count != wanted.count || !*got.token.text != !*wanted.token.text)
            fail_msg("%s%s: page %zu has %zu, not %zu, or its token differs", output, query.clauses,
                     pages, got.count, wanted.count);
        for (size_t i = 0; strcmp(output, "count(*)") != 0 && i < got.count; i++)
            assert_string_equal(sort_key_of(&query, got.page[i]),
                                sort_key_of(&query, wanted.page[i]));
        pages++;
    } while (*got.token.text);
    for (size_t i = 0; i < ITEMS; i++) {
        if (!may_skip || (got.digests[i] && wanted.digests[i]))
            assert_int_equal(got.digests[i], wanted.digests[i]);
    }
    return pages;
}

static void compare_queries(void)
{
    size_t queries = getenv("SDBS_LONG") ? 1000 : 80;
    size_t pages = 0;

    for (size_t i = 0; i < queries; i++)
        pages += compare_one_query();
    assert_true(pages > 2 * queries);
}

TEST(random_queries_before_and_after_a_reshard)
{
    const char *seed = getenv("SDBS_SEED");

    seed_random(seed ? strtoull(seed, NULL, 10) : 1);
    create_hashed(4);
    store_random_items();
    compare_queries();
    OK(sdbs_table_reshard(table, 7, NULL, &err));
    set_mock("fault=503=0.002");
    set_mock("fault=drop-reply=0.002");
    compare_queries();
}

static void assert_refused(const sdbs_query *query, sdbs_status status, const char *code)
{
    sdbs_page *page = NULL;

    FAILS(sdbs_table_select(&page, table, query, NULL, &err), status, "");
    assert_string_equal(sdbs_error_code(err), code);
    assert_int_equal(sdbs_error_http_status(err), 400);
}

/* The size of the page, or what it counted. */
static size_t step(next_token *token, const char *text)
{
    const sdbs_query *query = AS_DOMAIN(text, .resume = token->text);
    sdbs_page *page = NULL;

    OK(sdbs_table_select(&page, table, query, NULL, &err));

    size_t count = sdbs_query_is_count(query) ? count_in(page) : sdbs_page_count(page);
    keep_token(token, page);
    return count;
}

TEST(only_a_crowded_token_is_lost_to_a_reshard)
{
    next_token by_name = {0};
    next_token sorted = {0};
    next_token crowded = {0};

    create_hashed(2);
    store_ties(130);
    assert_int_equal(step(&by_name, "select * from " TABLE), 100);
    assert_int_equal(step(&sorted, "select *" TIED " limit 5"), 5);
    assert_int_equal(step(&crowded, "select *" CROWDED " limit 5"), 5);
    OK(sdbs_table_reshard(table, 5, NULL, &err));
    assert_int_equal(step(&sorted, "select count(*)" TIED), 125);
    assert_int_equal(step(&by_name, "select count(*) from " TABLE), 30);
    assert_string_equal(by_name.text, "");
    assert_refused(AS_DOMAIN("select *" CROWDED, .resume = crowded.text), SDBS_ERR_STALE_CURSOR,
                   "UnsupportedNextToken");
}

static void delete_page_by_page(const char *text)
{
    next_token token = {0};
    size_t seen = 0;

    store_ties(50);
    do {
        sdbs_page *page = NULL;

        OK(sdbs_table_select(&page, table, AS_DOMAIN(text, .resume = token.text), NULL, &err));
        for (size_t i = 0; i < sdbs_page_count(page); i++, seen++)
            OK(sdbs_table_delete_item(table, sdbs_item_name(sdbs_page_item(page, i)), NULL, &err));
        keep_token(&token, page);
    } while (*token.text);
    assert_int_equal(seen, 50);
    assert_int_equal(table_item_count(), 0);
}

TEST(deleting_what_was_read_among_ties_keeps_the_place)
{
    create_hashed(4);
    delete_page_by_page("select *" TIED " limit 7");
    delete_page_by_page("select *" CROWDED " limit 7");
}

TEST(short_and_empty_pages_of_the_domains_do_not_show)
{
    next_token token = {0};

    create_hashed(4);
    store_ties(50);
    set_mock("page-items=2");
    assert_int_equal(step(&token, "select count(*)" TIED " limit 21"), 21);
    assert_int_equal(step(&token, "select a" TIED " limit 20"), 20);
    assert_int_equal(step(&token, "select count(*)" TIED), 9);
    assert_string_equal(token.text, "");
}

TEST(a_slow_count_comes_in_parts)
{
    next_token token = {0};
    size_t total = 0;
    size_t parts = 0;

    create_hashed(2);
    store_ties(50);
    set_mock("page-items=2");
    set_mock("latency-ms=900");
    for (; parts == 0 || *token.text; parts++)
        total += step(&token, "select count(*) from " TABLE " limit 1000000");
    assert_int_equal(total, 50);
    assert_true(parts > 1);
}

TEST(a_page_ends_at_a_megabyte)
{
    static char values[200][1001];
    sdbs_attr attrs[COUNT(values)];
    next_token token = {0};

    create_hashed(4);
    for (size_t i = 0; i < COUNT(values); i++) {
        snprintf(values[i], sizeof(values[i]), "%01000zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    for (char name[] = "1"; *name <= '6'; ++*name)
        OK(sdbs_table_put(table, name, attrs, COUNT(attrs), NULL, &err));
    assert_int_equal(step(&token, "select * from " TABLE), 4);
    assert_int_equal(step(&token, "select * from " TABLE), 2);
    assert_string_equal(token.text, "");
    assert_int_equal(step(&token, "select b from " TABLE " where a > '' order by a"), 6);
    assert_string_equal(token.text, "");
}

static const char *repeated(const char *start, const char *part, size_t count, const char *end)
{
    static char text[MOST_TEXT];
    size_t used = (size_t)snprintf(text, sizeof(text), "%s", start);

    while (count-- > 0)
        used += (size_t)snprintf(text + used, sizeof(text) - used, "%s", part);
    snprintf(text + used, sizeof(text) - used, "%s", end);
    return text;
}

static void assert_invalid(const char *text, const char *code)
{
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs_page *page = NULL;

    assert_refused(AS_DOMAIN(text, SDBS_ARGUMENTS("unused")), SDBS_ERR_INVALID, code);
    FAILS(sdbs_query_table(name, AS_DOMAIN(text), &err), SDBS_ERR_INVALID, "");
    assert_string_equal(sdbs_error_code(err), code);
    FAILS(sdbs_domain_select(&page, client, text, NULL, NULL, &err), SDBS_ERR_INVALID, "");
    assert_string_equal(sdbs_error_code(err), code);
}

TEST(refusals_have_the_codes_of_a_plain_domain)
{
#define FROM "select * from " TABLE
    /* No tagged table holds this name, so no domain would be asked. */
#define PRUNED FROM " where itemName() = 'none'"
    create_table(2);
    OK(sdbs_domain_create(client, TABLE, NULL, &err));
    assert_invalid(FROM " where", "InvalidQueryExpression");
    assert_invalid(FROM " where a = ?", "InvalidQueryExpression");
    assert_invalid(FROM " order by itemName()", "InvalidSortExpression");
    assert_invalid(PRUNED " order by a", "InvalidSortExpression");
    assert_invalid(PRUNED " and a like 'a%b'", "InvalidLiteral");
    assert_invalid(PRUNED " limit 0", "InvalidParameterValue");
    assert_invalid(PRUNED " limit 2501", "InvalidParameterValue");
    assert_invalid(repeated(PRUNED " and a = '", "x", 1025, "'"), "InvalidParameterValue");
    assert_invalid(repeated(PRUNED, " intersection a = ''", 20, ""), "InvalidNumberPredicates");
    assert_invalid(repeated(PRUNED " and a in (", "'',", 20, "'')"), "InvalidNumberValueTests");
    assert_invalid(repeated("select ", "a,", 256, "a from " TABLE), "TooManyRequestedAttributes");
}

TEST(twenty_comparisons_leave_room_for_paging)
{
    next_token token = {0};

    create_hashed(4);
    store_ties(10);
    for (size_t extra = 18; extra <= 19; extra++) {
        const char *text =
            repeated(FROM " where a = 'tie'", " intersection a > ''", extra, " limit 6");

        assert_int_equal(step(&token, text), 6);
        assert_int_equal(step(&token, text), 4);
        assert_string_equal(token.text, "");
    }
}

TEST(a_damaged_or_misplaced_token_sends_nothing)
{
    next_token token = {0};

    create_hashed(2);
    store_ties(10);
    step(&token, "select *" TIED " limit 3");

    size_t sent = count_requests(NULL, NULL);
    assert_refused(AS_DOMAIN(FROM, .resume = token.text), SDBS_ERR_BAD_CURSOR, "InvalidNextToken");
    for (char *at = token.text; *at; at++) {
        *at ^= 1;
        assert_refused(AS_DOMAIN("select *" TIED, .resume = token.text), SDBS_ERR_BAD_CURSOR,
                       "InvalidNextToken");
        *at ^= 1;
    }
    assert_int_equal(count_requests(NULL, NULL), sent);
}

/* Whoever forged a token could ask for no more than this: a place far beyond its pages. */
TEST(the_search_for_a_place_is_bounded)
{
    static const char sorted[] = "select *" CROWDED " limit 1";
    sdbs_bulk *bulk = NULL;
    next_token token = {0};

    create_hashed(2);
    store_ties(10);
    step(&token, sorted);
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 0; i < 21000; i++) {
        char name[16];

        snprintf(name, sizeof(name), "n%zu", i);
        OK(sdbs_bulk_put(bulk, name, PAIR("a", "earlier"), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);

    size_t sent = count_requests("Select", NULL);
    assert_refused(AS_DOMAIN(sorted, .resume = token.text), SDBS_ERR_STALE_CURSOR,
                   "UnsupportedNextToken");
    assert_in_range(count_requests("Select", NULL) - sent, 1, 40);
}

TEST(an_expression_may_hold_nul)
{
    static const char value[] = FROM " where a = 'x\0y'";
    static const char from[] = "select * from `" TABLE "\0`";
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs_page *page = NULL;

    create_hashed(2);
    OK(sdbs_table_put(table, "1", ATTRS({"a", 1, "x\0y", 3}), NULL, &err));
    OK(sdbs_table_select(&page, table, AS_DOMAIN(value, .expression_length = sizeof(value) - 1),
                         NULL, &err));
    assert_int_equal(sdbs_page_count(page), 1);
    sdbs_page_free(page);
    FAILS(sdbs_query_table(name, AS_DOMAIN(from, .expression_length = sizeof(from) - 1), &err),
          SDBS_ERR_NO_SUCH_TABLE, "not a table name");
}

TEST(only_pages_and_names_take_it)
{
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs_cursor *cursor = NULL;
    uint64_t count = 0;

    create_hashed(2);
    OK(sdbs_query_table(name, AS_DOMAIN(FROM), &err));
    assert_string_equal(name, TABLE);
    FAILS(sdbs_query_table(name, AS_DOMAIN(repeated("select * from ", "d", 255, "")), &err),
          SDBS_ERR_NO_SUCH_TABLE, "not a table name");
    FAILS(sdbs_table_query(&cursor, table, AS_DOMAIN(FROM), NULL, &err), SDBS_ERR_INVALID,
          "sdbs_table_select");
    FAILS(sdbs_table_count(&count, table, AS_DOMAIN("select count(*) from " TABLE), NULL, &err),
          SDBS_ERR_INVALID, "sdbs_table_select");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(random_queries_before_and_after_a_reshard),
        CASE(only_a_crowded_token_is_lost_to_a_reshard),
        CASE(deleting_what_was_read_among_ties_keeps_the_place),
        CASE(short_and_empty_pages_of_the_domains_do_not_show),
        CASE(a_slow_count_comes_in_parts),
        CASE(a_page_ends_at_a_megabyte),
        CASE(refusals_have_the_codes_of_a_plain_domain),
        CASE(twenty_comparisons_leave_room_for_paging),
        CASE(a_damaged_or_misplaced_token_sends_nothing),
        CASE(the_search_for_a_place_is_bounded),
        CASE(an_expression_may_hold_nul),
        CASE(only_pages_and_names_take_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
