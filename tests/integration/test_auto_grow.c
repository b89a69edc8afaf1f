/* Growth under throttling, by writers and by a watch. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define CATALOG "sdbshard"

enum {
    WRITERS = 8
};

typedef void write_fn(unsigned number);

static test_thread *writers[WRITERS];
static bool is_writing;
static bool is_watching;
static unsigned writes;
static unsigned findings[SDBS_FINDING_MARGIN + 1];
static sdbs_status watch_status;
static sdbs_table_info *info;

static void insert_one(unsigned number)
{
    (void)number;
    assert_int_equal(sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, NULL), SDBS_OK);
}

static void put_new(unsigned number)
{
    char name[16];

    snprintf(name, sizeof(name), "k%u", number);
    assert_int_equal(sdbs_table_put(table, name, PAIR("a", "1"), NULL, NULL), SDBS_OK);
}

static void put_one_of_three(unsigned number)
{
    put_new(number % 3);
}

static void update_old(unsigned number)
{
    char id[16];

    snprintf(id, sizeof(id), "%uA", number);
    assert_int_equal(sdbs_table_put(table, id, PAIR("a", "1"), NULL, NULL), SDBS_OK);
}

static void keep_writing(void *data)
{
    write_fn *const *write = data;

    while (is_writing) {
        (*write)(++writes);
        sleep_ms(20);
    }
}

static void start_writers(write_fn *write)
{
    static write_fn *chosen;

    chosen = write;
    is_writing = true;
    writes = 0;
    set_mock("write-rate=10");
    for (size_t i = 0; i < WRITERS; i++)
        writers[i] = start_thread(keep_writing, (void *)&chosen);
}

static void stop_writers(void)
{
    is_writing = false;
    for (size_t i = 0; i < WRITERS; i++)
        join_thread(writers[i]);
}

static void write_for(write_fn *write, unsigned seconds)
{
    start_writers(write);
    sleep_ms(1000 * seconds);
    stop_writers();
}

static void set_auto_grow(uint64_t most)
{
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.auto_grow = most), NULL, &err));
}

static const sdbs_table_info *status(void)
{
    sdbs_table_info_free(info);
    OK(sdbs_table_status(&info, table, NULL, &err));
    return info;
}

static void assert_reported(sdbs_throttling_cause cause, size_t domain_count)
{
    const sdbs_throttling *report = status()->throttling;

    assert_non_null(report);
    assert_int_equal(report->cause, cause);
    assert_int_equal(report->domain_count, domain_count);
    assert_in_range(report->percent, 100 / domain_count / 2, 100);
    assert_int_equal(info->shard_count, domain_count);
}

static void note_finding(const sdbs_finding *finding, void *data)
{
    (void)data;
    findings[finding->kind]++;
}

static bool keep_going(void *data)
{
    (void)data;
    return is_watching;
}

static void watch(void *data)
{
    (void)data;
    watch_status = sdbs_table_watch(
        table, SDBS_MAINTAIN_OPTIONS(.on_finding = note_finding, .keep_going = keep_going), NULL);
}

static test_thread *start_watch(void)
{
    memset(findings, 0, sizeof(findings));
    is_watching = true;
    return start_thread(watch, NULL);
}

static void stop_watch(test_thread *watcher, sdbs_status wanted)
{
    is_watching = false;
    join_thread(watcher);
    assert_int_equal(watch_status, wanted);
}

TEST(the_setting_keeps_the_format_and_can_be_turned_off)
{
    create_table(1);
    set_auto_grow(7);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.capacity = 99), NULL, &err));
    assert_int_equal(status()->auto_grow, 7);
    assert_int_equal(info->format, 1);
    assert_null(info->throttling);
    FAILS(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.auto_grow = SDBS_MAX_TAGS + 1), NULL, &err),
          SDBS_ERR_INVALID, "at most");
    set_auto_grow(SDBS_AUTO_GROW_OFF);
    assert_int_equal(status()->auto_grow, 0);

    set_auto_grow(7);
    OK(sdbs_domain_put(client, CATALOG, "table:" TABLE, PAIR("x-auto-grow", "lots"), NULL, &err));
    sdbs_table_close(table);
    table = open_table();
    assert_int_equal(status()->auto_grow, 0);
}

TEST(without_it_throttling_leaves_nothing_in_the_catalog)
{
    create_table(1);
    write_for(insert_one, 15);
    assert_active("A");
    assert_int_equal(domain_item_count(CATALOG), 2);
}

TEST(blocking_writers_grow_a_table_to_its_limit_and_a_drop_removes_their_report)
{
    create_table(1);
    set_auto_grow(3);
    write_for(insert_one, 45);
    assert_active("A,B,C");
    assert_reported(SDBS_THROTTLING_LOAD, 3);
    assert_int_equal(table_item_count(), writes);

    sleep_ms(600 * 1000);
    assert_in_range(status()->throttling->seconds_ago, 600, 640);
    sleep_ms(3000 * 1000);
    assert_null(status()->throttling);

    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(domain_item_count(CATALOG), 0);
}

TEST(at_the_quota_it_uses_the_domains_that_fit)
{
    create_table(2);
    set_auto_grow(8);
    set_mock("max-domains=5"); /* with the catalog and the plain domain */
    write_for(insert_one, 20);
    assert_active("A,B,C");
}

