/* Writes that wait for a throttled domain go as batches, and each still has its own result. */
#include <stdio.h>
#include <string.h>

#include "fixture.h"

enum {
    MOST_WRITES = 3000,
    MOST_RECORDS = 20000, /* of domains, in a client */
    DENIED = 403
};

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    bool may_have_applied;
    sdbs_cost cost;
} outcome;

static sdbs_loop *loop;
static outcome outcomes[MOST_WRITES];
static size_t submitted;

static void keep_outcome(sdbs_result *result, void *data)
{
    outcome *kept = data;

    *kept = (outcome){kept->calls + 1, result->status, sdbs_error_may_have_applied(result->error),
                      result->cost};
}

/* With no table, the write goes to DOMAIN. A NULL value deletes the item. */
static outcome *submit(const char *item, const char *value, const sdbs_call_options *options)
{
    const sdbs_attr attr = {"a", 1, value, SDBS_NUL_TERMINATED, SDBS_PUT_REPLACE};
    sdbs_op_kind put = table ? SDBS_OP_TABLE_PUT : SDBS_OP_DOMAIN_PUT;
    sdbs_op_kind delete = table ? SDBS_OP_TABLE_DELETE_ITEM : SDBS_OP_DOMAIN_DELETE_ITEM;
    outcome *kept = &outcomes[submitted++];

    assert_true(submitted <= MOST_WRITES);
    *kept = (outcome){0};
    OK(sdbs_loop_submit(loop,
                        SDBS_OP(value ? put : delete, .table = table, .domain = DOMAIN,
                                .item = item, .attrs = &attr, .attr_count = value != NULL,
                                .options = options),
                        keep_outcome, kept, &err));
    return kept;
}

static void submit_many(const char *prefix, size_t count, const char *value)
{
    for (size_t i = 0; i < count; i++) {
        char item[32];

        snprintf(item, sizeof(item), "%s%zu", prefix, i);
        submit(item, value, NULL);
    }
}

static size_t run_and_count(sdbs_status status)
{
    size_t count = 0;

    OK(sdbs_loop_run(loop, &err));
    for (size_t i = 0; i < submitted; i++) {
        assert_int_equal(outcomes[i].calls, 1);
        count += outcomes[i].status == status;
    }
    submitted = 0;
    return count;
}

static size_t count_accepted(const char *action)
{
    const sdbs_mock_log *log = read_log();
    size_t count = 0;

    for (size_t i = 0; i < log->count; i++)
        count +=
            strcmp(log->requests[i]->action, action) == 0 && log->requests[i]->http_status == 200;
    return count;
}

static void start(bool combines, bool has_table)
{
    replace_client((sdbs_client_options){.combine_writes = combines});
    if (has_table)
        create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_loop_open(&loop, client, &err));
    submitted = 0;
}

/* Leaves the domain's writes paced, and the domain empty. */
static void start_throttled(bool combines, bool has_table)
{
    start(combines, has_table);
    set_mock("write-rate=25");
    for (size_t i = 0; i < 100; i++) {
        char item[32];

        snprintf(item, sizeof(item), "absent%zu", i);
        submit(item, NULL, SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a")));
    }
    assert_int_equal(run_and_count(SDBS_OK), 100);
    sleep_ms(1000);
    sdbs_mock_clear_log(mock);
}

static int tear_down(void **state)
{
    sdbs_loop_close(loop);
    loop = NULL;
    return fixture_tear_down(state);
}

TEST(an_idle_domain_gets_single_writes)
{
    start(true, false);
    submit_many("i", 100, "1");
    assert_int_equal(run_and_count(SDBS_OK), 100);
    assert_int_equal(count_requests("PutAttributes", DOMAIN), 100);
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 0);
}

TEST(without_the_option_nothing_is_combined)
{
    start_throttled(false, false);
    submit_many("i", 100, "1");
    assert_int_equal(run_and_count(SDBS_OK), 100);
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 0);
}

