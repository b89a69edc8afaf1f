/* A callback that closes its own loop or bulk writer. The sanitizers see any use after that. */
#include <poll.h>

#include "fixture.h"

enum {
    WRITES = 200
};

static sdbs_loop *loop;
static sdbs_bulk *bulk;
static size_t calls[WRITES];
static size_t stored;
static size_t cancelled;

static void count(size_t index, sdbs_status status)
{
    assert_true(status == SDBS_OK || status == SDBS_ERR_CANCELLED);
    calls[index]++;
    stored += status == SDBS_OK;
    cancelled += status == SDBS_ERR_CANCELLED;
}

static void start(void)
{
    memset(calls, 0, sizeof(calls));
    stored = cancelled = 0;
    replace_client((sdbs_client_options){.max_connections = 2});
    create_table(1);
}

static void assert_each_ended_once(size_t accepted)
{
    for (size_t i = 0; i < WRITES; i++)
        assert_int_equal(calls[i], i < accepted);
    assert_true(stored > 0);
    assert_true(cancelled > 0);
}

/* Every callback closes, so the later ones also show that closing again is harmless. */
static void close_loop(sdbs_result *result, void *data)
{
    count((size_t)((size_t *)data - calls), result->status);
    sdbs_loop_close(loop);
    FAILS(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_LIST), close_loop, data, &err),
          SDBS_ERR_CANCELLED, "closing");
}

static void submit_inserts(void)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");

    for (size_t i = 0; i < WRITES; i++)
        OK(sdbs_loop_submit(
            loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &attr, .attr_count = 1),
            close_loop, &calls[i], &err));
}

TEST(a_callback_closes_the_loop_that_runs_it)
{
    start();
    OK(sdbs_loop_open(&loop, client, &err));
    submit_inserts();
    assert_int_equal(sdbs_loop_run(loop, NULL), SDBS_OK);
    assert_each_ended_once(WRITES);
}

TEST(a_callback_closes_the_loop_that_is_polled)
{
    start();
    OK(sdbs_loop_open(&loop, client, &err));
    submit_inserts();
    for (size_t polls = 0; stored == 0 && polls < 10000; polls++)
        assert_int_equal(sdbs_loop_poll(loop, 100, NULL), SDBS_OK);
    assert_each_ended_once(WRITES);
}

TEST(a_callback_closes_the_loop_that_is_closing)
{
    start();
    OK(sdbs_loop_open(&loop, client, &err));
    submit_inserts();
    sdbs_loop_close(loop);
    assert_int_equal(cancelled, WRITES);
}

static struct pollfd watched[8];
static int64_t timer_ms;

static void watch(int fd, unsigned events, void *data)
{
    struct pollfd *slot = NULL;

    (void)data;
    for (size_t i = 0; i < COUNT(watched); i++) {
        if (watched[i].fd == fd || (!slot && watched[i].fd < 0))
            slot = &watched[i];
    }
    if (slot)
        *slot = (struct pollfd){events ? fd : -1, (short)((events & SDBS_READABLE ? POLLIN : 0) |
                                                          (events & SDBS_WRITABLE ? POLLOUT : 0))};
}

static void set_timer(int64_t wait_ms, void *data)
{
    (void)data;
    timer_ms = wait_ms;
}

static void run_hooked_once(void)
{
    poll(watched, COUNT(watched), timer_ms < 0 || timer_ms > 10 ? 10 : (int)timer_ms);
    for (size_t i = 0; i < COUNT(watched); i++) {
        if (watched[i].revents) {
            assert_int_equal(
                sdbs_loop_on_socket(loop, watched[i].fd, SDBS_READABLE | SDBS_WRITABLE, NULL),
                SDBS_OK);
            return;
        }
    }
    timer_ms = -1; /* it fires once */
    assert_int_equal(sdbs_loop_on_timer(loop, NULL), SDBS_OK);
}

TEST(a_callback_closes_a_loop_with_hooks)
{
    start();
    for (size_t i = 0; i < COUNT(watched); i++)
        watched[i].fd = -1;
    OK(sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(watch, set_timer), &err));
    submit_inserts();
    for (size_t turns = 0; stored == 0 && turns < 10000; turns++)
        run_hooked_once();
    assert_each_ended_once(WRITES);
    assert_true(timer_ms < 0);
    for (size_t i = 0; i < COUNT(watched); i++)
        assert_int_equal(watched[i].fd, -1);
}

static void close_bulk(const sdbs_bulk_result *result, void *data)
{
    (void)data;
    count(result->index, result->status);
    sdbs_bulk_close(bulk);
    FAILS(sdbs_bulk_flush(bulk, &err), SDBS_ERR_MISUSE, "closing");
}

/* They are all to one item, so only the first is sent before the callback. */
static sdbs_status put_again(const sdbs_id *id)
{
    return sdbs_bulk_put(bulk, id->text, PAIR("a", "2"), NULL);
}

TEST(a_callback_closes_the_bulk_writer_in_a_flush)
{
    start();

    const sdbs_id id = insert(table, "1");
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = close_bulk), &err));
    for (size_t i = 0; i < WRITES; i++)
        assert_int_equal(put_again(&id), SDBS_OK);
    assert_int_equal(sdbs_bulk_flush(bulk, NULL), SDBS_ERR_CANCELLED);
    assert_each_ended_once(WRITES);
}

TEST(a_callback_closes_the_bulk_writer_while_a_write_waits_for_room)
{
    start();

    const sdbs_id id = insert(table, "1");
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = close_bulk, .max_pending = 5),
                      &err));
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(put_again(&id), SDBS_OK);
    assert_int_equal(put_again(&id), SDBS_ERR_CANCELLED);
    assert_each_ended_once(5);
}

TEST(a_callback_closes_the_bulk_writer_that_is_closing)
{
    start();

    const sdbs_id id = insert(table, "1");
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = close_bulk), &err));
    for (size_t i = 0; i < WRITES; i++)
        assert_int_equal(put_again(&id), SDBS_OK);
    sdbs_bulk_close(bulk);
    assert_int_equal(cancelled, WRITES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_callback_closes_the_loop_that_runs_it),
        CASE(a_callback_closes_the_loop_that_is_polled),
        CASE(a_callback_closes_the_loop_that_is_closing),
        CASE(a_callback_closes_a_loop_with_hooks),
        CASE(a_callback_closes_the_bulk_writer_in_a_flush),
        CASE(a_callback_closes_the_bulk_writer_while_a_write_waits_for_room),
        CASE(a_callback_closes_the_bulk_writer_that_is_closing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
