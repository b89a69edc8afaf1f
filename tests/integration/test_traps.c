/* The safe forms of calls whose usual meaning is easy to trip over. */
#include "fixture.h"

#define SHARD TABLE "_A"
#define MUST_EXIST SDBS_CALL_OPTIONS(.must_exist = true)

TEST(a_condition_can_refuse_a_null_value)
{
    const char *misspelt = NULL;
    const sdbs_call_options *careful = SDBS_CALL_OPTIONS(.condition = SDBS_IF_VALUE("a", misspelt));

    create_table(1);
    insert(table, "1");
    OK(sdbs_table_put(table, "1A", PAIR("a", ""),
                      SDBS_CALL_OPTIONS(.condition = SDBS_IF_VALUE("a", "1")), &err));
    FAILS(sdbs_table_delete_item(table, "1A",
                                 SDBS_CALL_OPTIONS(.condition = SDBS_IF_VALUE("a", "1")), &err),
          SDBS_ERR_CONDITION, "");
    OK(sdbs_table_delete_item(table, "1A", NULL, &err));

    sdbs_mock_clear_log(mock);
    FAILS(sdbs_table_put(table, "1A", PAIR("a", "2"), careful, &err), SDBS_ERR_INVALID,
          "value of \"a\" is NULL");
    FAILS(sdbs_table_delete_item(table, "1A", careful, &err), SDBS_ERR_INVALID, "SDBS_IF_ABSENT");
    FAILS(sdbs_domain_put(client, DOMAIN, "x", PAIR("a", "2"), careful, &err), SDBS_ERR_INVALID,
          "is NULL");
    assert_int_equal(count_requests(NULL, NULL), 0);

    OK(sdbs_table_put(table, "1A", PAIR("a", "2"),
                      SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", misspelt)), &err));
    assert_in_table("1A", "a=2");
}

TEST(a_put_that_needs_its_item_leaves_nothing_for_the_next_insert)
{
    create_table(1);
    for (int i = 0; i < 3; i++)
        insert(table, "1");
    FAILS(sdbs_table_put(table, "4A", PAIR("admin", "yes"), MUST_EXIST, &err), SDBS_ERR_NOT_FOUND,
          "no item 4A");
    assert_stored(SHARD, "4A", "");
    assert_string_equal(insert(table, "new").text, "4A");
    assert_in_table("4A", "a=new");

    OK(sdbs_table_put(table, "4A", PAIR("a", "2"), MUST_EXIST, &err));
    OK(sdbs_table_put(table, "4A", PAIR("a", "3"),
                      SDBS_CALL_OPTIONS(.must_exist = true, .mode = SDBS_PUT_ADD), &err));
    assert_in_table("4A", "a=2 a=3");
}

static void delete_soon(void *status)
{
    sleep_ms(300);
    *(sdbs_status *)status = sdbs_table_delete_item(table, "1A", NULL, NULL);
}

/* The item is deleted while one of the put's requests is meeting the fault. */
static sdbs_status put_around_delete(sdbs_mock_fault_kind kind, size_t request)
{
    sdbs_status deleted = SDBS_DONE;

    OK(sdbs_table_put(table, "1A", PAIR("a", "1"), NULL, &err));
    SCRIPT(.kind = kind, .domain = SHARD, .skip = request, .delay_ms = 600);

    test_thread *thread = start_thread(delete_soon, &deleted);
    sdbs_status status = sdbs_table_put(table, "1A", PAIR("b", "2"), MUST_EXIST, &err);

    join_thread(thread);
    assert_int_equal(deleted, SDBS_OK);
    return status;
}

TEST(a_put_that_needs_its_item_never_revives_it)
{
    replace_client((sdbs_client_options){.no_hedging = true});
    create_table_with((sdbs_table_options){.own_ids = true});
    for (size_t request = 0; request < 3; request++) {
        FAILS(put_around_delete(SDBS_MOCK_FAULT_DELAY, request), SDBS_ERR_NOT_FOUND, "no item");
        assert_false(sdbs_error_may_have_applied(err));
        assert_stored(SHARD, "1A", "");
    }
    FAILS(put_around_delete(SDBS_MOCK_FAULT_TRUNCATE, 3), SDBS_ERR_UNCERTAIN, "deleted");
    assert_true(sdbs_error_may_have_applied(err));
    assert_stored(SHARD, "1A", "");

    for (size_t request = 1; request < 4; request += 2) {
        OK(put_around_delete(SDBS_MOCK_FAULT_LATE, request));
        wait_for_late_requests();
        assert_in_table("1A", "");
    }
}

TEST(a_put_that_needs_its_item_rides_out_a_lost_reply)
{
    create_table(1);
    insert(table, "1");
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .domain = SHARD,
           .times = 3);
    OK(sdbs_table_put(table, "1A", PAIR("a", "2"), MUST_EXIST, &err));
    assert_in_table("1A", "a=2");
}

TEST(calls_that_cannot_honour_must_exist_refuse_it)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    const sdbs_batch_item item = SDBS_BATCH_ITEM("1A", &pair, 1);

    create_table(1);
    FAILS(sdbs_table_insert(NULL, table, &pair, 1, MUST_EXIST, &err), SDBS_ERR_INVALID,
          "must_exist");
    FAILS(sdbs_table_delete_item(table, "1A", MUST_EXIST, &err), SDBS_ERR_INVALID, "must_exist");
    FAILS(sdbs_table_batch_put(table, &item, 1, MUST_EXIST, &err), SDBS_ERR_INVALID, "must_exist");
    FAILS(sdbs_domain_put(client, DOMAIN, "x", &pair, 1, MUST_EXIST, &err), SDBS_ERR_INVALID,
          "must_exist");
    FAILS(sdbs_table_put(table, "1A", &pair, 1,
                         SDBS_CALL_OPTIONS(.must_exist = true, .condition = &pair), &err),
          SDBS_ERR_INVALID, "condition");
    FAILS(sdbs_table_put(table, "1A", NULL, 0, MUST_EXIST, &err), SDBS_ERR_INVALID, "nothing");
    assert_int_equal(count_requests(NULL, NULL), 0);
}

