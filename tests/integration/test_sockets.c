/* The limit on a client's sockets, by what the process really has open. */
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum {
    OWN = 2, /* sockets that each loop counts for itself */
    DOMAINS = 12,
    MANY = 40,
    THREADS = 8,
    DESCRIPTORS = 1024
};

static size_t connections_to(const sdbs_mock *server)
{
    unsigned long port = strtoul(strrchr(sdbs_mock_url(server), ':') + 1, NULL, 10);
    size_t count = 0;

    for (int fd = 0; fd < DESCRIPTORS; fd++) {
        struct sockaddr_in peer = {0};
        socklen_t size = sizeof(peer);

        count += getpeername(fd, (struct sockaddr *)&peer, &size) == 0 &&
                 peer.sin_family == AF_INET && ntohs(peer.sin_port) == port;
    }
    return count;
}

static void count_success(sdbs_result *result, void *data)
{
    *(size_t *)data += result->status == SDBS_OK;
}

/* It makes no assertion, so that the child of a fork can call it. */
static bool put_many(sdbs_loop *loop)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    size_t successes = 0;

    for (size_t i = 0; i < MANY; i++)
        sdbs_loop_submit(loop,
                         SDBS_OP(.kind = SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = "item",
                                 .attrs = &pair, .attr_count = 1),
                         count_success, &successes, NULL);
    return sdbs_loop_run(loop, NULL) == SDBS_OK && successes == MANY;
}

static sdbs_loop *open_busy_loop(void)
{
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    assert_true(put_many(loop));
    return loop;
}

static bool count_table(sdbs_table *counted)
{
    uint64_t count = 1;

    return sdbs_table_count(&count, counted, SDBS_QUERY("select count(*) from " TABLE), NULL,
                            NULL) == SDBS_OK &&
           count == 0;
}

TEST(a_loop_keeps_what_the_limit_allows)
{
    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});

    sdbs_loop *loop = open_busy_loop();
    assert_int_equal(connections_to(mock), 10);
    sdbs_loop_close(loop);
    assert_int_equal(connections_to(mock), 0);
}

TEST(a_loop_that_is_not_run_holds_up_no_other)
{
    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});

    sdbs_loop *stopped = open_busy_loop();
    sdbs_loop *other = open_busy_loop();
    assert_int_equal(connections_to(mock), 10 + 1);
    sdbs_loop_close(stopped);
    assert_true(put_many(other));
    assert_int_equal(connections_to(mock), 10);
    sdbs_loop_close(other);
}

TEST(a_loop_gives_back_what_is_over_the_limit)
{
    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});

    sdbs_loop *first = open_busy_loop();
    sdbs_loop *second = open_busy_loop();
    assert_true(put_many(first));
    assert_int_equal(connections_to(mock), 10 - OWN);
    sdbs_loop_close(first);
    sdbs_loop_close(second);
}

TEST(the_idle_connections_of_blocking_calls_make_room)
{
    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});
    create_table(DOMAINS);
    assert_true(count_table(table));
    assert_true(connections_to(mock) > 0);

    sdbs_loop *loop = open_busy_loop();
    assert_int_equal(connections_to(mock), 10);
    sdbs_loop_close(loop);
    assert_int_equal(connections_to(mock), 0);
}

TEST(waiters_take_sockets_that_come_free_during_a_slow_request)
{
    size_t successes = 0;
    sdbs_loop *loop = NULL;
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    const sdbs_op *put = SDBS_OP(.kind = SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = "item",
                                 .attrs = &pair, .attr_count = 1);

    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});

    sdbs_loop *stopped = open_busy_loop();
    sdbs_mock_clear_log(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .delay_ms = 60000);
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, put, count_success, &successes, &err));
    OK(sdbs_loop_submit(loop, put, count_success, &successes, &err));
    while (count_requests(NULL, NULL) == 0)
        OK(sdbs_loop_poll(loop, 1, &err));
    sdbs_loop_close(stopped);
    while (successes == 0)
        OK(sdbs_loop_poll(loop, 100, &err));
    assert_int_equal(count_requests(NULL, NULL), 2);
    sdbs_loop_close(loop);
}

static void count_often(void *failures)
{
    for (size_t i = 0; i < 5; i++)
        *(atomic_size_t *)failures += !count_table(table);
}

TEST(threads_share_the_limit)
{
    test_thread *threads[THREADS];
    atomic_size_t failures = 0;

    replace_client((sdbs_client_options){.max_sockets = MANY});
    create_table(DOMAINS);
    set_mock("latency-ms=5");
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(count_often, &failures);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    assert_int_equal(failures, 0);
    assert_in_range(connections_to(mock), 1, MANY + THREADS);
}

TEST(two_endpoints_share_the_limit)
{
    sdbs_mock *far = NULL;

    assert_true(sdbs_mock_start(&far, NULL, NULL));

    const sdbs_location location = {
        "far", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(far), .access_key_id = "test",
                                   .secret_access_key = "test", .proxy = "")};
    replace_client((sdbs_client_options){
        .max_sockets = 10 + OWN, .locations = &location, .location_count = 1});
    create_table_with((sdbs_table_options){
        .domains = DOMAINS, .locations = (const char *[]){"far"}, .location_count = 1});
    assert_true(count_table(table));
    assert_true(connections_to(far) > 0);
    assert_true(connections_to(mock) + connections_to(far) <= 10);
    sdbs_mock_stop(far);
}

TEST(the_child_of_a_fork_has_a_limit_of_its_own)
{
    int status = -1;

    replace_client((sdbs_client_options){.max_sockets = 10 + OWN});

    sdbs_loop *loop = open_busy_loop();
    pid_t child = fork();
    if (child == 0) {
        sdbs_loop_close(loop);
        _exit(sdbs_loop_open(&loop, client, NULL) == SDBS_OK && put_many(loop)
                  ? (int)connections_to(mock)
                  : 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), 10 + 10);
    sdbs_loop_close(loop);
}

static void set_descriptor_limit(rlim_t *most)
{
    struct rlimit limit;

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){*most, limit.rlim_max}), 0);
    *most = limit.rlim_cur;
}

TEST(the_default_follows_the_limit_on_open_files)
{
    rlim_t limit = 50;

    set_descriptor_limit(&limit);
    replace_client((sdbs_client_options){0});
    set_descriptor_limit(&limit);

    sdbs_loop *loop = open_busy_loop();
    assert_int_equal(connections_to(mock), 30 - OWN);
    sdbs_loop_close(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_loop_keeps_what_the_limit_allows),
        CASE(a_loop_that_is_not_run_holds_up_no_other),
        CASE(a_loop_gives_back_what_is_over_the_limit),
        CASE(the_idle_connections_of_blocking_calls_make_room),
        CASE(waiters_take_sockets_that_come_free_during_a_slow_request),
        CASE(threads_share_the_limit),
        CASE(two_endpoints_share_the_limit),
        CASE(the_child_of_a_fork_has_a_limit_of_its_own),
        CASE(the_default_follows_the_limit_on_open_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
