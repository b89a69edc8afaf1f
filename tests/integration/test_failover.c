/* Inserts while one of a table's domains is down, or is full and cannot be rotated out. */
#include "fixture.h"
#include "kernel/clock.h"

#define DEAD TABLE "_B"

static void prepare(sdbs_table_options options)
{
    set_mock("latency-ms=20");
    options.create = true;
    options.size = sizeof(options);
    OK(sdbs_table_open(&table, client, TABLE, &options, &err));
}

/* Returns how many of the inserts went to that domain. */
static size_t insert_for(unsigned milliseconds)
{
    size_t count = 0;

    for (sim_time end = sim_now() + SIM_MS(milliseconds); sim_now() < end;)
        count += strcmp(insert(table, "1").tag, "B") == 0;
    return count;
}

static sdbs_status insert_until_one_fails(sdbs_id *id, const sdbs_call_options *options)
{
    sdbs_status status = SDBS_OK;

    for (int i = 0; i < 100 && status == SDBS_OK; i++)
        status = sdbs_table_insert(id, table, PAIR("a", "lost"), options, &err);
    return status;
}

TEST(inserts_skip_a_domain_that_only_throttles_and_return_by_themselves)
{
    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = DEAD, .times = SIZE_MAX);
    assert_int_equal(insert_for(5000), 0);
    sdbs_mock_clear_script(mock);
    insert_for(1000);
    assert_in_range(insert_for(2000), 20, 30);
    assert_active("A,B,C,D");
}

TEST(an_insert_in_doubt_keeps_its_id_and_later_ones_go_elsewhere)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = DEAD, .times = SIZE_MAX);
    FAILS(insert_until_one_fails(&id, NULL), SDBS_ERR_NETWORK, DEAD " has stopped answering");
    assert_true(sdbs_error_may_have_applied(err));
    assert_string_equal(id.tag, "B");
    assert_int_equal(insert_for(3000), 0);

    sdbs_mock_clear_script(mock);
    assert_in_table(id.text, "a=lost");
    assert_int_equal(domain_item_count(DEAD), 1); /* so the probes have stored nothing */
}

TEST(an_insert_in_doubt_says_how_its_domain_fails)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = DEAD, .times = SIZE_MAX);
    FAILS(insert_until_one_fails(&id, NULL), SDBS_ERR_SERVICE, "keeps failing with InternalError");
}

TEST(a_domain_that_is_only_slow_comes_back)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = DEAD, .delay_ms = 2500, .times = SIZE_MAX);
    FAILS(insert_until_one_fails(&id, NULL), SDBS_ERR_NETWORK, DEAD);
    assert_true(insert_for(10000) > 0);
}

TEST(an_insert_that_has_only_read_leaves_a_silent_domain_even_if_it_settles)
{
    const sdbs_call_options *settle = SDBS_CALL_OPTIONS(.settle = true, .timeout_ms = 5000);

    prepare((sdbs_table_options){.domains = 2, .random_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST, .domain = DEAD, .delay_ms = 100000,
           .times = SIZE_MAX);
    for (int i = 0; i < 40; i++)
        OK(sdbs_table_insert(NULL, table, PAIR("a", "1"), settle, &err));
}

TEST(a_stored_write_settles_even_if_its_domain_cannot_be_read)
{
    prepare((sdbs_table_options){.domains = 1});
    insert(table, "1");
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE, .domain = TABLE "_A", .action = "PutAttributes");
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_A", .action = "GetAttributes",
           .times = SIZE_MAX);
    OK(sdbs_table_put(table, "1A", PAIR("a", "2"), SDBS_CALL_OPTIONS(.settle = true), &err));
}

TEST(a_last_attempt_that_the_deadline_cuts_short_does_not_hide_the_cause)
{
    prepare((sdbs_table_options){.domains = 1});
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = "sdbshard", .times = 2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = "sdbshard", .delay_ms = 5000);
    FAILS(
        sdbs_table_insert(NULL, table, PAIR("a", "1"), SDBS_CALL_OPTIONS(.timeout_ms = 1000), &err),
        SDBS_ERR_TIMEOUT, "InternalError");
    assert_non_null(strstr(sdbs_error_message(err), "catalog sdbshard gave no numbers"));
}

