/* Throttled domains, and the counters and log that show them. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

static char lines[16384];
static sdbs_loop *loop;
static size_t stored;

static void keep_line(const sdbs_log_event *event, void *data)
{
    size_t used = strlen(lines);

    assert_ptr_equal(data, lines);
    snprintf(lines + used, sizeof(lines) - used, "%d [%s] %s\n", event->level, event->domain,
             event->message);
}

static void log_from(sdbs_log_level level, size_t max_connections)
{
    lines[0] = '\0';
    replace_client((sdbs_client_options){.max_connections = max_connections,
                                         .log = keep_line,
                                         .log_level = level,
                                         .log_data = lines});
}

static sdbs_domain_stats stats_of(const char *domain)
{
    sdbs_domain_stats found = {0};
    sdbs_stats *stats = NULL;

    OK(sdbs_client_stats(&stats, client, &err));
    for (size_t i = 0; i < sdbs_stats_count(stats); i++) {
        if (strcmp(sdbs_stats_at(stats, i)->domain, domain) == 0)
            found = *sdbs_stats_at(stats, i);
    }
    assert_null(sdbs_stats_at(stats, sdbs_stats_count(stats)));
    sdbs_stats_free(stats);
    return found;
}

TEST(the_counters_agree_with_the_servers_log)
{
    uint64_t bytes = 0;

    log_from(SDBS_LOG_WARNING, 0);
    sdbs_mock_clear_log(mock);
    set_mock("latency-ms=5");
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .times = 2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500);
    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err));
    assert_stored(DOMAIN, "i", "a=1");

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        bytes += log->requests[i]->body_bytes;

    sdbs_domain_stats stats = stats_of(DOMAIN);
    assert_int_equal(stats.requests, 5);
    assert_int_equal(stats.retries, 3);
    assert_int_equal(stats.throttles, 2);
    assert_int_equal(stats.bytes_sent, bytes);
    assert_in_range(stats.bytes_received, 5 * 200, 5 * 600);
    assert_in_range(stats.max_latency_us, 4000, stats.latency_us - 4 * UINT64_C(4000));
    assert_int_equal((uint64_t)(stats.box_usage * 1e10 + 0.5), 219909 + 93222);
    assert_non_null(strstr(lines, "1 [abc] trying again after attempt 3: PutAttributes on abc "
                                  "failed with InternalError"));
    assert_null(strstr(lines, "HTTP status"));
}

TEST(the_log_tells_of_requests_and_layouts_but_no_secret)
{
    log_from(SDBS_LOG_DEBUG, 0);
    create_table(1);
    OK(sdbs_table_grow(table, 2, NULL, &err));
    assert_non_null(strstr(lines, "-1 [usuarios_A] CreateDomain on usuarios_A: HTTP status 200"));
    assert_non_null(strstr(lines, "with 3 domains\n"));
    assert_null(strstr(lines, "never-shown"));
}

static void count_stored(sdbs_result *result, void *data)
{
    (void)data;
    assert_true(result->status == SDBS_OK || result->status == SDBS_ERR_CANCELLED);
    stored += result->status == SDBS_OK;
}

static void submit_inserts(size_t count)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");

    stored = 0;
    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < count; i++)
        OK(sdbs_loop_submit(
            loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &attr, .attr_count = 1),
            count_stored, NULL, &err));
}

TEST(a_queue_longer_than_the_lease_still_drains)
{
    create_table(1);
    set_mock("write-rate=40");
    submit_inserts(220);
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(stored, 220);
    assert_int_equal(table_item_count(), 220);
    assert_true(stats_of(TABLE "_A").write_rate > 0);
}

static void note_stored(sdbs_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    *(bool *)data = true;
}

TEST(a_throttled_domain_holds_up_no_other)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");
    bool done = false;

    log_from(SDBS_LOG_INFO, 2);
    create_table(1);
    set_mock("write-rate=10");
    submit_inserts(300);
    while (stats_of(TABLE "_A").write_rate <= 0 && sdbs_loop_pending(loop) > 0)
        OK(sdbs_loop_poll(loop, 10, &err));
    OK(sdbs_loop_submit(
        loop,
        SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = "i", .attrs = &attr, .attr_count = 1),
        note_stored, &done, &err));
    while (!done)
        OK(sdbs_loop_poll(loop, 10, &err));
    assert_true(stored < 150);
    assert_int_equal(sdbs_loop_cancel(loop, NULL), 300 - stored);
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
}

static atomic_bool stopping;

static void put_in_haste(void *data)
{
    (void)data;
    while (!stopping) {
        if (sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"),
                            SDBS_CALL_OPTIONS(.timeout_ms = 300), NULL) < 0)
            sleep_ms(20);
    }
}

TEST(more_threads_than_turns_still_get_the_turns)
{
    test_thread *threads[24];
    size_t accepted = 0;

    set_mock("write-rate=10");
    stopping = false;
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(put_in_haste, NULL);
    sleep_ms(3000);
    sdbs_mock_clear_log(mock);
    sleep_ms(1500);
    stopping = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        accepted += log->requests[i]->http_status == 200;
    assert_true(accepted > 0);
}

static void insert_in_bulk(size_t count, size_t max_pending)
{
    sdbs_bulk *bulk = NULL;

    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.max_pending = max_pending), &err));
    for (size_t i = 0; i < count; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    sdbs_mock_clear_script(mock);
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_int_equal(table_item_count(), count);
}

/* On a slow machine the 503s last long enough to count as an outage, and queued inserts leave. */
static void assert_slow_domain_holds(uint64_t least, uint64_t most)
{
    assert_in_range(domain_item_count(TABLE "_B"), has_uneven_time() ? 0 : least, most);
}

TEST(bulk_inserts_pass_over_a_domain_whose_queue_is_full)
{
    create_table(3);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .times = 100000);
    insert_in_bulk(6000, 0);
    assert_slow_domain_holds(300, 400);
}

TEST(also_when_the_writer_has_little_room)
{
    create_table(3);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .times = 100000);
    insert_in_bulk(500, 30);
    assert_slow_domain_holds(10, 10);
}

TEST(a_slow_caller_does_not_wait_for_a_throttled_batch)
{
    sdbs_bulk *bulk = NULL;

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = 100000);
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 0; i < 27; i++) {
        sleep_ms(i < 24 ? 0 : 110);
        OK(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    }
    sdbs_mock_clear_script(mock);
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_counters_agree_with_the_servers_log),
        CASE(the_log_tells_of_requests_and_layouts_but_no_secret),
        CASE(a_queue_longer_than_the_lease_still_drains),
        CASE(a_throttled_domain_holds_up_no_other),
        CASE(more_threads_than_turns_still_get_the_turns),
        CASE(bulk_inserts_pass_over_a_domain_whose_queue_is_full),
        CASE(also_when_the_writer_has_little_room),
        CASE(a_slow_caller_does_not_wait_for_a_throttled_batch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