TEST(a_catalog_that_takes_no_report_fails_no_write)
{
    create_table_with((sdbs_table_options){.random_ids = true});
    set_auto_grow(4);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .action = "PutAttributes", .domain = CATALOG,
           .times = 100000);
    sdbs_mock_clear_log(mock);
    write_for(insert_one, 15);
    assert_true(count_requests("PutAttributes", CATALOG) > 0);
    assert_in_range(writes, 120, 200);
}

static void insert_at_once(void *data)
{
    (void)data;
    while (is_writing)
        insert_one(0);
}

/* So few failures get past the reads of the catalog, yet some write is always being retried. */
TEST(a_little_noise_grows_no_busy_table)
{
    test_thread *threads[64];

    create_table(1);
    set_auto_grow(8);
    set_mock("latency-ms=200");
    set_mock("fault=503=0.02");
    is_writing = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(insert_at_once, NULL);
    sleep_ms(12 * 1000);
    is_writing = false;
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
    assert_active("A");
}

TEST(updates_of_old_items_do_not_grow_a_tagged_table)
{
    create_table_with((sdbs_table_options){.own_ids = true});
    set_auto_grow(8);
    write_for(update_old, 20);
    assert_reported(SDBS_THROTTLING_HOT_ITEMS, 1);
}

TEST(a_watch_reshards_for_load_but_not_for_hot_keys)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    set_auto_grow(2);

    test_thread *watcher = start_watch();
    write_for(put_one_of_three, 20);
    assert_reported(SDBS_THROTTLING_HOT_ITEMS, 1);
    write_for(put_new, 20); /* so it ends before the next regular pass is due */
    assert_int_equal(findings[SDBS_FINDING_RESHARD], 1);
    sleep_ms(120 * 1000);
    stop_watch(watcher, SDBS_OK);
    assert_int_equal(status()->shard_count, 2);
    assert_int_equal(table_item_count(), writes + 1);
    assert_int_equal(findings[SDBS_FINDING_RESHARD], 1);
    assert_int_equal(findings[SDBS_FINDING_FAILED], 0);
}

TEST(an_old_report_reshards_nothing_and_a_stop_aborts_a_reshard)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    set_auto_grow(2);
    write_for(put_new, 10);
    assert_reported(SDBS_THROTTLING_LOAD, 1);

    test_thread *watcher = start_watch();
    sleep_ms(4000);
    assert_non_null(status()->split);
    stop_watch(watcher, SDBS_OK);
    assert_null(status()->split);

    sleep_ms(30 * 1000);
    OK(sdbs_table_maintain(table, NULL, &err));
    assert_int_equal(status()->shard_count, 1);
}

TEST(a_watch_outlasts_an_outage_and_ends_with_its_table)
{
    create_table_with((sdbs_table_options){.capacity = 10});

    test_thread *watcher = start_watch();
    sleep_ms(1000);
    insert(table, "nearly full");
    set_mock("fault=500=1");
    sleep_ms(100 * 1000);
    assert_int_equal(findings[SDBS_FINDING_FAILED], 1);
    set_mock("fault=500=0");
    sleep_ms(15 * 1000);
    assert_active("B");

    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    sleep_ms(6000);
    stop_watch(watcher, SDBS_ERR_NO_SUCH_TABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_setting_keeps_the_format_and_can_be_turned_off),
        CASE(without_it_throttling_leaves_nothing_in_the_catalog),
        CASE(blocking_writers_grow_a_table_to_its_limit_and_a_drop_removes_their_report),
        CASE(at_the_quota_it_uses_the_domains_that_fit),
        CASE(a_catalog_that_takes_no_report_fails_no_write),
        CASE(a_little_noise_grows_no_busy_table),
        CASE(updates_of_old_items_do_not_grow_a_tagged_table),
        CASE(a_watch_reshards_for_load_but_not_for_hot_keys),
        CASE(an_old_report_reshards_nothing_and_a_stop_aborts_a_reshard),
        CASE(a_watch_outlasts_an_outage_and_ends_with_its_table),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    sdbs_table_info_free(info);
    return failures;
}
