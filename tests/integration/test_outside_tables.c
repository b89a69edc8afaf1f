/* Plain calls that keep outside tables (W1, W5). It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define OUTSIDE SDBS_CALL_OPTIONS(.outside_tables = true)
#define SETTINGS SDBS_TABLE_OPTIONS(.lease_ms = LEASE_MS, .margin_ms = MARGIN_MS)
#define CATALOG "sdbshard"

enum {
    DIRECTORY_LEASE_MS = 10000
};

static sdbs_status put(const char *domain)
{
    return sdbs_domain_put(client, domain, "ada", PAIR("a", "1"), OUTSIDE, &err);
}

static sdbs_status get(const char *domain)
{
    sdbs_item *item = NULL;
    sdbs_status status = sdbs_domain_get(&item, client, domain, "ada", OUTSIDE, &err);

    assert_int_equal(item != NULL, status == SDBS_OK);
    sdbs_item_free(item);
    return status;
}

static sdbs_status select_from(const char *expression)
{
    sdbs_page *page = NULL;
    sdbs_status status = sdbs_domain_select(&page, client, expression, NULL, OUTSIDE, &err);

    sdbs_page_free(page);
    return status;
}

static void make_domain(const char *domain)
{
    OK(sdbs_domain_create(client, domain, NULL, &err));
}

/* These act as another process would, so the fixture's client hears nothing of it. */
static void create_elsewhere(const char *name, sdbs_table_kind kind)
{
    sdbs_client *other = open_client((sdbs_client_options){0});
    sdbs_table *created = NULL;

    OK(sdbs_table_open(&created, other, name,
                       SDBS_TABLE_OPTIONS(.create = true, .kind = kind, .lease_ms = LEASE_MS,
                                          .margin_ms = MARGIN_MS),
                       &err));
    sdbs_table_close(created);
    sdbs_client_close(other);
}

static void adopt_elsewhere(const char *name, const char *domain)
{
    sdbs_client *other = open_client((sdbs_client_options){0});

    assert_int_equal(sdbs_table_adopt_hashed(other, name, &domain, 1, SETTINGS, NULL, NULL),
                     SDBS_OK);
    sdbs_client_close(other);
}

static void adopt_soon(void *unused)
{
    (void)unused;
    sleep_ms(500);
    adopt_elsewhere(DOMAIN, DOMAIN);
}

static size_t count_looks(void)
{
    const sdbs_mock_log *log = read_log();
    size_t count = 0;

    for (size_t i = 0; i < log->count; i++)
        count += strstr(log->requests[i]->expression, "like 'table:%'") != NULL;
    return count;
}

