/* A service that takes requests long after their Expires. It runs on virtual time only. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

enum {
    GRACE_MS = 900000,
    DEFAULT_MARGIN_MS = 3000
};

static void set_grace(unsigned grace_ms)
{
    char setting[64];

    snprintf(setting, sizeof(setting), "expires-tolerance-ms=%u", grace_ms);
    set_mock(setting);
}

static void create_with_defaults(sdbs_table_kind kind)
{
    OK(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .kind = kind),
                       &err));
}

/* Of the client's own endpoint; 0 if there is none. */
static uint64_t recorded_grace(void)
{
    sdbs_item *layout = NULL;

    OK(sdbs_domain_get(&layout, client, "sdbshard", "table:" TABLE, NULL, &err));

    const char *field = sdbs_item_value(layout, "grace_ms");
    uint64_t grace_ms = field ? strtoull(field + strlen("1/1:.="), NULL, 10) : 0;
    assert_string_equal(sdbs_item_value(layout, "format"), field ? "2" : "1");
    sdbs_item_free(layout);
    return grace_ms;
}

static void assert_recorded_closely(unsigned grace_ms)
{
    assert_in_range(recorded_grace(), grace_ms - DEFAULT_MARGIN_MS / 5, grace_ms);
}

TEST(a_new_table_records_any_grace_that_its_margin_does_not_cover)
{
    static const unsigned graces[] = {0, 1, 1500, 2500, 2900, 3000, 4321, 60000, GRACE_MS};

    set_mock("latency-ms=20");
    for (size_t i = 0; i < COUNT(graces); i++) {
        set_grace(graces[i]);
        create_with_defaults(SDBS_TABLE_TAGGED);
        if (graces[i] <= 2500)
            assert_int_equal(recorded_grace(), 0);
        else
            assert_recorded_closely(graces[i]);
        insert(table, "x");
        sdbs_table_close(table);
        table = NULL;
        OK(sdbs_table_drop(client, TABLE, NULL, &err));
    }
}

/* Until the clock is seen to tick, a probe may be a second later than it is meant to be. */
TEST(a_slow_reply_does_not_make_the_measurement_low)
{
    set_grace(3100);
    for (unsigned phase_ms = 0; phase_ms < 1000; phase_ms += 100) {
        sleep_ms(phase_ms);
        replace_client((sdbs_client_options){.no_hedging = true});
        SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "GetAttributes", .skip = 3,
               .delay_ms = 3000);
        create_with_defaults(SDBS_TABLE_TAGGED);
        assert_recorded_closely(3100);
        sdbs_table_close(table);
        table = NULL;
        OK(sdbs_table_drop(client, TABLE, NULL, &err));
    }
}

TEST(an_adopted_table_records_it_too)
{
    set_grace(GRACE_MS);
    OK(sdbs_domain_create(client, TABLE "_A", NULL, &err));
    OK(sdbs_table_adopt(client, TABLE, "A", 1, NULL, &err));
    assert_recorded_closely(GRACE_MS);
}

TEST(a_grace_of_over_an_hour_is_refused_before_the_table_exists)
{
    set_grace(4000000);
    FAILS(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true), &err),
          SDBS_ERR_MARGIN, "over an hour");
    assert_false(domain_exists(TABLE "_A"));
}

TEST(a_probe_that_is_held_up_does_not_hide_the_grace)
{
    set_grace(5000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "GetAttributes", .skip = 2, .delay_ms = 4000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "GetAttributes", .skip = 55, .delay_ms = 4000);
    create_with_defaults(SDBS_TABLE_TAGGED);
    assert_recorded_closely(5000);
}

/* The first attempt arrives a minute late, by when the domain that refused the second has room. */
static sdbs_status insert_behind_a_late_attempt(sdbs_id *id)
{
    insert(table, "1");
    insert(table, "2");
    fill_domain(TABLE "_A");
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .domain = TABLE "_A",
           .delay_ms = 60000);

    sdbs_status status = sdbs_table_insert(id, table, PAIR("a", "3"), NULL, NULL);
    assert_true(sdbs_mock_set_domain_bytes(mock, TABLE "_A", INT64_MAX, NULL));
    sleep_ms(60000);
    return status;
}