TEST(waiting_puts_and_deletes_go_in_batches_of_their_kind)
{
    double box_usage = 0;

    start_throttled(true, false);
    submit_many("i", 1000, "a b&c=d");
    assert_int_equal(run_and_count(SDBS_OK), 1000);
    assert_in_range(count_accepted("BatchPutAttributes"), 39, 42);
    assert_stored(DOMAIN, "i999", "a=a b&c=d");
    for (size_t i = 0; i < 1000; i++)
        box_usage += outcomes[i].cost.box_usage;
    assert_in_range((uint64_t)(box_usage * 1e4), 153, 157); /* 0.7 of 1,000 single puts */

    for (size_t i = 0; i < 500; i++) {
        char item[32];

        snprintf(item, sizeof(item), "i%zu", i);
        submit(item, i % 2 ? "2" : NULL, NULL);
    }
    assert_int_equal(run_and_count(SDBS_OK), 500);
    assert_in_range(count_accepted("BatchDeleteAttributes"), 10, 12);
    assert_int_equal(domain_item_count(DOMAIN), 750);
    assert_stored(DOMAIN, "i499", "a=2");
}

TEST(a_burst_is_combined_before_its_domain_is_paced)
{
    start(true, false);
    set_mock("write-rate=25");
    sdbs_mock_clear_log(mock);
    submit_many("i", 500, "1");
    assert_int_equal(run_and_count(SDBS_OK), 500);
    assert_in_range(count_accepted("BatchPutAttributes"), 19, 30);

    const sdbs_mock_log *log = read_log();
    assert_in_range(log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms, 0, 3000);
}

TEST(a_conditional_write_goes_alone)
{
    start_throttled(true, false);
    submit_many("i", 30, "1");

    const outcome *conditional =
        submit("other", "1", SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "0")));
    submit_many("j", 30, "1");
    assert_int_equal(run_and_count(SDBS_OK), 60);
    assert_int_equal(conditional->status, SDBS_ERR_CONDITION);
    assert_stored(DOMAIN, "other", "");
}

TEST(a_bad_write_fails_alone_and_costs_few_turns)
{
    static char names[SDBS_MAX_PAIRS][8];
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    for (size_t i = 0; i < SDBS_MAX_PAIRS; i++) {
        snprintf(names[i], sizeof(names[i]), "n%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR(names[i], "1");
    }
    OK(sdbs_domain_put(client, DOMAIN, "i20", attrs, SDBS_MAX_PAIRS, NULL, &err));
    start_throttled(true, false);
    submit_many("i", 50, "1");
    assert_int_equal(run_and_count(SDBS_OK), 49);
    assert_int_equal(outcomes[20].status, SDBS_ERR_TOO_MANY_PAIRS);
    assert_false(outcomes[20].may_have_applied);
    assert_in_range(count_requests(NULL, DOMAIN), 3, 18);
    assert_int_equal(domain_item_count(DOMAIN), 50);
}

TEST(large_writes_stay_within_a_batchs_size)
{
    static char value[SDBS_MAX_TEXT_BYTES + 1];
    static char names[50][8];
    sdbs_attr attrs[COUNT(names)];

    memset(value, ' ', SDBS_MAX_TEXT_BYTES);
    for (size_t i = 0; i < COUNT(names); i++) {
        snprintf(names[i], sizeof(names[i]), "n%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR(names[i], value);
    }
    start_throttled(true, false);
    for (; submitted < 30; submitted++) {
        outcomes[submitted] = (outcome){0};
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = names[submitted],
                                    .attrs = attrs, .attr_count = COUNT(attrs)),
                            keep_outcome, &outcomes[submitted], &err));
    }
    assert_int_equal(run_and_count(SDBS_OK), 30);
    assert_in_range(count_accepted("BatchPutAttributes"), 4, 5);
}

TEST(where_batches_are_denied_writes_go_singly)
{
    start_throttled(true, false);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "BatchPutAttributes", .times = 1000,
           .http_status = DENIED,
           .body = "<Response><Errors><Error><Code>AuthorizationFailure</Code>"
                   "<Message>No.</Message></Error></Errors></Response>");
    submit_many("i", 200, "1");
    assert_int_equal(run_and_count(SDBS_OK), 200);
    assert_int_equal(count_requests("BatchPutAttributes", DOMAIN), 1);
    assert_int_equal(domain_item_count(DOMAIN), 200);

    submit_many("i", 200, NULL);
    assert_int_equal(run_and_count(SDBS_OK), 200);
    assert_in_range(count_accepted("PutAttributes"), 200, 200);
    assert_in_range(count_accepted("BatchDeleteAttributes"), 8, 9);
}

