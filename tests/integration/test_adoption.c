/* Adopting domains as a hashed table, and forgetting a table. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define NAMES(...) (const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__}))
#define SETTINGS SDBS_TABLE_OPTIONS(.lease_ms = LEASE_MS, .margin_ms = MARGIN_MS)

static sdbs_status adopt(const char *const *domains, size_t count)
{
    return sdbs_table_adopt_hashed(client, TABLE, domains, count, SETTINGS, NULL, &err);
}

static void store(const char *domain, const char *name)
{
    OK(sdbs_domain_create(client, domain, NULL, &err));
    if (name)
        OK(sdbs_domain_put(client, domain, name, PAIR("a", name), NULL, &err));
}

static size_t count_writes(void)
{
    return count_requests("PutAttributes", NULL) + count_requests("DeleteAttributes", NULL) +
           count_requests("CreateDomain", NULL) + count_requests("DeleteDomain", NULL);
}

/* The MD5s of these names end in 00, 10 and 11. */
static void store_four(void)
{
    store("part0", "2");
    store("part1", NULL);
    store("part2", "42");
    store("part3", "1");
    sdbs_mock_clear_log(mock);
}

TEST(domains_become_a_table_as_they_are)
{
    sdbs_item *layout = NULL;

    store_four();
    OK(adopt(NAMES("part0", "part1", "part2", "part3")));
    assert_int_equal(count_requests("PutAttributes", NULL),
                     count_requests("PutAttributes", "sdbshard"));
    table = open_table();
    assert_int_equal(sdbs_table_format(table), 2);
    assert_in_table("2", "a=2");
    assert_in_table("42", "a=42");
    OK(sdbs_table_put(table, "1", PAIR("a", "new"), NULL, &err));
    assert_stored("part3", "1", "a=new");

    OK(sdbs_domain_get(&layout, client, "sdbshard", "table:" TABLE, NULL, &err));
    assert_string_equal(sdbs_item_value(layout, "lease_ms"), "2000");
    assert_string_equal(sdbs_item_value(layout, "wait_ms"), "10000"); /* W5 */
    sdbs_item_free(layout);
}

TEST(bad_input_is_refused_before_anything_changes)
{
    static const char *const nowhere[] = {"nowhere"};

    store_four();
    FAILS(adopt(NAMES("part0", "absent")), SDBS_ERR_NO_SUCH_DOMAIN, "absent");
    FAILS(adopt(NAMES("part0", "part1", "part2")), SDBS_ERR_INVALID, "power of two");
    FAILS(adopt(nowhere, 0), SDBS_ERR_INVALID, "power of two");
    FAILS(adopt(NULL, 1), SDBS_ERR_INVALID, "NULL");
    FAILS(adopt(NAMES("part0", "part0")), SDBS_ERR_INVALID, "named twice");
    FAILS(adopt(NAMES("a b")), SDBS_ERR_INVALID, "not a domain name");
    FAILS(adopt(NAMES("sdbshard")), SDBS_ERR_INVALID, "is the catalog");
    FAILS(adopt(NAMES(TABLE "_A.3")), SDBS_ERR_INVALID, "could come to make");
    FAILS(adopt(NAMES(TABLE "_room-1")), SDBS_ERR_INVALID, "could come to make");
    FAILS(adopt(NAMES("part0", "part1", "part3", "part2")), SDBS_ERR_BAD_ID,
          "2 of 3 items would be out of reach");
    assert_contains(sdbs_error_message(err), "\"42\" in part2 belongs in part3");
    FAILS(sdbs_table_adopt_hashed(client, TABLE, NAMES("part0"),
                                  SDBS_TABLE_OPTIONS(.locations = nowhere, .location_count = 1),
                                  NULL, &err),
          SDBS_ERR_CONFIG, "nowhere");
    OK(sdbs_table_adopt_hashed(client, TABLE, NAMES("part0"), NULL,
                               SDBS_ADOPT_OPTIONS(.dry_run = true), &err));
    assert_int_equal(count_writes(), 0);
}

