/* Reads that are sent twice. These count on a clock that no load can stretch. */
#include "fixture.h"

enum {
    READS_PER_HEDGE = 25,
    SHORT_MS = 1000 /* a deadline that a slow reply misses */
};

static sdbs_status get(uint32_t timeout_ms)
{
    sdbs_item *item = NULL;
    sdbs_status status = sdbs_domain_get(&item, client, DOMAIN, "i",
                                         SDBS_CALL_OPTIONS(.timeout_ms = timeout_ms), &err);

    if (status == SDBS_OK)
        assert_pairs(item, "a=1");
    sdbs_item_free(item);
    return status;
}

static void earn_hedges(size_t count)
{
    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err));
    for (size_t i = 0; i < count * READS_PER_HEDGE; i++)
        OK(get(0));
    sdbs_mock_clear_log(mock);
}

static sdbs_domain_stats counters(void)
{
    sdbs_stats *stats = NULL;

    OK(sdbs_client_stats(&stats, client, &err));
    sdbs_domain_stats found = *sdbs_stats_at(stats, 0);
    sdbs_stats_free(stats);
    return found;
}

TEST(a_late_get_is_sent_again_and_counted)
{
    earn_hedges(1);
    sdbs_domain_stats before = counters();

    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(100));
    assert_int_equal(read_log()->count, 2);
    assert_int_equal(counters().requests, before.requests + 2);
    assert_int_equal(counters().retries, before.retries + 1);
}

TEST(each_hedge_has_to_be_earned)
{
    earn_hedges(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(SHORT_MS));
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    FAILS(get(SHORT_MS), SDBS_ERR_TIMEOUT, "");
    assert_int_equal(read_log()->count, 3);
}

TEST(it_can_be_turned_off)
{
    replace_client((sdbs_client_options){.no_hedging = true});
    earn_hedges(2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(0));
    assert_int_equal(read_log()->count, 1);
}

TEST(a_write_is_never_hedged)
{
    earn_hedges(2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err));
    assert_int_equal(read_log()->count, 1);
}

TEST(a_hedge_keeps_to_the_limit_on_connections)
{
    replace_client((sdbs_client_options){.max_connections = 1});
    earn_hedges(2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(0));
    assert_int_equal(read_log()->count, 1);
}

TEST(the_delay_follows_the_usual_latency)
{
    set_mock("latency-ms=200");
    earn_hedges(2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .delay_ms = 150);
    OK(get(0));
    assert_int_equal(read_log()->count, 1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(800));
}

TEST(if_either_fails_the_other_still_counts)
{
    replace_client((sdbs_client_options){.max_attempts = 1, .max_connections = 2});
    earn_hedges(3);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503);
    OK(get(0));
    assert_int_equal(counters().throttles, 1);

    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .delay_ms = 100);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    OK(get(0));

    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .delay_ms = 100, .times = 2);
    FAILS(get(0), SDBS_ERR_SERVICE, "InternalError");
    assert_int_equal(read_log()->count, 6);
}

TEST(the_deadline_ends_both)
{
    earn_hedges(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW, .times = 2);
    FAILS(get(SHORT_MS), SDBS_ERR_TIMEOUT, "");
    assert_int_equal(read_log()->count, 2);
}

static void keep_status(sdbs_result *result, void *data)
{
    *(sdbs_status *)data = result->status;
}

static sdbs_loop *start_get(sdbs_status *status)
{
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_GET, .domain = DOMAIN, .item = "i"),
                        keep_status, status, &err));
    return loop;
}

TEST(cancelling_or_closing_ends_both)
{
    earn_hedges(2);
    for (size_t closes = 0; closes <= 1; closes++) {
        sdbs_status status = SDBS_OK;

        SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW, .times = 2);
        sdbs_loop *loop = start_get(&status);
        while (read_log()->count < 2 * (closes + 1) && sdbs_loop_pending(loop) > 0)
            OK(sdbs_loop_poll(loop, 10, &err));
        if (!closes) {
            assert_int_equal(sdbs_loop_cancel(loop, &status), 1);
            OK(sdbs_loop_run(loop, &err));
        }
        sdbs_loop_close(loop);
        assert_int_equal(status, SDBS_ERR_CANCELLED);
    }
}

TEST(a_reply_that_waits_for_its_caller_is_not_late)
{
    sdbs_status status = SDBS_ERR_CANCELLED;

    set_mock("latency-ms=20");
    earn_hedges(2);
    sdbs_loop *loop = start_get(&status);
    while (read_log()->count == 0)
        OK(sdbs_loop_poll(loop, 1, &err));
    sleep_ms(500);
    uint64_t before = counters().requests;
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(status, SDBS_OK);
    assert_int_equal(counters().requests, before + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_late_get_is_sent_again_and_counted),
        CASE(each_hedge_has_to_be_earned),
        CASE(it_can_be_turned_off),
        CASE(a_write_is_never_hedged),
        CASE(a_hedge_keeps_to_the_limit_on_connections),
        CASE(the_delay_follows_the_usual_latency),
        CASE(if_either_fails_the_other_still_counts),
        CASE(the_deadline_ends_both),
        CASE(cancelling_or_closing_ends_both),
        CASE(a_reply_that_waits_for_its_caller_is_not_late),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