static void assert_every_kind_fails(const char *domain, sdbs_status wanted, const char *phrase)
{
    const sdbs_batch_item with_pairs = {"ada", SDBS_NUL_TERMINATED, PAIR("a", "1")};
    const sdbs_batch_item whole = {"ada", SDBS_NUL_TERMINATED};
    sdbs_domain_info info;
    char expression[64];

    snprintf(expression, sizeof(expression), "select * from `%s`", domain);
    FAILS(put(domain), wanted, phrase);
    FAILS(get(domain), wanted, phrase);
    FAILS(select_from(expression), wanted, phrase);
    FAILS(sdbs_domain_create(client, domain, OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_drop(client, domain, OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_metadata(&info, client, domain, OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_delete_attrs(client, domain, "ada", PAIR("a", "1"), OUTSIDE, &err), wanted,
          phrase);
    FAILS(sdbs_domain_delete_item(client, domain, "ada", OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_batch_put(client, domain, &with_pairs, 1, OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_batch_delete_attrs(client, domain, &with_pairs, 1, OUTSIDE, &err), wanted,
          phrase);
    FAILS(sdbs_domain_batch_delete_items(client, domain, &whole, 1, OUTSIDE, &err), wanted, phrase);
    FAILS(sdbs_domain_batch_delete(client, domain, &whole, 1, OUTSIDE, &err), wanted, phrase);
    assert_false(sdbs_error_may_have_applied(err));
}

TEST(with_no_catalog_there_are_no_tables)
{
    OK(sdbs_domain_create(client, "people", OUTSIDE, &err));
    OK(put("people"));
    OK(get("people"));
    OK(select_from("select * from people"));
    OK(sdbs_domain_drop(client, "people", OUTSIDE, &err));
    FAILS(get("people"), SDBS_ERR_NO_SUCH_DOMAIN, "people");
    assert_string_equal(sdbs_error_code(err), "NoSuchDomain");
    FAILS(sdbs_domain_create(client, CATALOG, OUTSIDE, &err), SDBS_ERR_IN_TABLE, "the catalog");
    assert_false(domain_exists(CATALOG));

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++) {
        const char *action = log->requests[i]->action;

        if (strstr(action, "Put") || strstr(action, "Create") || strstr(action, "Delete"))
            assert_string_not_equal(log->requests[i]->expires, "");
    }
}

TEST(no_kind_of_call_reaches_a_table_or_the_catalog)
{
    make_domain(TABLE);
    create_table(1);
    assert_every_kind_fails(TABLE, SDBS_ERR_IS_TABLE, TABLE " is a table");
    assert_every_kind_fails(TABLE "_A", SDBS_ERR_IN_TABLE, "table " TABLE " uses it");
    assert_every_kind_fails(CATALOG, SDBS_ERR_IN_TABLE, "the catalog");
    assert_int_equal(count_requests(NULL, NULL), count_looks());
}

TEST(only_names_that_a_table_could_take_are_out_of_reach)
{
    static const char *const claimed[] = {"tagged_B",   "tagged_ZZ",        "tagged_A.7",
                                          "hashed_A",   "tagged_A.7-2.log", "hashed_A.3-1",
                                          "hashed_A.3", "hashed_room-12"};
    static const char *const ordinary[] = {"tagged_old", "tagged_b",  "tagged_ARCHIVE", "tagged2_A",
                                           "tagged_A_B", "tagged_",   "tagged_A.bak",   "Tagged",
                                           "hashed_B",   "hashed_EU", "hashed_room",    "_A_"};

    create_elsewhere("tagged", SDBS_TABLE_TAGGED);
    create_elsewhere("hashed", SDBS_TABLE_HASHED);
    for (size_t i = 0; i < COUNT(claimed); i++)
        FAILS(sdbs_domain_create(client, claimed[i], OUTSIDE, &err), SDBS_ERR_IN_TABLE, claimed[i]);
    for (size_t i = 0; i < COUNT(ordinary); i++)
        OK(sdbs_domain_create(client, ordinary[i], OUTSIDE, &err));
}

TEST(a_table_may_have_a_name_too_short_for_a_domain)
{
    FAILS(get("t"), SDBS_ERR_INVALID, "not a domain name");
    create_elsewhere("t", SDBS_TABLE_HASHED);
    assert_every_kind_fails("t", SDBS_ERR_IS_TABLE, "t is a table");
    sdbs_mock_clear_log(mock);
    FAILS(get("t"), SDBS_ERR_IS_TABLE, "t is a table");
    assert_int_equal(count_looks(), 0);
}

TEST(an_adopted_domain_is_hidden_or_out_of_reach)
{
    make_domain("people");
    adopt_elsewhere("staff", "people");
    adopt_elsewhere(DOMAIN, DOMAIN);
    FAILS(put("people"), SDBS_ERR_IN_TABLE, "table staff uses it");
    FAILS(put(DOMAIN), SDBS_ERR_IS_TABLE, DOMAIN);

    /* A migration leaves the old domain for its owner to delete. */
    OK(sdbs_table_open(&table, client, "staff", NULL, &err));
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    OK(sdbs_domain_drop(client, "people", OUTSIDE, &err));
}

static void set_field(const char *item, const char *name, const char *value)
{
    OK(sdbs_domain_put(client, CATALOG, item, PAIR(name, value),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
}

TEST(a_layout_that_cannot_be_read_keeps_what_could_be_its_own)
{
    make_domain("people");
    adopt_elsewhere("staff", "people");
    set_field("table:staff", "kind", "?");
    set_field("table:later", "format", "3");
    set_field("table:later", "kind", "hashed");
    set_field("table:later", "shards", "{first: clients, second: suppliers}");
    set_field("table:not a name", "format", "1");

    FAILS(put("staff"), SDBS_ERR_IS_TABLE, "staff");
    FAILS(put("staff_Q"), SDBS_ERR_IN_TABLE, "table staff");
    FAILS(put("people"), SDBS_ERR_IN_TABLE, "table staff");
    FAILS(put("later"), SDBS_ERR_IS_TABLE, "later");
    FAILS(put("later_Q"), SDBS_ERR_IN_TABLE, "table later");
    FAILS(put("suppliers"), SDBS_ERR_IN_TABLE, "table later may use it");
    OK(put(DOMAIN));
    OK(sdbs_domain_create(client, "client", OUTSIDE, &err));
    OK(sdbs_domain_create(client, "stable", OUTSIDE, &err));
}

TEST(a_select_that_cannot_be_parsed_is_never_sent)
{
    static const char *const expressions[] = {"select", "select * from " DOMAIN " where",
                                              "select * from " DOMAIN ", " CATALOG,
                                              "select * from " DOMAIN " where a = ?"};

    for (size_t i = 0; i < COUNT(expressions); i++) {
        FAILS(select_from(expressions[i]), SDBS_ERR_INVALID, "not valid");
        assert_string_equal(sdbs_error_code(err), "InvalidQueryExpression");
        assert_int_equal(sdbs_error_http_status(err), 400);
    }
    FAILS(select_from("select * from `" CATALOG " `"), SDBS_ERR_INVALID, "not a domain name");
    assert_int_equal(sdbs_error_http_status(err), 400);
    assert_int_equal(count_requests(NULL, NULL), 0);
    OK(select_from("SELECT `from " CATALOG "` FROM " DOMAIN " where a = 'from " CATALOG "'"));
}

TEST(a_listing_has_only_plain_domains)
{
    char listed[64] = "";
    sdbs_names *names = NULL;

    OK(put(DOMAIN));
    make_domain("people");
    make_domain("tagged");
    make_domain("zoo");
    adopt_elsewhere("staff", "people");
    create_elsewhere("tagged", SDBS_TABLE_TAGGED);
    do {
        sdbs_names *earlier = names;

        OK(sdbs_domain_list(&names, client, 2, earlier ? sdbs_names_next_token(earlier) : NULL,
                            OUTSIDE, &err));
        sdbs_names_free(earlier);
        for (size_t i = 0; i < sdbs_names_count(names); i++)
            snprintf(listed + strlen(listed), sizeof(listed) - strlen(listed), "%s ",
                     sdbs_names_at(names, i));
    } while (sdbs_names_next_token(names));
    sdbs_names_free(names);
    assert_true(strcmp(listed, DOMAIN " zoo ") == 0 || strcmp(listed, "zoo " DOMAIN " ") == 0);
}

TEST(other_calls_refuse_the_option)
{
    sdbs_cursor *cursor = NULL;
    sdbs_item *item = NULL;
    uint64_t count = 0;

    create_table(1);
    FAILS(sdbs_table_put(table, "1A", PAIR("a", "1"), OUTSIDE, &err), SDBS_ERR_INVALID,
          "outside_tables");
    FAILS(sdbs_table_get(&item, table, "1A", OUTSIDE, &err), SDBS_ERR_INVALID, "outside_tables");
    FAILS(sdbs_table_scan(&cursor, table, OUTSIDE, &err), SDBS_ERR_INVALID, "outside_tables");
    FAILS(sdbs_table_drop(client, TABLE, OUTSIDE, &err), SDBS_ERR_INVALID, "outside_tables");
    FAILS(sdbs_domain_query(&cursor, client, "select * from " CATALOG, OUTSIDE, &err),
          SDBS_ERR_INVALID, "outside_tables");
    FAILS(sdbs_domain_count(&count, client, "select count(*) from " CATALOG, OUTSIDE, &err),
          SDBS_ERR_INVALID, "outside_tables");
    assert_int_equal(count_requests(NULL, NULL), 0);
}

typedef struct outcomes {
    size_t count;
    sdbs_status wanted;
    bool unsettled;
    uint64_t requests;
} outcomes;

static void note(sdbs_result *result, void *data)
{
    outcomes *seen = data;

    seen->count += result->status == seen->wanted;
    seen->unsettled = result->unsettled;
    seen->requests += result->cost.requests;
}

/* Submits the puts `gap_ms` apart, each from text that is gone by the time that it is sent. */
static outcomes put_on_loop(const char *domain, size_t count, uint32_t gap_ms, sdbs_status wanted)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");
    outcomes seen = {.wanted = wanted};
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < count; i++) {
        char name[32];

        snprintf(name, sizeof(name), "item%zu", i);
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(.kind = SDBS_OP_DOMAIN_PUT, .domain = domain, .item = name,
                                    .attrs = &attr, .attr_count = 1, .options = OUTSIDE),
                            note, &seen, &err));
        memset(name, '?', sizeof(name));
        if (gap_ms > 0) {
            OK(sdbs_loop_run(loop, &err));
            sleep_ms(gap_ms);
        }
    }
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(seen.count, count);
    return seen;
}

TEST(calls_share_one_look_for_five_seconds)
{
    create_table(1);
    assert_int_equal(put_on_loop(DOMAIN, 100, 0, SDBS_OK).requests, 100);
    assert_stored(DOMAIN, "item99", "a=1");
    assert_int_equal(count_looks(), 1);
    put_on_loop(DOMAIN, 110, 200, SDBS_OK);
    assert_int_equal(count_looks(), 1 + 4);
}

TEST(a_catalog_of_many_pages_is_read_whole)
{
    create_elsewhere("first", SDBS_TABLE_HASHED);
    create_elsewhere("second", SDBS_TABLE_HASHED);
    create_elsewhere("third", SDBS_TABLE_HASHED);
    set_mock("page-items=1");
    FAILS(put("third_A"), SDBS_ERR_IN_TABLE, "third");
    FAILS(put("first"), SDBS_ERR_IS_TABLE, "first");
}

TEST(a_missing_domain_brings_a_fresh_look_but_not_too_often)
{
    OK(put(DOMAIN));
    create_elsewhere("fresh", SDBS_TABLE_HASHED);
    FAILS(get("fresh"), SDBS_ERR_IS_TABLE, "fresh");
    create_elsewhere("fresher", SDBS_TABLE_HASHED);
    FAILS(put("fresher"), SDBS_ERR_IS_TABLE, "fresher");

    sdbs_mock_clear_log(mock);
    put_on_loop("absent", 100, 0, SDBS_ERR_NO_SUCH_DOMAIN);
    assert_int_equal(count_looks(), 1);

    sdbs_mock_clear_log(mock);
    put_on_loop("absent", 10, 1, SDBS_ERR_NO_SUCH_DOMAIN);

    const sdbs_mock_log *log = read_log();
    uint64_t took_ms = log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms;
    assert_in_range(count_looks(), 1, took_ms / 99 + 1);
}

TEST(a_domain_is_made_or_deleted_only_after_a_fresh_look)
{
    OK(put(DOMAIN));
    create_elsewhere("fresh", SDBS_TABLE_TAGGED);
    FAILS(sdbs_domain_drop(client, "fresh_A", OUTSIDE, &err), SDBS_ERR_IN_TABLE, "fresh");
    create_elsewhere("fresher", SDBS_TABLE_TAGGED);
    FAILS(sdbs_domain_create(client, "fresher", OUTSIDE, &err), SDBS_ERR_IS_TABLE, "fresher");
}

TEST(what_the_client_does_or_learns_is_seen_at_once)
{
    sdbs_client *other = open_client((sdbs_client_options){0});
    sdbs_item *item = NULL;

    make_domain(TABLE);
    OK(put(TABLE));
    create_table(1);
    FAILS(put(TABLE), SDBS_ERR_IS_TABLE, TABLE);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    OK(get(TABLE));
    sdbs_table_close(table);

    create_elsewhere(TABLE, SDBS_TABLE_TAGGED);
    table = open_table();
    FAILS(get(TABLE), SDBS_ERR_IS_TABLE, TABLE);
    OK(sdbs_table_drop(other, TABLE, NULL, &err));
    FAILS(get(TABLE), SDBS_ERR_IS_TABLE, TABLE);
    FAILS(sdbs_table_get(&item, table, "1A", NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "dropped");
    OK(get(TABLE));
    sdbs_client_close(other);
}

TEST(an_outage_of_the_catalog_stops_calls_only_as_the_lease_ends)
{
    create_table(1);
    OK(put(DOMAIN));
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = CATALOG, .times = 100000);
    sleep_ms(6000);
    OK(put(DOMAIN));
    sleep_ms(2000);
    FAILS(put(DOMAIN), SDBS_ERR_SERVICE, "catalog " CATALOG " did not say");
    assert_int_equal(count_requests("PutAttributes", DOMAIN), 2);
    sdbs_mock_clear_script(mock);
    OK(put(DOMAIN));
}

TEST(a_reply_that_outlives_the_lease_counts_only_if_the_domain_is_still_plain)
{
    replace_client((sdbs_client_options){.no_hedging = true});
    OK(put(DOMAIN));
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "GetAttributes", .domain = DOMAIN,
           .delay_ms = DIRECTORY_LEASE_MS, .times = 2);
    OK(get(DOMAIN));

    test_thread *adopter = start_thread(adopt_soon, NULL);
    FAILS(get(DOMAIN), SDBS_ERR_IS_TABLE, DOMAIN);
    join_thread(adopter);
}

static void assert_late_write_expires(void)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .domain = DOMAIN,
           .delay_ms = DIRECTORY_LEASE_MS + 500);
    assert_true(put_on_loop(DOMAIN, 1, 0, SDBS_OK).unsettled);
    OK(sdbs_domain_delete_item(client, DOMAIN, "item0", OUTSIDE, &err));
    wait_for_late_requests();
    assert_stored(DOMAIN, "item0", "");
}