TEST(a_lost_batch_leaves_each_of_its_writes_in_doubt)
{
    start_throttled(true, true);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "BatchPutAttributes", .times = 1000);
    for (size_t i = 0; i < 20; i++) {
        char item[32];

        snprintf(item, sizeof(item), "i%zu", i);
        submit(item, "1", SDBS_CALL_OPTIONS(.timeout_ms = 300));
    }
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .times = 1000);
    assert_int_equal(run_and_count(SDBS_OK), 0);
    sdbs_mock_clear_script(mock);

    size_t doubted = 0;
    for (size_t i = 0; i < 20; i++)
        doubted += outcomes[i].may_have_applied;
    assert_in_range(table_item_count(), 15, 20);
    assert_int_equal(doubted, table_item_count());
}

static void wait_for_a_batch(void)
{
    for (int i = 0; i < 1000 && count_requests("BatchPutAttributes", NULL) == 0; i++)
        OK(sdbs_loop_poll(loop, 5, &err));
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 1);
}

TEST(cancelling_any_write_of_a_batch_ends_only_that_one)
{
    start_throttled(true, false);
    for (size_t cancelled = 0; cancelled < 10; cancelled++) {
        SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "BatchPutAttributes", .delay_ms = 500);
        sdbs_mock_clear_log(mock);
        submit_many("i", 10, "1");
        wait_for_a_batch();

        size_t was_pending = sdbs_loop_cancel(loop, &outcomes[cancelled]);
        assert_int_equal(run_and_count(SDBS_OK), 10 - was_pending);
        assert_int_equal(outcomes[cancelled].may_have_applied, was_pending);
    }
}

TEST(closing_the_loop_ends_the_writes_of_a_batch_in_doubt)
{
    size_t doubted = 0;

    start_throttled(true, false);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "BatchPutAttributes", .delay_ms = 500);
    submit_many("i", 100, "1");
    wait_for_a_batch();
    sdbs_loop_close(loop);
    loop = NULL;
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(outcomes[i].calls, 1);
        doubted += outcomes[i].may_have_applied;
    }
    assert_int_equal(doubted, SDBS_MAX_BATCH_ITEMS);
}

TEST(a_queue_longer_than_the_lease_is_combined_to_its_end)
{
    start_throttled(true, true);
    set_mock("fault=503=0.05");
    set_mock("fault=drop-reply=0.03");
    submit_many("i", MOST_WRITES, "1");
    assert_int_equal(run_and_count(SDBS_OK), MOST_WRITES);
    assert_in_range(count_accepted("BatchPutAttributes") + count_accepted("PutAttributes"),
                    MOST_WRITES / SDBS_MAX_BATCH_ITEMS, 160);
    assert_int_equal(table_item_count(), MOST_WRITES);
}

/* Each would otherwise use one of the domain's turns to learn it, and hold up the writes behind it.
 */
TEST(plain_writes_that_wait_learn_of_an_adoption_together)
{
    enum {
        WRITES = 1000,
        DIRECTORY_LEASE_MS = 10000
    };
    sdbs_client *other = open_client((sdbs_client_options){0});
    char item[16];
    size_t refused = 0;

    start_throttled(true, false);
    set_mock("write-rate=2");
    for (int i = 0; i < WRITES; i++) {
        snprintf(item, sizeof(item), "i%d", i);
        submit(item, "1", SDBS_CALL_OPTIONS(.outside_tables = true, .timeout_ms = 30000));
    }
    while (outcomes[0].calls == 0)
        sdbs_loop_poll(loop, 100, NULL);
    OK(sdbs_table_adopt_hashed(other, DOMAIN, (const char *const[]){DOMAIN}, 1, NULL, NULL, &err));
    sdbs_client_close(other);

    size_t stored = run_and_count(SDBS_OK);
    for (size_t i = 0; i < WRITES; i++)
        refused += outcomes[i].status == SDBS_ERR_IS_TABLE && !outcomes[i].may_have_applied;
    assert_in_range(refused, WRITES / 10, WRITES - 1);
    assert_int_equal(stored + refused, WRITES);

    OK(sdbs_domain_delete_item(client, DOMAIN, "i0", NULL, &err));

    const sdbs_mock_log *log = read_log();
    assert_in_range(log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms, 0,
                    DIRECTORY_LEASE_MS);
}