TEST(two_tables_never_share_a_domain)
{
    create_table(1);
    store(TABLE "_B", NULL);
    OK(sdbs_table_adopt_hashed(client, "first", NAMES(DOMAIN), NULL, NULL, &err));
    FAILS(adopt(NAMES(DOMAIN)), SDBS_ERR_EXISTS, "already exists");
    FAILS(sdbs_table_adopt_hashed(client, "second", NAMES(DOMAIN), NULL, NULL, &err),
          SDBS_ERR_EXISTS, "table first uses domain " DOMAIN);
    FAILS(sdbs_table_adopt_hashed(client, "second", NAMES(TABLE "_B"), NULL, NULL, &err),
          SDBS_ERR_EXISTS, "could come to use");

    OK(sdbs_domain_put(client, "sdbshard", "table:first", PAIR("state", "?"), NULL, &err));
    FAILS(sdbs_table_adopt_hashed(client, "second", NAMES(DOMAIN), NULL, NULL, &err),
          SDBS_ERR_EXISTS, "table first uses");
}

TEST(the_domains_of_a_hashed_table_of_format_1_are_its_own)
{
    sdbs_table *hashed = NULL;

    OK(sdbs_table_open(&hashed, client, "first",
                       SDBS_TABLE_OPTIONS(.create = true, .kind = SDBS_TABLE_HASHED), &err));
    sdbs_table_close(hashed);
    FAILS(adopt(NAMES("first_A")), SDBS_ERR_EXISTS, "table first uses domain first_A");
    store("first_B", NULL);
    OK(sdbs_table_adopt_hashed(client, TABLE, NAMES("first_B"), NULL,
                               SDBS_ADOPT_OPTIONS(.dry_run = true), &err));

    OK(sdbs_domain_put(client, "sdbshard", "table:first", PAIR("active", "?"), NULL, &err));
    FAILS(adopt(NAMES("first_A")), SDBS_ERR_EXISTS, "table first uses domain first_A");
}

TEST(a_new_table_keeps_clear_of_adopted_domains)
{
    const sdbs_table_shape shape = {sizeof(shape), "tagged", .active = "A", .next_tag = "B"};
    sdbs_table *made = NULL;

    store("now_A", NULL);
    store("later_B", NULL);
    OK(adopt(NAMES("now_A", "later_B")));
    FAILS(sdbs_table_open(&made, client, "now", SDBS_TABLE_OPTIONS(.create = true), &err),
          SDBS_ERR_EXISTS, "table " TABLE " uses domain now_A");
    FAILS(sdbs_table_open(&made, client, "later", SDBS_TABLE_OPTIONS(.create = true), &err),
          SDBS_ERR_EXISTS, "could come to make a domain named later_B");
    FAILS(sdbs_table_create_shaped(client, "later", &shape, NULL, &err), SDBS_ERR_EXISTS,
          "which table " TABLE " has adopted");
    OK(sdbs_table_open(&made, client, "later",
                       SDBS_TABLE_OPTIONS(.create = true, .kind = SDBS_TABLE_HASHED), &err));
    sdbs_table_close(made);
}

static bool stop_at_second_page(const sdbs_census_progress *progress, void *data)
{
    *(sdbs_census_progress *)data = *progress;
    return progress->items_done <= 2500;
}