TEST(a_late_write_is_refused)
{
    assert_late_write_expires();
    assert_false(put_on_loop(DOMAIN, 1, 0, SDBS_OK).unsettled);
}

TEST(the_fence_follows_the_grace)
{
    set_mock("expires-tolerance-ms=900000");
    assert_late_write_expires();
    set_mock("expires-tolerance-ms=0");
    OK(put(DOMAIN));
    assert_late_write_expires();

    set_mock("expires-tolerance-ms=900000");
    sleep_ms(600000);
    OK(put(DOMAIN));
    assert_late_write_expires();
}

TEST(a_write_stays_uncertain_when_it_finds_a_table)
{
    OK(put(DOMAIN));
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .domain = DOMAIN);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .domain = DOMAIN, .times = 1000);

    test_thread *adopter = start_thread(adopt_soon, NULL);
    FAILS(put(DOMAIN), SDBS_ERR_IS_TABLE, "may have been applied");
    assert_true(sdbs_error_may_have_applied(err));
    join_thread(adopter);
}

TEST(a_write_goes_on_under_a_new_lease)
{
    OK(put(DOMAIN));
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .delay_ms = 6000, .times = 3);
    assert_false(put_on_loop(DOMAIN, 1, 0, SDBS_OK).unsettled);
    assert_stored(DOMAIN, "item0", "a=1");
}

