/* DNS that is slow or fails. This program is its own resolver, so no query leaves it. */
#include <curl/curl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define NAME "simpledb.test"

enum {
    PATIENCE_MS = 20000, /* after which a held look-up ends, so that a frozen test can fail */
    REQUESTS = 64
};

static atomic_bool is_holding;
static atomic_uint started; /* look-ups that can give an IPv4 address */
static atomic_uint held;

typedef struct answer {
    struct addrinfo info;
    struct sockaddr_in address;
} answer;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out)
{
    if (hints->ai_family == AF_INET6)
        return EAI_NONAME;
    /* libcurl 8.16 cancels the thread, which would then count as held for ever. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &(int){0});
    held++;
    started++;
    for (int waited = 0; is_holding && waited < PATIENCE_MS; waited++)
        sleep_ms(1);
    held--;

    answer *self = strcmp(name, NAME) == 0 ? calloc(1, sizeof(*self)) : NULL;
    if (!self)
        return EAI_NONAME;
    self->address.sin_family = AF_INET;
    self->address.sin_port = htons((uint16_t)strtoul(service, NULL, 10));
    self->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    self->info = (struct addrinfo){.ai_family = AF_INET,
                                   .ai_socktype = SOCK_STREAM,
                                   .ai_addrlen = sizeof(self->address),
                                   .ai_addr = (struct sockaddr *)&self->address};
    *out = &self->info;
    return 0;
}

void freeaddrinfo(struct addrinfo *info)
{
    free(info);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void reach_mock_as(const char *name, bool holds)
{
    char url[64];

    snprintf(url, sizeof(url), "http://%s%s", name, strrchr(sdbs_mock_url(mock), ':'));
    replace_client((sdbs_client_options){.endpoint = url, .max_attempts = 1});
    started = 0;
    is_holding = holds;
}

/* http/lookup.h explains the exception. */
static bool shares_lookups(void)
{
    unsigned version = curl_version_info(CURLVERSION_NOW)->version_num;

    return version < CURL_VERSION_BITS(8, 15, 0) || version >= CURL_VERSION_BITS(8, 17, 0);
}

static void assert_one_lookup(void)
{
    if (shares_lookups())
        assert_int_equal(started, 1);
}

static void let_lookups_end(void)
{
    is_holding = false;
    while (held > 0)
        sleep_ms(1);
}

static sdbs_status put(uint32_t timeout_ms)
{
    return sdbs_domain_put(client, DOMAIN, "item", PAIR("a", "1"),
                           SDBS_CALL_OPTIONS(.timeout_ms = timeout_ms), &err);
}

/* Under load, a deadline may pass before the look-up has begun. */
static void time_out_in_a_lookup(void)
{
    const char *cause = shares_lookups() ? "DNS has not answered" : "Resolving timed out";

    do {
        forget_error();
        assert_true(put(50) < 0);
        assert_false(sdbs_error_may_have_applied(err));
        assert_true(started == 0 || held > 0);
    } while (started == 0 || !strstr(sdbs_error_message(err), cause));
}

static void keep_status(sdbs_result *result, void *data)
{
    *(sdbs_status *)data = result->status;
}

static sdbs_loop *submit_puts(sdbs_status statuses[REQUESTS])
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < REQUESTS; i++) {
        statuses[i] = SDBS_DONE;
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(.kind = SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = "item",
                                    .attrs = &pair, .attr_count = 1),
                            keep_status, &statuses[i], &err));
    }
    while (started == 0)
        OK(sdbs_loop_poll(loop, 1, &err));
    return loop;
}

static void run_and_expect(sdbs_loop *loop, const sdbs_status *statuses, size_t count,
                           sdbs_status wanted)
{
    let_lookups_end();
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(statuses[i], wanted);
}

TEST(cold_requests_share_one_lookup)
{
    sdbs_status statuses[REQUESTS];

    reach_mock_as(NAME, true);
    run_and_expect(submit_puts(statuses), statuses, REQUESTS, SDBS_OK);
    assert_one_lookup();
    assert_int_equal(count_requests(NULL, NULL), REQUESTS);
}

TEST(a_cancel_does_not_wait_for_the_lookup)
{
    sdbs_status statuses[REQUESTS];

    reach_mock_as(NAME, true);

    sdbs_loop *loop = submit_puts(statuses);
    assert_int_equal(sdbs_loop_cancel(loop, &statuses[0]), 1);
    while (statuses[0] == SDBS_DONE)
        OK(sdbs_loop_poll(loop, 1, &err));
    assert_int_equal(statuses[0], SDBS_ERR_CANCELLED);
    assert_true(held > 0);
    run_and_expect(loop, statuses + 1, REQUESTS - 1, SDBS_OK);
    assert_int_equal(count_requests(NULL, NULL), REQUESTS - 1);
}

TEST(a_lookup_outlives_a_deadline_and_serves_a_later_call)
{
    reach_mock_as(NAME, true);
    time_out_in_a_lookup();
    time_out_in_a_lookup();
    assert_true(held > 0);
    let_lookups_end();
    OK(put(0));
    assert_one_lookup();
    assert_int_equal(count_requests(NULL, NULL), 1);
}

TEST(closing_does_not_wait_for_the_lookup)
{
    if (!CURL_AT_LEAST_VERSION(7, 87, 0))
        skip();
    reach_mock_as(NAME, true);
    time_out_in_a_lookup();
    replace_client((sdbs_client_options){0});
    assert_true(held > 0);
    let_lookups_end();
}

TEST(an_unknown_name_fails_every_request_that_waited)
{
    sdbs_status statuses[REQUESTS];

    reach_mock_as("unknown.test", true);
    run_and_expect(submit_puts(statuses), statuses, REQUESTS, SDBS_ERR_NETWORK);
    assert_one_lookup();
    FAILS(put(0), SDBS_ERR_NETWORK, "resolve host: unknown.test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(cold_requests_share_one_lookup),
        CASE(a_cancel_does_not_wait_for_the_lookup),
        CASE(a_lookup_outlives_a_deadline_and_serves_a_later_call),
        CASE(closing_does_not_wait_for_the_lookup),
        CASE(an_unknown_name_fails_every_request_that_waited),
    };

    /* c-ares would not ask getaddrinfo(), but a real server. */
    if (curl_version_info(CURLVERSION_NOW)->ares) {
        puts("skipped: this libcurl resolves with c-ares");
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
