/* Cancelling operations on a loop, and the rules of a loop with hooks. */
#include "fixture.h"

enum {
    FOREVER_MS = 600000
};

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    bool may_have_applied;
    bool has_id;
} outcome;

static sdbs_loop *loop;

static void record(sdbs_result *result, void *data)
{
    outcome *out = data;

    *out = (outcome){out->calls + 1, result->status, sdbs_error_may_have_applied(result->error),
                     result->id != NULL};
}

static void submit_insert(outcome *out)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");

    OK(sdbs_loop_submit(
        loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &attr, .attr_count = 1),
        record, out, &err));
}

static void poll_until_sent(const char *action, const char *domain, size_t count)
{
    for (int i = 0; i < 3000 && count_requests(action, domain) < count; i++)
        OK(sdbs_loop_poll(loop, 10, &err));
    assert_true(count_requests(action, domain) >= count);
}

static void cancel_and_close(outcome *out)
{
    assert_int_equal(sdbs_loop_cancel(loop, out), 1);
    assert_int_equal(sdbs_loop_cancel(loop, out), 0);
    assert_int_equal(out->calls, 0);
    OK(sdbs_loop_poll(loop, 0, &err));
    assert_int_equal(out->calls, 1);
    assert_int_equal(out->status, SDBS_ERR_CANCELLED);
    sdbs_loop_close(loop);
    assert_int_equal(out->calls, 1);
}

TEST(before_it_is_sent_nothing_is_stored_and_others_go_on)
{
    outcome cancelled = {0};
    outcome other = {0};

    create_table(1);
    OK(sdbs_loop_open(&loop, client, &err));
    submit_insert(&cancelled);
    submit_insert(&cancelled);
    submit_insert(&other);
    assert_int_equal(sdbs_loop_cancel(loop, &cancelled), 2);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(cancelled.calls, 2);
    assert_int_equal(cancelled.status, SDBS_ERR_CANCELLED);
    assert_false(cancelled.may_have_applied || cancelled.has_id);
    assert_int_equal(other.status, SDBS_OK);
    assert_int_equal(table_item_count(), 1);
    sdbs_loop_close(loop);
}

TEST(in_flight_a_write_may_have_applied)
{
    outcome out = {0};

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = TABLE "_A", .delay_ms = FOREVER_MS);
    OK(sdbs_loop_open(&loop, client, &err));
    submit_insert(&out);
    poll_until_sent("PutAttributes", TABLE "_A", 1);
    cancel_and_close(&out);
    assert_true(out.may_have_applied && out.has_id);
}

TEST(between_retries)
{
    outcome out = {0};

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = 1000);
    OK(sdbs_loop_open(&loop, client, &err));
    submit_insert(&out);
    poll_until_sent("PutAttributes", TABLE "_A", 4);
    OK(sdbs_loop_poll(loop, 10, &err));
    cancel_and_close(&out);
}

TEST(a_wait_for_shared_work_ends_for_that_operation_alone)
{
    outcome first = {0};
    outcome second = {0};

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = "sdbshard", .delay_ms = 300);
    OK(sdbs_loop_open(&loop, client, &err));
    submit_insert(&first);
    submit_insert(&second);
    OK(sdbs_loop_poll(loop, 0, &err));
    assert_int_equal(sdbs_loop_cancel(loop, &first), 1);
    OK(sdbs_loop_poll(loop, 0, &err));
    assert_int_equal(first.status, SDBS_ERR_CANCELLED);
    assert_int_equal(second.calls, 0);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(second.status, SDBS_OK);
    sdbs_loop_close(loop);
}

TEST(shared_work_ends_with_the_last_operation)
{
    outcome out = {0};

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = "sdbshard", .delay_ms = FOREVER_MS);
    sdbs_mock_clear_log(mock);
    OK(sdbs_loop_open(&loop, client, &err));
    submit_insert(&out);
    poll_until_sent("GetAttributes", "sdbshard", 1);
    assert_int_equal(sdbs_loop_cancel(loop, &out), 1);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(count_requests(NULL, NULL), 1);
    sdbs_loop_close(loop);
}

TEST(a_select_stops_on_all_its_domains)
{
    outcome out = {0};

    create_table(5);
    size_t earlier = count_requests("Select", NULL);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "Select", .skip = 1, .times = 4,
           .delay_ms = FOREVER_MS);
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(
        loop,
        SDBS_OP(SDBS_OP_TABLE_SELECT, .table = table, .query = SDBS_QUERY("select * from " TABLE)),
        record, &out, &err));
    poll_until_sent("Select", NULL, earlier + 5);
    cancel_and_close(&out);
}

static int watched;
static int64_t timer_ms;

static void watch(int fd, unsigned events, void *data)
{
    (void)data;
    watched = events ? fd : -1;
}

static void set_timer(int64_t wait_ms, void *data)
{
    (void)data;
    timer_ms = wait_ms;
}

TEST(a_hooked_loop_never_waits_and_leaves_nothing_behind)
{
    outcome out = {0};

    create_table(1);
    set_mock("latency-ms=600000");
    watched = -1;
    timer_ms = -1;
    FAILS(sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(watch), &err), SDBS_ERR_INVALID,
          "NULL");
    OK(sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(watch, set_timer), &err));
    FAILS(sdbs_loop_run(loop, &err), SDBS_ERR_MISUSE, "your own event loop");
    submit_insert(&out);
    assert_int_equal(timer_ms, 0);
    for (int i = 0; i < 10 && watched < 0; i++)
        OK(sdbs_loop_on_timer(loop, &err));
    assert_true(watched >= 0 && timer_ms >= 0);
    sdbs_loop_close(loop);
    assert_int_equal(out.status, SDBS_ERR_CANCELLED);
    assert_true(watched < 0 && timer_ms < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(before_it_is_sent_nothing_is_stored_and_others_go_on),
        CASE(in_flight_a_write_may_have_applied),
        CASE(between_retries),
        CASE(a_wait_for_shared_work_ends_for_that_operation_alone),
        CASE(shared_work_ends_with_the_last_operation),
        CASE(a_select_stops_on_all_its_domains),
        CASE(a_hooked_loop_never_waits_and_leaves_nothing_behind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