static void assert_wait(const char *item, const char *wanted)
{
    sdbs_item *layout = NULL;

    OK(sdbs_domain_get(&layout, client, CATALOG, item, NULL, &err));
    assert_string_equal(sdbs_item_value(layout, "wait_ms"), wanted);
    sdbs_item_free(layout);
}

TEST(a_table_that_takes_over_domains_waits_for_plain_writers)
{
    make_domain("lost_A");
    OK(sdbs_domain_put(client, "lost_A", "1A", PAIR("a", "1"), NULL, &err));
    OK(sdbs_table_recover(client, "lost", SETTINGS, NULL, &err));
    assert_wait("table:lost", "10000");

    /* The writers leave a grace like this to their own margin of 3 s. */
    set_mock("expires-tolerance-ms=2000");
    adopt_elsewhere(DOMAIN, DOMAIN);
    assert_wait("table:" DOMAIN, "12900");
    make_domain("tagged_A");
    OK(sdbs_table_adopt(client, "tagged", "A", 1, SETTINGS, &err));
    assert_wait("table:tagged", "12900");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(with_no_catalog_there_are_no_tables),
        CASE(no_kind_of_call_reaches_a_table_or_the_catalog),
        CASE(only_names_that_a_table_could_take_are_out_of_reach),
        CASE(a_table_may_have_a_name_too_short_for_a_domain),
        CASE(an_adopted_domain_is_hidden_or_out_of_reach),
        CASE(a_layout_that_cannot_be_read_keeps_what_could_be_its_own),
        CASE(a_select_that_cannot_be_parsed_is_never_sent),
        CASE(a_listing_has_only_plain_domains),
        CASE(other_calls_refuse_the_option),
        CASE(calls_share_one_look_for_five_seconds),
        CASE(a_catalog_of_many_pages_is_read_whole),
        CASE(a_missing_domain_brings_a_fresh_look_but_not_too_often),
        CASE(a_domain_is_made_or_deleted_only_after_a_fresh_look),
        CASE(what_the_client_does_or_learns_is_seen_at_once),
        CASE(an_outage_of_the_catalog_stops_calls_only_as_the_lease_ends),
        CASE(a_reply_that_outlives_the_lease_counts_only_if_the_domain_is_still_plain),
        CASE(a_late_write_is_refused),
        CASE(the_fence_follows_the_grace),
        CASE(a_write_stays_uncertain_when_it_finds_a_table),
        CASE(a_write_goes_on_under_a_new_lease),
        CASE(a_table_that_takes_over_domains_waits_for_plain_writers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
