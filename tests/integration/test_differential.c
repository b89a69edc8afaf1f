/* Random queries give the same answer on a table as on one plain domain with the same items. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "random_query.h"

enum {
    ITEMS = 60
};

/* Items as their index in `ids`, with a digest of their pairs that ignores order. */
typedef struct answer {
    size_t count;
    struct row {
        size_t item;
        uint64_t digest;
    } rows[ITEMS];
} answer;

static sdbs_id ids[ITEMS];
static sdbs_attr pairs[ITEMS][MOST_RANDOM_PAIRS];
static size_t pair_counts[ITEMS];
static char expression[2200];
static size_t rows_compared;
static size_t resumptions;

static void store_items(sdbs_table_kind kind)
{
    for (size_t i = 0; i < ITEMS; i++) {
        pair_counts[i] = make_random_pairs(pairs[i]);
        if (kind == SDBS_TABLE_HASHED) {
            snprintf(ids[i].text, sizeof(ids[i].text), "%s%zu", i % 3 ? "ñ " : "", i);
            OK(sdbs_table_put(table, ids[i].text, pairs[i], pair_counts[i], NULL, &err));
        } else {
            OK(sdbs_table_insert(&ids[i], table, pairs[i], pair_counts[i], NULL, &err));
        }
        if (kind == SDBS_TABLE_TAGGED && i == ITEMS / 2 && domain_exists(TABLE "_B"))
            OK(sdbs_table_rotate(table, "A", NULL, &err));
        OK(sdbs_domain_put(client, DOMAIN, ids[i].text, pairs[i], pair_counts[i], NULL, &err));
    }
}

static uint64_t digest_of(uint64_t digest, const char *text)
{
    do
        digest = (digest ^ (unsigned char)*text) * 1099511628211U;
    while (*text++);
    return digest;
}

static void add_row(answer *out, const sdbs_item *item)
{
    struct row row = {0};

    while (row.item < ITEMS - 1 && strcmp(ids[row.item].text, sdbs_item_name(item)) != 0)
        row.item++;
    assert_string_equal(ids[row.item].text, sdbs_item_name(item));
    for (size_t i = 0; i < sdbs_item_attr_count(item); i++)
        row.digest +=
            digest_of(digest_of(1, sdbs_item_attrs(item)[i].name), sdbs_item_attrs(item)[i].value);
    assert_true(out->count < ITEMS);
    out->rows[out->count++] = row;
}

/* Whether items are left. */
static bool take(answer *out, sdbs_cursor *cursor, size_t most)
{
    const sdbs_item *item = NULL;
    sdbs_status status = SDBS_OK;

    for (; most > 0 && (status = sdbs_cursor_next(&item, cursor, &err)) == SDBS_OK; most--)
        add_row(out, item);
    if (status < 0)
        fail_msg("%s: %s", expression, sdbs_error_message(err));
    return status == SDBS_OK;
}

/* Each of these reads on from `*place`, and replaces it with the new place or NULL. */
static void read_by_cursor(answer *out, const sdbs_query *query, char **place)
{
    sdbs_cursor *cursor = NULL;

    OK(sdbs_table_query(&cursor, table, query, NULL, &err));
    free(*place);
    *place = NULL;
    if (take(out, cursor, random_below(2) ? SIZE_MAX : random_below(20)))
        OK(sdbs_cursor_save(place, cursor, &err));
    sdbs_cursor_close(cursor);
}

static void read_by_page(answer *out, const sdbs_query *query, char **place)
{
    sdbs_page *page = NULL;

    OK(sdbs_table_select(&page, table, query, NULL, &err));
    for (size_t i = 0; i < sdbs_page_count(page); i++)
        add_row(out, sdbs_page_item(page, i));
    free(*place);
    *place = sdbs_page_next_token(page) ? strdup(sdbs_page_next_token(page)) : NULL;
    sdbs_page_free(page);
}

