/* A lease that rides out an outage of the catalog. It runs on virtual time only. */
#include "fixture.h"
#include "kernel/clock.h"

#define CATALOG "sdbshard"

enum {
    LONG_LEASE_MS = 600000
};

static void set_lease(uint64_t lease_ms)
{
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = lease_ms), NULL, &err));
}

static void prepare(void)
{
    set_mock("latency-ms=20");
    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .kind = SDBS_TABLE_HASHED), &err));
    assert_int_equal(sdbs_table_format(table), 1);

    sim_time start = sim_now();
    set_lease(LONG_LEASE_MS);
    assert_in_range(sim_now() - start, SIM_SECONDS(13), SIM_SECONDS(14));
    assert_int_equal(sdbs_table_format(table), 2);
}

static void assert_timing(const char *lease_ms, const char *wait_ms)
{
    sdbs_item *layout = NULL;

    OK(sdbs_domain_get(&layout, client, CATALOG, "table:" TABLE, NULL, &err));
    assert_string_equal(sdbs_item_value(layout, "lease_ms"), lease_ms);
    assert_string_equal(sdbs_item_value(layout, "wait_ms"), wait_ms);
    sdbs_item_free(layout);
}

/* The hash of "1" is odd, so it moves in a split. Returns how long the put took. */
static sim_time put_once(void)
{
    sim_time start = sim_now();

    assert_int_equal(sdbs_table_put(table, "1", PAIR("a", "1"), NULL, NULL), SDBS_OK);
    return sim_now() - start;
}

static void work_for(unsigned seconds)
{
    for (sim_time end = sim_now() + SIM_SECONDS(seconds); sim_now() < end; sleep_ms(500)) {
        assert_in_range(put_once(), 0, SIM_MS(100));
        assert_in_table("1", "a=1");
    }
}

TEST(no_call_waits_for_a_catalog_that_fails_or_hangs)
{
    prepare();
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = CATALOG, .times = SIZE_MAX);
    work_for(200);
    sdbs_mock_clear_script(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST, .domain = CATALOG, .delay_ms = 50000,
           .times = SIZE_MAX);
    work_for(200);

    sleep_ms(100000);
    FAILS(sdbs_table_put(table, "1", PAIR("a", "2"), NULL, &err), SDBS_ERR_TIMEOUT,
          "catalog " CATALOG);
    assert_non_null(strstr(sdbs_error_message(err), "sdbshard set " TABLE " --lease-ms"));
    assert_false(sdbs_error_may_have_applied(err));
}

TEST(inserts_and_puts_to_other_handles_items_need_no_catalog)
{
    create_table(2);
    set_lease(LONG_LEASE_MS);
    insert(table, "1");

    sdbs_table *other = open_table();
    const sdbs_id theirs = insert(other, "1");
    sdbs_table_close(other);

    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = CATALOG, .times = SIZE_MAX);
    for (int i = 0; i < 1000; i++, sleep_ms(100))
        insert(table, "1");
    OK(sdbs_table_put(table, theirs.text, PAIR("a", "2"), NULL, &err));
    sdbs_mock_clear_script(mock);
    FAILS(sdbs_table_put(table, "9999999A", PAIR("a", "2"), NULL, &err), SDBS_ERR_BAD_ID,
          "a later insert would collide");
}

TEST(a_rare_caller_keeps_its_lease_fresh_too)
{
    prepare();
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = CATALOG, .delay_ms = 150, .times = SIZE_MAX);
    for (int i = 0; i < 11; i++, sleep_ms(40000))
        assert_in_range(put_once(), 0, SIM_MS(250));
    sdbs_mock_clear_script(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = CATALOG, .times = SIZE_MAX);
    sleep_ms(200000);
    assert_in_range(put_once(), 0, SIM_MS(1100));
}

TEST(a_slow_catalog_renews_the_lease_between_calls)
{
    prepare();
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = CATALOG, .delay_ms = 3000, .times = SIZE_MAX);
    work_for(LONG_LEASE_MS / 1000 + 60);
}

static void expect_success(sdbs_result *result, void *data)
{
    (void)data;
    assert_int_equal(result->status, SDBS_OK);
}

