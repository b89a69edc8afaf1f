/* Taking an ID for a later put, and making sure of a "full" before that put gives up (W3). */
#include "fixture.h"
#include "kernel/clock.h"

#define CATALOG "sdbshard"
#define CONFIRM(...) SDBS_CALL_OPTIONS(.confirm_full = true, __VA_ARGS__)

enum {
    CROWD = 40
};

static const sdbs_attr one = SDBS_ATTR("a", "1");

static sdbs_id next_id(void)
{
    sdbs_id id;

    OK(sdbs_table_next_id(&id, table, NULL, &err));
    return id;
}

static void check_ids_for_another_handle(sdbs_table_options options)
{
    sdbs_id ids[CROWD];
    size_t in_b = 0;

    options.domains = 2;
    create_table_with(options);
    set_mock("fault=503=0.1");

    sdbs_table *other = open_table();
    for (size_t i = 0; i < CROWD; i++)
        ids[i] = next_id();
    assert_int_equal(table_item_count(), 0);
    for (size_t i = 0; i < CROWD; i++) {
        OK(sdbs_table_put(other, ids[i].text, &one, 1, NULL, &err));
        insert(other, "2");
        in_b += strcmp(ids[i].tag, "B") == 0;
    }
    sdbs_table_close(other);
    assert_int_equal(table_item_count(), 2 * CROWD);
    assert_in_range(in_b, CROWD / 4, CROWD * 3 / 4);
}

TEST(ids_from_the_counter_are_fresh_and_anyone_may_put_to_them)
{
    check_ids_for_another_handle((sdbs_table_options){0});
}

TEST(so_are_random_ids)
{
    check_ids_for_another_handle((sdbs_table_options){.random_ids = true});
}

TEST(a_hashed_table_has_none_to_give)
{
    sdbs_id id;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    FAILS(sdbs_table_next_id(&id, table, NULL, &err), SDBS_ERR_INVALID, "choose the name");
    assert_string_equal(id.text, "");
}

TEST(nor_has_a_table_of_own_ids)
{
    sdbs_id id;

    create_table_with((sdbs_table_options){.own_ids = true});
    FAILS(sdbs_table_next_id(&id, table, NULL, &err), SDBS_ERR_INVALID, "own IDs");
}

static void assert_ids_avoid(const char *tag)
{
    for (int i = 0; i < 10; i++)
        assert_string_not_equal(next_id().tag, tag);
}

TEST(ids_avoid_a_dead_domain_until_it_is_back)
{
    size_t in_a = 0;

    create_table(2);
    next_id();
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_A", .times = SIZE_MAX);
    FAILS(sdbs_table_put(table, "1A", &one, 1, SDBS_CALL_OPTIONS(.timeout_ms = 1000), &err),
          SDBS_ERR_TIMEOUT, "");
    assert_ids_avoid("A");

    sdbs_mock_clear_script(mock);
    for (int i = 0; i < 20; i++) {
        sleep_ms(100);
        in_a += strcmp(next_id().tag, "A") == 0;
    }
    assert_true(in_a > 0);
}

TEST(full_is_answered_after_the_longest_deadline_and_the_margin)
{
    create_table(1);

    const sdbs_id id = next_id();
    sim_time start = sim_now();
    fill_domain(TABLE "_A");
    FAILS(sdbs_table_put(table, id.text, &one, 1, CONFIRM(), &err), SDBS_ERR_DOMAIN_FULL, "full");
    assert_in_range(sim_now() - start, SIM_MS(LEASE_MS + MARGIN_MS), SIM_MS(LEASE_MS + 500));
    assert_false(sdbs_error_may_have_applied(err));
    assert_string_equal(sdbs_error_code(err), "NumberDomainBytesExceeded");
    assert_ids_avoid("A");
}

TEST(a_long_lease_adds_no_more_than_a_writes_deadline)
{
    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .lease_ms = 600000), &err));

    const sdbs_id id = next_id();
    sim_time start = sim_now();
    fill_domain(TABLE "_A");
    FAILS(sdbs_table_put(table, id.text, &one, 1, CONFIRM(), &err), SDBS_ERR_DOMAIN_FULL, "full");
    assert_in_range(sim_now() - start, SIM_MS(13000), SIM_MS(13500));
}

TEST(a_deadline_that_is_too_short_leaves_the_put_in_doubt)
{
    create_table(1);

    const sdbs_id id = next_id();
    fill_domain(TABLE "_A");
    FAILS(sdbs_table_put(table, id.text, &one, 1, CONFIRM(.timeout_ms = 1000), &err),
          SDBS_ERR_TIMEOUT, "could not learn whether an earlier write");
    assert_true(sdbs_error_may_have_applied(err));
    assert_active("B");
}

static void make_room_soon(void *data)
{
    (void)data;
    sleep_ms(500);
    assert_true(sdbs_mock_set_domain_bytes(mock, TABLE "_A", 1000000, NULL));
}