TEST(every_page_is_read_with_progress)
{
    sdbs_census_progress last = {0};
    sdbs_bulk *bulk = NULL;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (unsigned i = 0; i < 2600; i++) {
        char id[16];

        snprintf(id, sizeof(id), "%u", i);
        OK(sdbs_bulk_put(bulk, id, PAIR("a", "1"), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    OK(sdbs_table_forget(client, TABLE, NULL, &err));

    FAILS(sdbs_table_adopt_hashed(
              client, TABLE, NAMES(TABLE "_A"), NULL,
              SDBS_ADOPT_OPTIONS(.on_progress = stop_at_second_page, .data = &last), &err),
          SDBS_ERR_CANCELLED, "reading names");
    assert_int_equal(last.items_done, 2600);
    assert_int_equal(last.items_total, 2600);
    assert_stored("sdbshard", "table:" TABLE, "");
}

TEST(a_hashed_tables_domains_are_not_adopted_as_tagged)
{
    store(TABLE "_A", "ada@example.com");
    FAILS(sdbs_table_adopt(client, TABLE, "A", 1, NULL, &err), SDBS_ERR_BAD_ID, "--hash --from");
    FAILS(sdbs_table_adopt(client, TABLE, "A", 0, SDBS_TABLE_OPTIONS(.own_ids = true), &err),
          SDBS_ERR_BAD_ID, "\"ada@example.com\" in " TABLE "_A is no ID");
    OK(adopt(NAMES(TABLE "_A")));
}

TEST(tagged_items_beyond_a_missing_domain_are_not_left_out)
{
    store(TABLE "_A", "1A");
    store(TABLE "_C", "2C");
    store(TABLE "_X", "foreign");
    FAILS(sdbs_table_adopt(client, TABLE, "A", 3, NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN,
          "no domain " TABLE "_B, so items such as 2C");
    OK(sdbs_domain_create(client, TABLE "_B", NULL, &err));
    OK(sdbs_table_adopt(client, TABLE, "A", 3, NULL, &err));
    table = open_table();
    assert_int_equal(table_item_count(), 2);
}

TEST(a_hashed_tables_drop_leaves_an_empty_domain_that_another_adopted)
{
    OK(sdbs_domain_create(client, TABLE "_C", NULL, &err));
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_adopt_hashed(client, "other", (const char *const[]){TABLE "_C"}, 1, NULL, NULL,
                               &err));
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_false(domain_exists(TABLE "_A"));
    assert_true(domain_exists(TABLE "_C"));
}

TEST(forgetting_keeps_every_domain_and_ends_the_handles)
{
    store_four();
    OK(adopt(NAMES("part0", "part1", "part2", "part3")));
    table = open_table();
    OK(sdbs_table_forget(client, TABLE, NULL, &err));
    FAILS(sdbs_table_put(table, "2", PAIR("a", "late"), NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "");
    assert_stored("part0", "2", "a=2");
    assert_int_equal(count_requests("DeleteDomain", NULL), 0);
    assert_int_equal(domain_item_count("sdbshard"), 0);
}

TEST(a_drop_that_finishes_a_forgetting_deletes_no_item)
{
    store(DOMAIN, "kept");
    OK(adopt(NAMES(DOMAIN)));
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "DeleteAttributes", .times = SIZE_MAX);
    assert_true(sdbs_table_forget(client, TABLE, NULL, &err) < 0);
    assert_contains(sdbs_error_message(err), "drop it again, keeping its domains");
    sdbs_mock_clear_script(mock);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_stored(DOMAIN, "kept", "a=kept");
}

static void reshard(void *data)
{
    *(sdbs_status *)data = sdbs_table_reshard(table, 2, NULL, NULL);
}

TEST(a_table_is_neither_forgotten_nor_recovered_during_a_migration)
{
    sdbs_status resharded = SDBS_ERR_INVALID;

    store(DOMAIN, "kept");
    OK(adopt(NAMES(DOMAIN)));
    table = open_table();

    test_thread *migrator = start_thread(reshard, &resharded);
    sleep_ms(5000);
    FAILS(sdbs_table_forget(client, TABLE, NULL, &err), SDBS_ERR_BUSY, "--abort");
    FAILS(sdbs_table_recover(client, TABLE, NULL, NULL, &err), SDBS_ERR_BUSY, "--abort");
    join_thread(migrator);
    assert_int_equal(resharded, SDBS_OK);
    assert_in_table("kept", "a=kept");
    assert_stored(DOMAIN, "kept", "a=kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(domains_become_a_table_as_they_are),
        CASE(bad_input_is_refused_before_anything_changes),
        CASE(two_tables_never_share_a_domain),
        CASE(the_domains_of_a_hashed_table_of_format_1_are_its_own),
        CASE(a_new_table_keeps_clear_of_adopted_domains),
        CASE(every_page_is_read_with_progress),
        CASE(a_hashed_tables_domains_are_not_adopted_as_tagged),
        CASE(tagged_items_beyond_a_missing_domain_are_not_left_out),
        CASE(a_hashed_tables_drop_leaves_an_empty_domain_that_another_adopted),
        CASE(forgetting_keeps_every_domain_and_ends_the_handles),
        CASE(a_drop_that_finishes_a_forgetting_deletes_no_item),
        CASE(a_table_is_neither_forgotten_nor_recovered_during_a_migration),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