static sdbs_status open_as(sdbs_table_options options)
{
    sdbs_table *opened = NULL;

    options.size = sizeof(options);

    sdbs_status status = sdbs_table_open(&opened, client, TABLE, &options, &err);
    assert_int_equal(opened != NULL, status == SDBS_OK);
    sdbs_table_close(opened);
    return status;
}

TEST(opening_can_demand_a_kind_and_key)
{
    const sdbs_table_kind by = SDBS_TABLE_HASHED_BY;

    create_table_with((sdbs_table_options){.kind = by, .key = "owner", .must_match = true});
    OK(open_as((sdbs_table_options){.kind = by, .key = "owner", .must_match = true}));
    OK(open_as((sdbs_table_options){.kind = by, .key = "Owner"}));
    FAILS(open_as((sdbs_table_options){.kind = by, .key = "Owner", .must_match = true}),
          SDBS_ERR_INVALID, "is hashed by the attribute owner, but");
    FAILS(open_as((sdbs_table_options){.create = true, .must_match = true}), SDBS_ERR_INVALID,
          "one that is tagged");
    FAILS(open_as((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .must_match = true}),
          SDBS_ERR_INVALID, "hashed by item name");
    FAILS(open_as((sdbs_table_options){.key = "owner", .must_match = true}), SDBS_ERR_INVALID,
          "needs a kind");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_condition_can_refuse_a_null_value),
        CASE(a_put_that_needs_its_item_leaves_nothing_for_the_next_insert),
        CASE(a_put_that_needs_its_item_never_revives_it),
        CASE(a_put_that_needs_its_item_rides_out_a_lost_reply),
        CASE(calls_that_cannot_honour_must_exist_refuse_it),
        CASE(opening_can_demand_a_kind_and_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
