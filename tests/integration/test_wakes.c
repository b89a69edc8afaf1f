/* Waking a loop from other threads and from signal handlers, on real sockets. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum {
    FOR_EVER_MS = 3600000, /* a wake that is lost makes the test time out */
    THREADS = 4,
    ROUNDS = 200
};

static sdbs_loop *loop;
static size_t wakes;

static void count_wake(sdbs_loop *woken, void *data)
{
    assert_ptr_equal(woken, loop);
    ++*(size_t *)data;
}

static void open_loop(sdbs_wake_fn *callback, void *data)
{
    wakes = 0;
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_accept_wakes(loop, callback, data, &err));
}

static void poll_until(const size_t *counter, size_t wanted)
{
    while (*counter < wanted)
        OK(sdbs_loop_poll(loop, FOR_EVER_MS, &err));
}

TEST(wakes_that_come_together_share_a_call)
{
    open_loop(count_wake, &wakes);
    for (size_t i = 0; i < 100000; i++)
        sdbs_loop_wake(loop);
    assert_int_equal(wakes, 0);
    poll_until(&wakes, 1);
    OK(sdbs_loop_poll(loop, 1, &err));
    assert_int_equal(wakes, 1);
    assert_int_equal(sdbs_loop_pending(loop), 0);
    OK(sdbs_loop_run(loop, &err));

    sdbs_loop_wake(loop);
    sdbs_loop_close(loop);
    assert_int_equal(wakes, 1);
}

/* Each thread waits for the loop to take what it has offered, so no later wake hides a lost one. */
static atomic_bool offers[THREADS];

static void offer_rounds(void *data)
{
    atomic_bool *offer = data;

    for (size_t i = 0; i < ROUNDS; i++) {
        atomic_store(offer, true);
        sdbs_loop_wake(loop);
        while (atomic_load(offer))
            sleep_ms(0);
    }
}

static void take_offers(sdbs_loop *woken, void *data)
{
    (void)woken;
    for (size_t i = 0; i < THREADS; i++)
        *(size_t *)data += atomic_exchange(&offers[i], false);
}

TEST(no_wake_is_lost_among_threads)
{
    test_thread *threads[THREADS];
    size_t taken = 0;

    open_loop(take_offers, &taken);
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(offer_rounds, &offers[i]);
    poll_until(&taken, (size_t)THREADS * ROUNDS);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    sdbs_loop_close(loop);
}

static const char *item_to_put; /* only the wake orders the two threads' use of it */

static void hand_over(void *data)
{
    sleep_ms(5);
    item_to_put = data;
    sdbs_loop_wake(loop);
}

static void count_success(sdbs_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    ++*(size_t *)data;
}

static void submit_put(sdbs_loop *woken, void *data)
{
    assert_int_equal(sdbs_loop_poll(woken, 0, NULL), SDBS_ERR_MISUSE);
    OK(sdbs_loop_submit(woken,
                        SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = item_to_put,
                                .attrs = &(sdbs_attr)SDBS_ATTR("a", "1"), .attr_count = 1),
                        count_success, data, &err));
}

TEST(another_thread_hands_over_work)
{
    static char name[] = "handed";
    size_t puts_done = 0;

    open_loop(count_wake, &wakes);
    OK(sdbs_loop_accept_wakes(loop, submit_put, &puts_done, &err));

    test_thread *thread = start_thread(hand_over, name);
    poll_until(&puts_done, 1);
    join_thread(thread);
    sdbs_loop_close(loop);
    assert_int_equal(wakes, 0);
    assert_stored(DOMAIN, "handed", "a=1");
}

static void on_signal(int number)
{
    (void)number;
    sdbs_loop_wake(loop); /* NOLINT: the header promises that this is safe */
}

TEST(a_signal_handler_wakes_it)
{
    struct sigaction before;

    open_loop(count_wake, &wakes);
    assert_int_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, &before), 0);
    assert_int_equal(raise(SIGUSR1), 0);
    poll_until(&wakes, 1);
    sigaction(SIGUSR1, &before, NULL);
    sdbs_loop_close(loop);
}

static void close_loop(sdbs_loop *woken, void *data)
{
    sdbs_loop_close(woken);
    assert_int_equal(sdbs_loop_accept_wakes(woken, count_wake, data, NULL), SDBS_ERR_MISUSE);
    ++*(size_t *)data;
}

static void watch(int fd, unsigned events, void *data)
{
    *(struct pollfd *)data = (struct pollfd){events ? fd : -1, POLLIN};
}

static void ignore_timer(int64_t wait_ms, void *data)
{
    (void)wait_ms, (void)data;
}