/* Each item gets puts of rising values, with a delete and conditional puts among them. */
static void write_each_item_in_order(bool has_table)
{
    enum {
        ITEMS = 30,
        ROUNDS = 9
    };
    char item[16];
    char value[16];
    char previous[16];

    start_throttled(true, has_table);
    set_mock("fault=503=0.2");
    for (int round = 0; round < ROUNDS; round++) {
        const sdbs_call_options *if_previous =
            SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", previous));

        snprintf(value, sizeof(value), "%d", round);
        snprintf(previous, sizeof(previous), "%d", round - 1);
        for (int i = 0; i < ITEMS; i++) {
            snprintf(item, sizeof(item), "i%d", i);
            submit(item, round == 3 ? NULL : value, round == 2 || round == 6 ? if_previous : NULL);
        }
    }
    assert_int_equal(run_and_count(SDBS_OK), ITEMS * ROUNDS);
    assert_true(count_accepted("BatchPutAttributes") > 0);
    for (int i = 0; i < ITEMS; i++) {
        snprintf(item, sizeof(item), "i%d", i);
        if (has_table)
            assert_in_table(item, "a=8");
        else
            assert_stored(DOMAIN, item, "a=8");
    }
}

TEST(one_items_writes_keep_their_order_in_a_domain)
{
    write_each_item_in_order(false);
}

TEST(one_items_writes_keep_their_order_in_a_table)
{
    write_each_item_in_order(true);
}

TEST(a_write_that_gives_up_waiting_for_its_item_lets_no_later_one_pass)
{
    start(true, true);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .times = 3);
    submit("i", "1", NULL);

    outcome *cancelled = submit("i", "2", NULL);
    const outcome *late = submit("i", "3", SDBS_CALL_OPTIONS(.timeout_ms = 1));
    submit("i", "4", SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "1")));
    assert_int_equal(sdbs_loop_cancel(loop, cancelled), 1);
    assert_int_equal(run_and_count(SDBS_OK), 2);
    assert_int_equal(cancelled->status, SDBS_ERR_CANCELLED);
    assert_int_equal(late->status, SDBS_ERR_TIMEOUT);
    assert_false(cancelled->may_have_applied || late->may_have_applied);
    assert_in_table("i", "a=4");
}

TEST(a_batch_waits_for_each_of_its_items_and_holds_them_all)
{
    const sdbs_attr attr = {"a", 1, "2", 1, SDBS_PUT_REPLACE};
    const sdbs_batch_item items[] = {{"i", 1, &attr, 1}, {"j", 1, &attr, 1}};

    start(true, true);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .times = 3);
    submit("i", "1", NULL);
    outcomes[submitted] = (outcome){0};
    OK(sdbs_loop_submit(loop,
                        SDBS_OP(SDBS_OP_TABLE_BATCH_PUT, .table = table, .items = items,
                                .item_count = COUNT(items)),
                        keep_outcome, &outcomes[submitted++], &err));
    submit("j", "3", SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "2")));
    assert_int_equal(run_and_count(SDBS_OK), 3);
    assert_in_table("i", "a=2");
    assert_in_table("j", "a=3");
}

/* Each reply is scripted, so that the mock needs none of the domains. */
static void use_other_domains(size_t count, bool exist)
{
    for (size_t i = 0; i < count; i++) {
        char domain[32];
        sdbs_item *item = NULL;

        snprintf(domain, sizeof(domain), "other%zu", i);
        if (exist)
            SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200,
                   .body = "<GetAttributesResponse><GetAttributesResult/></GetAttributesResponse>");
        assert_int_equal(sdbs_domain_get(&item, client, domain, "x", NULL, NULL),
                         exist ? SDBS_ERR_NOT_FOUND : SDBS_ERR_NO_SUCH_DOMAIN);
    }
}

