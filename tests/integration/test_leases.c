/* A client trusts a layout for one lease, and its writes expire with that. */
#include "fixture.h"

TEST(item_writes_carry_an_expiry_in_place_of_a_timestamp)
{
    size_t writes = 0;

    create_table(1);
    insert(table, "1");
    OK(sdbs_table_put(table, "1A", PAIR("b", "2"), NULL, &err));
    OK(sdbs_table_delete_item(table, "1A", NULL, &err));

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++) {
        if (strcmp(log->requests[i]->domain, TABLE "_A") != 0)
            continue;
        assert_string_equal(log->requests[i]->timestamp, "");
        assert_string_not_equal(log->requests[i]->expires, "");
        writes++;
    }
    assert_int_equal(writes, 3);
}

TEST(a_fresh_lease_costs_no_read)
{
    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .lease_ms = 3600000), &err));
    insert(table, "1");
    sdbs_mock_clear_log(mock);
    assert_in_table("1A", "a=1");
    OK(sdbs_table_put(table, "1A", PAIR("a", "2"), NULL, &err));
    assert_int_equal(read_log()->count, 2);
}

TEST(a_change_reaches_other_handles_within_a_lease)
{
    create_table(1);

    sdbs_table *other = open_table();
    OK(sdbs_table_rotate(other, "A", NULL, &err));
    sdbs_table_close(other);
    sleep_ms(LEASE_MS);
    assert_string_equal(insert(table, "x").text, "1B");
}

TEST(no_write_is_sent_without_a_lease)
{
    create_table(1);
    insert(table, "1");
    sleep_ms(LEASE_MS);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = "sdbshard", .times = SIZE_MAX);
    FAILS(sdbs_table_put(table, "1A", PAIR("a", "2"), SDBS_CALL_OPTIONS(.timeout_ms = 300), &err),
          SDBS_ERR_TIMEOUT, "");
    assert_false(sdbs_error_may_have_applied(err));
    assert_stored(TABLE "_A", "1A", "a=1");
}

TEST(retries_go_on_under_a_new_lease)
{
    create_table(1);
    insert(table, "1");
    /* Enough waits of at least a quarter of a second to outlast the lease. */
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = 13);
    OK(sdbs_table_put(table, "1A", PAIR("a", "2"), NULL, &err));
    assert_in_table("1A", "a=2");
}

TEST(expiry_follows_the_servers_clock)
{
    set_mock("clock-skew-ms=-600000");
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .delay_ms = LEASE_MS + MARGIN_MS);
    insert(table, "1");
    OK(sdbs_table_delete_item(table, "1A", NULL, &err));
    wait_for_late_requests();
    assert_in_table("1A", "");

    set_mock("clock-skew-ms=600000");
    assert_in_table(insert(table, "2").text, "a=2");
}

TEST(an_expired_write_is_renewed_even_with_retries_off)
{
    replace_client((sdbs_client_options){.max_attempts = 1});
    create_table(1);

    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .domain = TABLE "_A", .http_status = 400,
           .body =
               "<Response><Errors><Error><Code>RequestExpired</Code></Error></Errors></Response>");
    assert_in_table(insert(table, "1").text, "a=1");
}

TEST(a_layout_that_goes_back_is_refused)
{
    sdbs_item *old = NULL;
    sdbs_table_info *info = NULL;

    create_table(1);
    OK(sdbs_domain_get(&old, client, "sdbshard", "table:" TABLE, NULL, &err));
    OK(sdbs_table_grow(table, 1, NULL, &err));
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, sdbs_item_attrs(old),
                       sdbs_item_attr_count(old), SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE),
                       &err));
    sdbs_item_free(old);
    FAILS(sdbs_table_status(&info, table, NULL, &err), SDBS_ERR_BAD_LAYOUT, "older version");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(item_writes_carry_an_expiry_in_place_of_a_timestamp),
        CASE(a_fresh_lease_costs_no_read),
        CASE(a_change_reaches_other_handles_within_a_lease),
        CASE(no_write_is_sent_without_a_lease),
        CASE(retries_go_on_under_a_new_lease),
        CASE(expiry_follows_the_servers_clock),
        CASE(an_expired_write_is_renewed_even_with_retries_off),
        CASE(a_layout_that_goes_back_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