TEST(a_late_attempt_stores_no_insert_twice)
{
    sdbs_id id;

    set_grace(GRACE_MS);
    create_with_defaults(SDBS_TABLE_TAGGED);
    assert_int_equal(insert_behind_a_late_attempt(&id), SDBS_OK);
    assert_string_equal(id.tag, "B");
    assert_int_equal(table_item_count(), 3);
}

TEST(nor_does_it_where_the_grace_was_never_recorded)
{
    sdbs_id id;

    create_with_defaults(SDBS_TABLE_TAGGED);
    set_grace(GRACE_MS);
    assert_int_equal(insert_behind_a_late_attempt(&id), SDBS_ERR_MARGIN);
    assert_in_table(id.text, "a=3");
    assert_int_equal(table_item_count(), 3);
}

TEST(settling_tells_of_a_grace_that_was_never_recorded_and_set_records_it)
{
    const sdbs_call_options *settle = SDBS_CALL_OPTIONS(.settle = true);

    create_with_defaults(SDBS_TABLE_HASHED);
    set_grace(GRACE_MS);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes");
    FAILS(sdbs_table_put(table, "i", PAIR("a", "1"), settle, &err), SDBS_ERR_MARGIN,
          "sdbshard set " TABLE " --margin-ms 3000");
    assert_true(sdbs_error_may_have_applied(err));

    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.margin_ms = DEFAULT_MARGIN_MS), NULL, &err));
    assert_recorded_closely(GRACE_MS);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes");
    OK(sdbs_table_put(table, "i", PAIR("a", "1"), settle, &err));
}

/* The hash of "1" is odd, so it moves. Its late put must reach the source before the copy does. */
TEST(a_split_waits_out_a_new_grace_once)
{
    create_with_defaults(SDBS_TABLE_HASHED);
    set_grace(GRACE_MS);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .delay_ms = GRACE_MS);
    OK(sdbs_table_put(table, "1", PAIR("a", "1"), NULL, &err));
    OK(sdbs_table_split(table, "A", NULL, &err));
    assert_recorded_closely(GRACE_MS);
    wait_for_late_requests();
    assert_stored(TABLE "_A", "1", "");

    sdbs_mock_clear_log(mock);
    OK(sdbs_table_split(table, "A", NULL, &err));

    /* The table's own lease and margin, and then five short ones. */
    const sdbs_mock_log *log = read_log();
    assert_in_range(log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms, 38000,
                    41000);
}

TEST(writes_go_on_when_the_grace_shrinks)
{
    static const unsigned graces[] = {60000, 0};

    set_grace(GRACE_MS);
    create_with_defaults(SDBS_TABLE_HASHED);
    for (size_t i = 0; i < COUNT(graces); i++) {
        set_grace(graces[i]);
        OK(sdbs_table_put(table, "i", PAIR("a", "1"), NULL, &err));

        /* The new grace is used, so the next write is not refused, and yet a late one is. */
        sdbs_mock_clear_log(mock);
        SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .delay_ms = 13000);
        OK(sdbs_table_put(table, "i", PAIR("a", "2"), NULL, &err));
        OK(sdbs_table_put(table, "i", PAIR("a", "3"), NULL, &err));
        assert_int_equal(count_requests("PutAttributes", NULL), 3);
        sleep_ms(14000);
        assert_in_table("i", "a=3");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_new_table_records_any_grace_that_its_margin_does_not_cover),
        CASE(a_slow_reply_does_not_make_the_measurement_low),
        CASE(an_adopted_table_records_it_too),
        CASE(a_grace_of_over_an_hour_is_refused_before_the_table_exists),
        CASE(a_probe_that_is_held_up_does_not_hide_the_grace),
        CASE(a_late_attempt_stores_no_insert_twice),
        CASE(nor_does_it_where_the_grace_was_never_recorded),
        CASE(settling_tells_of_a_grace_that_was_never_recorded_and_set_records_it),
        CASE(a_split_waits_out_a_new_grace_once),
        CASE(writes_go_on_when_the_grace_shrinks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