/* Another client's write lands a second from now, in a domain that is full only until then. */
static test_thread *lose(sdbs_op op)
{
    sdbs_client *other = open_client((sdbs_client_options){.max_attempts = 1});

    OK(sdbs_table_open(&op.table, other, TABLE, NULL, &err));
    sleep_ms(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .delay_ms = 1000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A"); /* for libcurl's own resend */
    assert_true((op.items
                     ? sdbs_table_batch_put(op.table, op.items, op.item_count, NULL, NULL)
                     : sdbs_table_put(op.table, op.item, op.attrs, op.attr_count, NULL, NULL)) < 0);
    sdbs_mock_clear_script(mock);
    sdbs_table_close(op.table);
    sdbs_client_close(other);
    fill_domain(TABLE "_A");
    return start_thread(make_room_soon, NULL);
}

static sdbs_status put_after_losing(const sdbs_attr *lost, size_t lost_count,
                                    const sdbs_call_options *options)
{
    const sdbs_id id = next_id();
    test_thread *thread = lose((sdbs_op){.item = id.text, .attrs = lost, .attr_count = lost_count});
    sdbs_status status = sdbs_table_put(table, id.text, &one, 1, options, &err);

    join_thread(thread);
    return status;
}

TEST(a_put_that_an_earlier_sender_stores_late_succeeds)
{
    create_table(1);
    OK(put_after_losing(&one, 1, CONFIRM()));
    assert_in_table("1A", "a=1");
    assert_active("B");
}

TEST(an_item_with_another_value_too_holds_a_put_that_adds)
{
    create_table(1);
    OK(put_after_losing(ATTRS(one, SDBS_ATTR("a", "2")), CONFIRM(.mode = SDBS_PUT_ADD)));
}

TEST(but_not_one_that_replaces)
{
    create_table(1);
    FAILS(put_after_losing(ATTRS(one, SDBS_ATTR("a", "2")), CONFIRM()), SDBS_ERR_DOMAIN_FULL, "");
    assert_false(sdbs_error_may_have_applied(err));
}

TEST(a_put_whose_condition_still_holds_succeeds)
{
    create_table(1);
    OK(put_after_losing(&one, 1, CONFIRM(.condition = &(sdbs_attr)SDBS_ATTR("b", NULL))));
}

TEST(a_put_whose_condition_a_rival_may_have_used_is_in_doubt)
{
    create_table(1);
    FAILS(put_after_losing(&one, 1, CONFIRM(.condition = &(sdbs_attr)SDBS_ATTR("a", NULL))),
          SDBS_ERR_UNCERTAIN, "a rival");
    assert_true(sdbs_error_may_have_applied(err));
}

TEST(a_batch_confirms_all_its_items)
{
    const sdbs_batch_item items[] = {SDBS_BATCH_ITEM("1A", &one, 1), SDBS_BATCH_ITEM("2A", &one, 1),
                                     SDBS_BATCH_ITEM("3A", &one, 1)};

    create_table_with((sdbs_table_options){.own_ids = true});

    test_thread *thread = lose((sdbs_op){.items = items, .item_count = 2});
    OK(sdbs_table_batch_put(table, items, 2, CONFIRM(), &err));
    join_thread(thread);

    fill_domain(TABLE "_A");
    FAILS(sdbs_table_batch_put(table, items, 3, CONFIRM(), &err), SDBS_ERR_DOMAIN_FULL, "full");
    assert_false(sdbs_error_may_have_applied(err));
}

static void count_full(sdbs_result *result, void *data)
{
    *(size_t *)data +=
        result->status == SDBS_ERR_DOMAIN_FULL && !sdbs_error_may_have_applied(result->error);
}

TEST(a_crowd_of_puts_shares_its_reads_of_the_catalog)
{
    sdbs_loop *loop = NULL;
    sdbs_id ids[CROWD];
    size_t full = 0;

    create_table(1);

    sdbs_table *other = open_table();
    for (size_t i = 0; i < CROWD; i++)
        ids[i] = next_id();
    fill_domain(TABLE "_A");
    sdbs_mock_clear_log(mock);
    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < CROWD; i++)
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_PUT, other, .item = ids[i].text, .attrs = &one,
                                    .attr_count = 1, .options = CONFIRM()),
                            count_full, &full, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    sdbs_table_close(other);
    assert_int_equal(full, CROWD);
    assert_in_range(count_requests(NULL, CATALOG), 1, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(ids_from_the_counter_are_fresh_and_anyone_may_put_to_them),
        CASE(so_are_random_ids),
        CASE(a_hashed_table_has_none_to_give),
        CASE(nor_has_a_table_of_own_ids),
        CASE(ids_avoid_a_dead_domain_until_it_is_back),
        CASE(full_is_answered_after_the_longest_deadline_and_the_margin),
        CASE(a_long_lease_adds_no_more_than_a_writes_deadline),
        CASE(a_deadline_that_is_too_short_leaves_the_put_in_doubt),
        CASE(a_put_that_an_earlier_sender_stores_late_succeeds),
        CASE(an_item_with_another_value_too_holds_a_put_that_adds),
        CASE(but_not_one_that_replaces),
        CASE(a_put_whose_condition_still_holds_succeeds),
        CASE(a_put_whose_condition_a_rival_may_have_used_is_in_doubt),
        CASE(a_batch_confirms_all_its_items),
        CASE(a_crowd_of_puts_shares_its_reads_of_the_catalog),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