TEST(a_loop_does_not_wait_for_the_refresh_either)
{
    sdbs_loop *loop = NULL;

    prepare();
    put_once();
    sleep_ms(6000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = CATALOG, .delay_ms = 5000);
    sdbs_mock_clear_log(mock);

    sim_time start = sim_now();
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_TABLE_GET, .table = table, .item = "1"),
                        expect_success, NULL, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_in_range(sim_now() - start, 0, SIM_MS(100));
    assert_int_equal(count_requests("GetAttributes", CATALOG), 1);
}

TEST(the_layout_is_still_read_every_five_seconds)
{
    prepare();
    sdbs_mock_clear_log(mock);
    work_for(60);
    assert_in_range(count_requests("GetAttributes", CATALOG), 10, 13);
}

TEST(a_lost_write_still_expires_within_ten_seconds)
{
    prepare();
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .delay_ms = 11000);
    OK(sdbs_table_put(table, "1", PAIR("a", "old"), NULL, &err));
    put_once();
    sleep_ms(12000);
    assert_in_table("1", "a=1");
}

static bool split_is_over;

static void split(void *data)
{
    (void)data;
    assert_int_equal(sdbs_table_split(table, "A", NULL, NULL), SDBS_OK);
    split_is_over = true;
}

TEST(a_split_holds_writes_for_six_seconds_at_most)
{
    sim_time longest = 0;

    prepare();

    test_thread *splitter = start_thread(split, NULL);
    while (!split_is_over) {
        sim_time took = put_once();

        longest = took > longest ? took : longest;
        sleep_ms(100);
    }
    join_thread(splitter);
    assert_in_range(longest, SIM_SECONDS(3), SIM_SECONDS(6));
    assert_timing("600000", "600000");
}

TEST(a_shorter_lease_waits_out_the_longer_one)
{
    prepare();

    sim_time start = sim_now();
    set_lease(5000);
    assert_true(sim_now() - start >= SIM_MS(LONG_LEASE_MS));
    assert_timing("5000", "5000");
}

static void set_lease_to(void *lease_ms)
{
    assert_int_equal(
        sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = *(uint64_t *)lease_ms), NULL, NULL),
        SDBS_OK);
}

/* When the first ends, a client may still hold the long lease that the second has given it. */
TEST(the_wait_stays_if_the_lease_has_changed_meanwhile)
{
    uint64_t leases[] = {5000, LONG_LEASE_MS, 5000};
    test_thread *setters[COUNT(leases)];

    prepare();
    for (size_t i = 0; i < COUNT(leases); i++) {
        setters[i] = start_thread(set_lease_to, &leases[i]);
        sleep_ms(LONG_LEASE_MS / 4);
    }
    join_thread(setters[0]);
    assert_timing("5000", "600000");
    join_thread(setters[1]);
    join_thread(setters[2]);
    assert_timing("5000", "5000");
}

TEST(a_lease_that_is_shorter_than_the_latency_is_named_and_can_be_raised)
{
    create_table(1);
    set_mock("latency-ms=1600");
    sleep_ms(LEASE_MS);
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, &err), SDBS_ERR_TIMEOUT,
          "uses up the lease of 2000 ms");
    set_lease(30000);
    insert(table, "1");
}

TEST(a_lease_out_of_range_is_refused)
{
    create_table(1);
    FAILS(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 1999), NULL, &err),
          SDBS_ERR_INVALID, "from 2000");
    FAILS(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = UINT64_C(1) << 32), NULL, &err),
          SDBS_ERR_INVALID, "from 2000");
    assert_int_equal(sdbs_table_format(table), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(no_call_waits_for_a_catalog_that_fails_or_hangs),
        CASE(inserts_and_puts_to_other_handles_items_need_no_catalog),
        CASE(a_rare_caller_keeps_its_lease_fresh_too),
        CASE(a_slow_catalog_renews_the_lease_between_calls),
        CASE(a_loop_does_not_wait_for_the_refresh_either),
        CASE(the_layout_is_still_read_every_five_seconds),
        CASE(a_lost_write_still_expires_within_ten_seconds),
        CASE(a_split_holds_writes_for_six_seconds_at_most),
        CASE(a_shorter_lease_waits_out_the_longer_one),
        CASE(the_wait_stays_if_the_lease_has_changed_meanwhile),
        CASE(a_lease_that_is_shorter_than_the_latency_is_named_and_can_be_raised),
        CASE(a_lease_out_of_range_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