TEST(a_loop_with_hooks_watches_a_descriptor_until_it_closes)
{
    struct pollfd watched = {.fd = -1};

    wakes = 0;
    OK(sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(watch, ignore_timer, &watched), &err));
    OK(sdbs_loop_accept_wakes(loop, count_wake, &wakes, &err));

    int fd = watched.fd;
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    OK(sdbs_loop_on_socket(loop, fd, SDBS_READABLE, &err)); /* a false alarm */
    assert_int_equal(wakes, 0);

    sdbs_loop_wake(loop);
    assert_int_equal(poll(&watched, 1, FOR_EVER_MS), 1);
    OK(sdbs_loop_on_socket(loop, fd, SDBS_READABLE, &err));
    assert_int_equal(wakes, 1);
    assert_int_equal(poll(&watched, 1, 0), 0);

    OK(sdbs_loop_accept_wakes(loop, close_loop, &wakes, &err));
    sdbs_loop_wake(loop);
    OK(sdbs_loop_on_socket(loop, fd, SDBS_READABLE, &err));
    assert_int_equal(wakes, 2);
    assert_int_equal(watched.fd, -1);
    assert_int_equal(fcntl(fd, F_GETFD), -1);
}

TEST(the_child_of_a_fork_does_not_wake_its_parent)
{
    int status = -1;

    open_loop(count_wake, &wakes);

    pid_t child = fork();
    if (child == 0) {
        sdbs_loop_wake(loop);

        bool refused = sdbs_loop_accept_wakes(loop, count_wake, &wakes, NULL) == SDBS_ERR_MISUSE;
        sdbs_loop_close(loop);
        _exit(refused ? 0 : 1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    OK(sdbs_loop_poll(loop, 1, &err));
    assert_int_equal(wakes, 0);
    sdbs_loop_wake(loop);
    poll_until(&wakes, 1);
    sdbs_loop_close(loop);
}

static void count_written(const sdbs_bulk_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    ++*(size_t *)data;
}

static void queue_inserts(sdbs_loop *woken, void *bulk)
{
    (void)woken;
    for (size_t i = 0; i < 24; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    wakes++;
}

TEST(a_wake_feeds_a_bulk_writer_that_a_child_can_only_close)
{
    size_t written = 0;
    sdbs_bulk *bulk = NULL;
    int status = -1;

    create_table(1);
    open_loop(count_wake, &wakes);
    OK(sdbs_bulk_open(&bulk, table,
                      SDBS_BULK_OPTIONS(count_written, &written, .linger_ms = 20, .loop = loop),
                      &err));
    OK(sdbs_loop_accept_wakes(loop, queue_inserts, bulk, &err));
    sdbs_loop_wake(loop);
    poll_until(&wakes, 1);

    pid_t child = fork();
    if (child == 0) {
        bool refused = sdbs_bulk_insert(bulk, PAIR("a", "2"), NULL) == SDBS_ERR_MISUSE;

        sdbs_loop_close(loop);
        sdbs_bulk_close(bulk);
        _exit(refused && written == 0 ? 0 : 1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    poll_until(&written, 24);
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
    assert_int_equal(table_item_count(), 24);
}

TEST(a_refusal_leaves_the_loop_usable)
{
    struct rlimit limit;

    wakes = 0;
    OK(sdbs_loop_open(&loop, client, &err));
    FAILS(sdbs_loop_accept_wakes(NULL, count_wake, &wakes, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_loop_accept_wakes(loop, NULL, &wakes, &err), SDBS_ERR_INVALID, "NULL");
    sdbs_loop_wake(NULL);
    sdbs_loop_wake(loop);

    /* The mock's thread polls a few descriptors, and may not have more than the limit. */
    int first_free = dup(STDERR_FILENO);
    close(first_free);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)first_free, limit.rlim_max}),
                     0);

    forget_error();
    sdbs_status status = sdbs_loop_accept_wakes(loop, count_wake, &wakes, &err);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    expect_status(status, SDBS_ERR_NETWORK, "ulimit -n", __FILE__, __LINE__);

    OK(sdbs_loop_accept_wakes(loop, count_wake, &wakes, &err));
    sdbs_loop_wake(loop);
    poll_until(&wakes, 1);
    sdbs_loop_close(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(wakes_that_come_together_share_a_call),
        CASE(no_wake_is_lost_among_threads),
        CASE(another_thread_hands_over_work),
        CASE(a_signal_handler_wakes_it),
        CASE(a_loop_with_hooks_watches_a_descriptor_until_it_closes),
        CASE(the_child_of_a_fork_does_not_wake_its_parent),
        CASE(a_wake_feeds_a_bulk_writer_that_a_child_can_only_close),
        CASE(a_refusal_leaves_the_loop_usable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
