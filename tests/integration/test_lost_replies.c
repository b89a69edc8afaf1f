/* Writes to a table whose replies are lost, or that arrive late. */
#include "fixture.h"

#define FULL                                                                       \
    "<Response><Errors><Error><Code>NumberDomainBytesExceeded</Code><Message>full" \
    "</Message></Error></Errors></Response>"

static void script_fault_then_full(sdbs_mock_fault_kind kind, uint64_t delay_ms)
{
    create_table(1);
    SCRIPT(.kind = kind, .domain = TABLE "_A", .delay_ms = delay_ms);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .domain = TABLE "_A", .http_status = 409, .body = FULL);
}

TEST(an_insert_that_applied_keeps_its_id_though_its_retry_is_refused)
{
    script_fault_then_full(SDBS_MOCK_FAULT_DROP_REPLY, 0);
    assert_string_equal(insert(table, "x").text, "1A");
    assert_active("B");
    assert_int_equal(table_item_count(), 1);
}

TEST(an_insert_that_did_not_apply_takes_a_new_tag)
{
    script_fault_then_full(SDBS_MOCK_FAULT_DROP_REQUEST, 0);
    assert_string_equal(insert(table, "x").text, "1B");
    assert_int_equal(table_item_count(), 1);
}

static void assert_late_insert_is_stored_once(uint64_t delay_ms)
{
    script_fault_then_full(SDBS_MOCK_FAULT_LATE, delay_ms);

    sdbs_id id = insert(table, "x");
    wait_for_late_requests();
    assert_in_table(id.text, "a=x");
    assert_int_equal(table_item_count(), 1);
}

TEST(an_insert_that_lands_just_after_the_refusal_is_stored_once)
{
    assert_late_insert_is_stored_once(300);
}

TEST(an_insert_that_lands_after_its_lease_is_stored_once)
{
    assert_late_insert_is_stored_once(LEASE_MS + 1000);
    assert_stored(TABLE "_A", "1A", "");
}

TEST(an_insert_that_ends_uncertain_returns_an_id_that_a_put_completes)
{
    sdbs_id id;

    replace_client((sdbs_client_options){.max_attempts = 1});
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_A");
    FAILS(sdbs_table_insert(&id, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_SERVICE,
          "may have been applied");
    assert_string_equal(id.text, "1A");
    OK(sdbs_table_put(table, id.text, PAIR("a", "x"), NULL, &err));
    assert_int_equal(table_item_count(), 1);
}

TEST(a_conditional_put_is_uncertain_and_not_a_conflict)
{
    create_table(1);
    insert(table, "1");
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = TABLE "_A");
    FAILS(sdbs_table_put(table, "1A", PAIR("a", "2"),
                         SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "1")), &err),
          SDBS_ERR_UNCERTAIN, "may have been applied");
    assert_in_table("1A", "a=2");
}

TEST(a_settled_put_cannot_overtake_the_next_one)
{
    create_table(1);
    insert(table, "1");
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .delay_ms = 300);
    OK(sdbs_table_put(table, "1A", PAIR("a", "2"), SDBS_CALL_OPTIONS(.settle = true), &err));
    OK(sdbs_table_put(table, "1A", PAIR("a", "3"), NULL, &err));
    wait_for_late_requests();
    assert_in_table("1A", "a=3");
}

TEST(a_change_to_the_layout_is_made_once)
{
    create_table(2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .domain = "sdbshard");
    OK(sdbs_table_grow(table, 1, NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes", .domain = "sdbshard",
           .delay_ms = 100);
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    wait_for_late_requests();
    assert_active("B,C,D");
}

TEST(an_older_item_with_the_same_number_does_not_pass_for_the_insert)
{
    sdbs_id id;

    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .own_ids = true, .lease_ms = LEASE_MS,
                                          .margin_ms = MARGIN_MS),
                       &err));
    OK(sdbs_table_insert_numbered(&id, table, 7, PAIR("a", "old"), NULL, &err));
    fill_domain(TABLE "_A");
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_A");
    OK(sdbs_table_insert_numbered(&id, table, 7, PAIR("a", "longer"), NULL, &err));
    assert_in_table(id.text, "a=longer");
}

TEST(a_late_insert_gives_no_name_a_second_value)
{
    sdbs_item *item = NULL;

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .delay_ms = 300);
    insert(table, "new");
    OK(sdbs_table_put(table, "1A", PAIR("a", "paid"), NULL, &err));
    wait_for_late_requests();
    OK(sdbs_table_get(&item, table, "1A", NULL, &err));
    assert_int_equal(sdbs_item_attr_count(item), 1);
    sdbs_item_free(item);
}

TEST(an_insert_with_no_time_to_learn_its_fate_says_how_to)
{
    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .margin_ms = 600000), &err));
    fill_domain(TABLE "_A");
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_A");
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_TIMEOUT,
          "stored 1A there; get that ID in");
    assert_true(sdbs_error_may_have_applied(err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_insert_that_applied_keeps_its_id_though_its_retry_is_refused),
        CASE(an_insert_that_did_not_apply_takes_a_new_tag),
        CASE(an_insert_that_lands_just_after_the_refusal_is_stored_once),
        CASE(an_insert_that_lands_after_its_lease_is_stored_once),
        CASE(an_insert_that_ends_uncertain_returns_an_id_that_a_put_completes),
        CASE(a_conditional_put_is_uncertain_and_not_a_conflict),
        CASE(a_settled_put_cannot_overtake_the_next_one),
        CASE(a_change_to_the_layout_is_made_once),
        CASE(an_older_item_with_the_same_number_does_not_pass_for_the_insert),
        CASE(a_late_insert_gives_no_name_a_second_value),
        CASE(an_insert_with_no_time_to_learn_its_fate_says_how_to),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