static void read_table(answer *out)
{
    char *place = NULL;

    for (size_t turns = 0; turns == 0 || place; turns++) {
        size_t page_size = random_below(3) ? 1 + random_below(25) : 0;

        assert_true(turns < 2 * (size_t)ITEMS);
        resumptions += place != NULL;
        (random_below(3) ? read_by_cursor : read_by_page)(
            out, SDBS_QUERY(expression, .resume = place, .page_size = page_size), &place);
    }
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

/* The same sort keys in the same order, and each row a different one of the plain domain's. */
static void assert_same(const answer *got, const answer *plain, const random_query *query)
{
    bool taken[ITEMS] = {false};

    if (got->count != (query->limit && query->limit < plain->count ? query->limit : plain->count))
        fail_msg("%s: %zu rows of %zu", expression, got->count, plain->count);
    for (size_t i = 0; i < got->count; i++) {
        const struct row *row = &got->rows[i];
        size_t at = 0;

        while (at < plain->count && plain->rows[at].item != row->item)
            at++;
        if (at == plain->count || taken[at] || plain->rows[at].digest != row->digest ||
            strcmp(sort_key_of(query, row->item), sort_key_of(query, plain->rows[i].item)) != 0)
            fail_msg("%s: row %zu, %s, is wrong", expression, i, ids[row->item].text);
        taken[at % ITEMS] = true;
    }
    rows_compared += got->count;
}

static void check_one_query(void)
{
    char plain[sizeof(expression)];
    random_query query;

    make_random_query(&query, ids, ITEMS);
    snprintf(plain, sizeof(plain), "select %s from " DOMAIN "%s", query.output, query.clauses);
    snprintf(expression, sizeof(expression), "select %s from " TABLE "%s%s%.0zu", query.output,
             query.clauses, query.limit ? " limit " : "", query.limit);

    if (strcmp(query.output, "count(*)") == 0) {
        uint64_t wanted = 0;
        uint64_t got = 0;

        OK(sdbs_domain_count(&wanted, client, plain, NULL, &err));
        OK(sdbs_table_count(&got, table, SDBS_QUERY(expression), NULL, &err));
        assert_int_equal(got, query.limit && query.limit < wanted ? query.limit : wanted);
        return;
    }

    sdbs_cursor *cursor = NULL;
    answer wanted = {0};
    answer got = {0};

    OK(sdbs_domain_query(&cursor, client, plain, NULL, &err));
    take(&wanted, cursor, SIZE_MAX);
    sdbs_cursor_close(cursor);
    read_table(&got);
    assert_same(&got, &wanted, &query);
}

static void check_table(sdbs_table_kind kind, size_t domains)
{
    static const char *const paging[] = {"page-items=0", "page-items=7", "page-items=2"};
    const char *seed = getenv("SDBS_SEED");
    size_t queries = getenv("SDBS_LONG") ? 1500 : 300;

    seed_random((seed ? strtoull(seed, NULL, 10) : 1) * 1000 + domains * 3 + kind);
    create_table_with(
        (sdbs_table_options){.kind = kind,
                             .domains = domains,
                             .key = kind == SDBS_TABLE_HASHED_BY ? KEY_ATTRIBUTE : NULL});
    store_items(kind);
    set_mock("fault=500=0.002");
    set_mock("fault=503=0.002");
    set_mock("fault=truncate=0.002");
    set_mock("fault=drop-reply=0.002");

    rows_compared = resumptions = 0;
    for (size_t i = 0; i < queries; i++) {
        set_mock(paging[i % COUNT(paging)]);
        check_one_query();
    }
    assert_true(rows_compared > 5 * queries && resumptions > queries / 4);
}

TEST(one_domain)
{
    check_table(SDBS_TABLE_TAGGED, 1);
}

TEST(three_domains_and_a_retired_one)
{
    check_table(SDBS_TABLE_TAGGED, 3);
}

TEST(eleven_domains_and_a_retired_one)
{
    check_table(SDBS_TABLE_TAGGED, 11);
}

TEST(twenty_nine_domains_and_a_retired_one)
{
    check_table(SDBS_TABLE_TAGGED, 29);
}

TEST(hashed_over_two)
{
    check_table(SDBS_TABLE_HASHED, 2);
}

TEST(hashed_over_sixteen)
{
    check_table(SDBS_TABLE_HASHED, 16);
}

TEST(hashed_by_a_key_over_eight)
{
    check_table(SDBS_TABLE_HASHED_BY, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(one_domain),
        CASE(three_domains_and_a_retired_one),
        CASE(eleven_domains_and_a_retired_one),
        CASE(twenty_nine_domains_and_a_retired_one),
        CASE(hashed_over_two),
        CASE(hashed_over_sixteen),
        CASE(hashed_by_a_key_over_eight),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