TEST(an_insert_that_settles_waits_for_its_domain)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = DEAD, .times = 9);
    OK(sdbs_table_insert(&id, table, PAIR("a", "1"), SDBS_CALL_OPTIONS(.settle = true), &err));
    assert_string_equal(id.text, "1B");
}

TEST(one_late_reply_fails_no_insert)
{
    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = DEAD, .action = "PutAttributes",
           .delay_ms = 8000);
    assert_string_equal(insert(table, "1").text, "1B");
}

TEST(an_outage_of_every_domain_is_waited_out)
{
    prepare((sdbs_table_options){.domains = 4});
    insert_for(1000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .times = 30);
    insert_for(1000);
}

TEST(own_numbers_never_move)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 4, .own_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = DEAD, .times = SIZE_MAX);
    FAILS(sdbs_table_insert_numbered(&id, table, 1, PAIR("a", "1"),
                                     SDBS_CALL_OPTIONS(.timeout_ms = 5000), &err),
          SDBS_ERR_TIMEOUT, DEAD);
    sdbs_mock_clear_script(mock);
    assert_int_equal(table_item_count(), 0);
}

TEST(at_the_quota_inserts_go_on_until_no_domain_has_room)
{
    sdbs_id id;

    prepare((sdbs_table_options){.domains = 2});
    insert_for(200);
    set_mock("max-domains=4");
    fill_domain(DEAD);
    assert_int_equal(insert_for(3000), 0);
    fill_domain(TABLE "_A");
    FAILS(insert_until_one_fails(&id, NULL), SDBS_ERR_DOMAIN_QUOTA, "could not be rotated out");
    assert_false(sdbs_error_may_have_applied(err));

    set_mock("max-domains=250");
    insert_for(3000);
    assert_active("C,D");
}

static void count_result(const sdbs_bulk_result *result, void *failures)
{
    *(size_t *)failures += result->status < 0;
}

TEST(bulk_inserts_go_around_a_domain_that_only_throttles)
{
    sdbs_bulk *bulk = NULL;
    size_t failures = 0;

    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = DEAD, .times = SIZE_MAX);
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = count_result, .data = &failures),
                      &err));
    for (int i = 0; i < 2000; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    sdbs_mock_clear_script(mock);
    assert_int_equal(failures, 0);
    assert_int_equal(table_item_count(), 2000);
}

TEST(a_throttled_counter_is_named_as_the_cause)
{
    prepare((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = "sdbshard", .action = "PutAttributes",
           .times = SIZE_MAX);
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, &err), SDBS_ERR_TIMEOUT,
          "the counter of table " TABLE ", in the catalog sdbshard, is being throttled");
    assert_null(strstr(sdbs_error_message(err), "more domains"));
}

/* As a read of the counter finds things when it was held up until the drop was nearly over. */
TEST(a_counter_that_a_drop_has_removed_is_not_called_damaged)
{
    prepare((sdbs_table_options){.domains = 1});
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, PAIR("state", "dropping"),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .domain = "sdbshard", .http_status = 200,
           .body = "<GetAttributesResponse><GetAttributesResult/></GetAttributesResponse>");
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, &err), SDBS_ERR_NO_SUCH_TABLE,
          "has been dropped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(inserts_skip_a_domain_that_only_throttles_and_return_by_themselves),
        CASE(an_insert_in_doubt_keeps_its_id_and_later_ones_go_elsewhere),
        CASE(an_insert_in_doubt_says_how_its_domain_fails),
        CASE(a_domain_that_is_only_slow_comes_back),
        CASE(an_insert_that_has_only_read_leaves_a_silent_domain_even_if_it_settles),
        CASE(a_stored_write_settles_even_if_its_domain_cannot_be_read),
        CASE(a_last_attempt_that_the_deadline_cuts_short_does_not_hide_the_cause),
        CASE(an_insert_that_settles_waits_for_its_domain),
        CASE(one_late_reply_fails_no_insert),
        CASE(an_outage_of_every_domain_is_waited_out),
        CASE(own_numbers_never_move),
        CASE(at_the_quota_inserts_go_on_until_no_domain_has_room),
        CASE(bulk_inserts_go_around_a_domain_that_only_throttles),
        CASE(a_throttled_counter_is_named_as_the_cause),
        CASE(a_counter_that_a_drop_has_removed_is_not_called_damaged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