static void write_to_two_domains_after_many_others(bool others_exist)
{
    static const char *const domains[] = {"first", "second"};
    const sdbs_attr attr = SDBS_ATTR("a", "1");

    for (size_t i = 0; i < COUNT(domains); i++)
        OK(sdbs_domain_create(client, domains[i], NULL, &err));
    start(true, false);
    use_other_domains(MOST_RECORDS, others_exist);
    set_mock("write-rate=25");
    sdbs_mock_clear_log(mock);
    for (; submitted < 200; submitted++) {
        char item[32];

        snprintf(item, sizeof(item), "i%zu", submitted);
        outcomes[submitted] = (outcome){0};
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = domains[submitted % 2],
                                    .item = item, .attrs = &attr, .attr_count = 1),
                            keep_outcome, &outcomes[submitted], &err));
    }
    assert_int_equal(run_and_count(SDBS_OK), 200);
    assert_int_equal(count_accepted("BatchPutAttributes") > 0, !others_exist);
    for (size_t i = 0; i < 200; i++) {
        char item[32];

        snprintf(item, sizeof(item), "i%zu", i);
        assert_stored(domains[i % 2], item, "a=1");
    }
}

TEST(domains_that_the_client_has_no_room_for_are_not_combined)
{
    write_to_two_domains_after_many_others(true);
}

TEST(absent_domains_leave_room_for_real_ones)
{
    write_to_two_domains_after_many_others(false);
}

static void reshard(void *data)
{
    sdbs_status *status = data;

    *status = sdbs_table_reshard(table, 4, NULL, NULL);
}

static void write_through_a_reshard(bool combines)
{
    sdbs_status status = SDBS_DONE;
    size_t rounds = 0;

    start_throttled(combines, true);

    test_thread *migrator = start_thread(reshard, &status);
    char value[16];
    char wanted[32];

    while (status == SDBS_DONE && rounds < 200) {
        snprintf(value, sizeof(value), "%zu", rounds++);
        submit_many("i", 200, value);
        assert_int_equal(run_and_count(SDBS_OK), 200);
    }
    join_thread(migrator);
    assert_int_equal(status, SDBS_OK);
    assert_in_range(rounds, combines ? 10 : 1, 199);
    snprintf(wanted, sizeof(wanted), "a=%s", value);
    for (size_t i = 0; i < 200; i++) {
        snprintf(value, sizeof(value), "i%zu", i);
        assert_in_table(value, wanted);
    }
}

TEST(combined_writes_go_on_through_a_reshard)
{
    write_through_a_reshard(true);
}

/* Those that wait for a retry at a journal that is gone must notice that the layout has changed. */
TEST(single_writes_go_on_through_a_reshard)
{
    write_through_a_reshard(false);
}

#undef CASE
#define CASE(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_idle_domain_gets_single_writes),
        CASE(without_the_option_nothing_is_combined),
        CASE(waiting_puts_and_deletes_go_in_batches_of_their_kind),
        CASE(a_burst_is_combined_before_its_domain_is_paced),
        CASE(a_conditional_write_goes_alone),
        CASE(a_bad_write_fails_alone_and_costs_few_turns),
        CASE(large_writes_stay_within_a_batchs_size),
        CASE(where_batches_are_denied_writes_go_singly),
        CASE(a_lost_batch_leaves_each_of_its_writes_in_doubt),
        CASE(cancelling_any_write_of_a_batch_ends_only_that_one),
        CASE(closing_the_loop_ends_the_writes_of_a_batch_in_doubt),
        CASE(a_queue_longer_than_the_lease_is_combined_to_its_end),
        CASE(plain_writes_that_wait_learn_of_an_adoption_together),
        CASE(one_items_writes_keep_their_order_in_a_domain),
        CASE(one_items_writes_keep_their_order_in_a_table),
        CASE(a_write_that_gives_up_waiting_for_its_item_lets_no_later_one_pass),
        CASE(a_batch_waits_for_each_of_its_items_and_holds_them_all),
        CASE(domains_that_the_client_has_no_room_for_are_not_combined),
        CASE(absent_domains_leave_room_for_real_ones),
        CASE(combined_writes_go_on_through_a_reshard),
        CASE(single_writes_go_on_through_a_reshard),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
