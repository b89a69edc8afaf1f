/* Starting servers, changing them while they run, and reading their logs. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "client.h"
#include "support/testing.h"

static void a_failed_start_says_why(void **state)
{
    client *c = *state;
    sdbs_mock *other = c->mock;
    sdbs_mock_error error;
    char same_port[32];

    assert_false(sdbs_mock_start(&other, SDBS_MOCK_SETTINGS("credentials=a:b", "port=x"), &error));
    assert_null(other);
    assert_true(error.bad_argument);
    assert_contains(error.message, "port must be a number");

    snprintf(same_port, sizeof(same_port), "port=%s", strrchr(sdbs_mock_url(c->mock), ':') + 1);
    assert_false(sdbs_mock_start(&other, SDBS_MOCK_SETTINGS(same_port), &error));
    assert_false(error.bad_argument);
    assert_contains(error.message, "in use");
    assert_false(sdbs_mock_start(NULL, NULL, NULL));
}

static void servers_are_independent(void **state)
{
    client *c = *state;
    client other = {.curl = c->curl};

    assert_true(sdbs_mock_start(&other.mock, NULL, NULL));
    assert_int_equal(put(&other, "i", "1"), 400);
    assert_contains(other.body, "NoSuchDomain");
    sdbs_mock_stop(other.mock);
    assert_int_equal(put(c, "i", "1"), 200);
}

static void signals_are_left_alone(void **state)
{
    sdbs_mock *mock;
    struct sigaction action;
    sigset_t blocked;

    (void)state;
    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    assert_true(sdbs_mock_start(&mock, NULL, NULL));
    sigaction(SIGPIPE, NULL, &action);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    sdbs_mock_stop(mock);
    assert_true(action.sa_handler == SIG_DFL);
    assert_false(sigismember(&blocked, SIGTERM));
}

static void settings_change_while_it_runs(void **state)
{
    client *c = *state;
    sdbs_mock_error error;

    assert_true(sdbs_mock_set(c->mock, "domain-bytes=3", NULL));
    assert_false(sdbs_mock_set(c->mock, "domain-bytes=1000x", NULL));
    assert_int_equal(put(c, "i", "22"), 409);
    assert_int_equal(put(c, "i", "1"), 200);

    assert_true(sdbs_mock_set(c->mock, "credentials=another:key", NULL));
    assert_int_equal(put(c, "i", "1"), 200);
    assert_true(sdbs_mock_set(c->mock, "credentials=test:rotated", NULL));
    assert_int_equal(put(c, "i", "1"), 403);

    assert_false(sdbs_mock_set(c->mock, "port=0", &error));
    assert_contains(error.message, "fixed");
}

static void a_filled_domain_refuses_only_growth(void **state)
{
    client *c = *state;

    assert_int_equal(put(c, "i", "22"), 200);
    assert_true(sdbs_mock_fill_domain(c->mock, "abc", NULL));
    assert_int_equal(put(c, "i", "333"), 409);
    assert_contains(c->body, "NumberDomainBytesExceeded");
    assert_int_equal(put(c, "i", "1"), 200);
    assert_int_equal(put(c, "i", "22"), 200);
}

static void a_domain_has_its_own_quota_until_deleted(void **state)
{
    client *c = *state;
    sdbs_mock_error error;

    assert_true(sdbs_mock_set(c->mock, "domain-bytes=3", NULL));
    assert_true(sdbs_mock_set_domain_bytes(c->mock, "abc", UINT64_MAX, NULL));
    assert_int_equal(put(c, "i", "333"), 200);

    assert_true(sdbs_mock_set_domain_bytes(c->mock, "abc", 0, NULL));
    assert_int_equal(put(c, "i", "444"), 200);
    assert_int_equal(put(c, "i", "22"), 200);
    assert_int_equal(put(c, "i", "333"), 409);

    assert_int_equal(call(c, "DeleteDomain", "DomainName=abc"), 200);
    assert_false(sdbs_mock_fill_domain(c->mock, "abc", &error));
    assert_contains(error.message, "no domain 'abc'");
    assert_int_equal(call(c, "CreateDomain", "DomainName=abc"), 200);
    assert_int_equal(put(c, "i", "1"), 200);
}

static void the_log_describes_requests(void **state)
{
    client *c = *state;

    put(c, "i", "1");
    c->keep_alive = true;
    call(c, "Select", "SelectExpression=select%20a%20from%20abc&ConsistentRead=true");
    c->expect_continue = true;
    call(c, "BatchDeleteAttributes", "DomainName=nil&Item.10.ItemName=y&Item.9.ItemName=x");

    assert_int_equal(read_log(c)->count, 3);
    const sdbs_mock_request *write = c->log->requests[0];
    const sdbs_mock_request *read = c->log->requests[1];
    const sdbs_mock_request *batch = c->log->requests[2];
    sdbs_mock_clear_log(c->mock);

    assert_string_equal(write->action, "PutAttributes");
    assert_string_equal(write->item, "i");
    assert_string_equal(write->timestamp, "");
    assert_contains(write->expires, "Z");
    assert_string_equal(write->code, "");
    assert_int_equal(write->item_count, 1);
    assert_in_range(write->body_bytes, 200, 400);
    assert_false(write->consistent || write->expected_continue);

    assert_string_equal(read->domain, "abc");
    assert_string_equal(read->expression, "select a from abc");
    assert_int_equal(read->item_count, 1);
    assert_true(read->consistent);
    assert_int_not_equal(read->connection, write->connection);

    assert_string_equal(batch->item, "x");
    assert_string_equal(batch->code, "NoSuchDomain");
    assert_int_equal(batch->item_count, 2);
    assert_int_equal(batch->http_status, 400);
    assert_int_equal(batch->connection, read->connection);
    assert_true(batch->expected_continue);
    assert_int_equal(read_log(c)->count, 0);
}

static void the_log_forgets_its_oldest(void **state)
{
    enum {
        REQUESTS = 20,
        REQUEST_BYTES = 1900000,
        KEPT = 16 /* in 32 MB */
    };
    static char form[REQUEST_BYTES + 1];
    client *c = *state;

    memset(form, 'x', REQUEST_BYTES);
    for (int i = 0; i < REQUESTS; i++) {
        form[snprintf(form, sizeof(form), "DomainName=%02d&ItemName=", i)] = 'x';
        assert_int_equal(post(c, form), 401);
    }
    assert_int_equal(read_log(c)->count, KEPT);
    assert_string_equal(c->log->requests[0]->domain, "04");
    assert_string_equal(c->log->requests[KEPT - 1]->domain, "19");
}

enum {
    WRITERS = 3,
    PUTS_EACH = 100
};

static atomic_int puts_done;

static void *write_items(void *mock)
{
    client own = {.mock = mock, .curl = curl_easy_init(), .keep_alive = true};

    for (int i = 0; i < PUTS_EACH; i++) {
        char item[16];

        snprintf(item, sizeof(item), "%d", atomic_fetch_add(&puts_done, 1));
        put(&own, item, "1");
    }
    curl_easy_cleanup(own.curl);
    return NULL;
}

static void control_is_safe_beside_traffic(void **state)
{
    client *c = *state;
    pthread_t writers[WRITERS];

    for (size_t i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&writers[i], NULL, write_items, c->mock), 0);
    for (int i = 0; i < PUTS_EACH; i++) {
        assert_true(sdbs_mock_set(c->mock, "idle-timeout-s=100", NULL));
        assert_true(sdbs_mock_set_domain_bytes(c->mock, "abc", 1000000, NULL));
        assert_true(sdbs_mock_script(
            c->mock, SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_503, .action = "ListDomains"), NULL));
        assert_int_equal(call(c, "ListDomains", "MaxNumberOfDomains=1"), 503);
        read_log(c);
    }
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    assert_int_equal(read_log(c)->count, (WRITERS + 1) * PUTS_EACH);
    assert_int_equal(call(c, "DomainMetadata", "DomainName=abc"), 200);
    assert_contains(c->body, "<ItemCount>300</ItemCount>");
}

static void a_reset_is_a_fresh_start(void **state)
{
    client *c = *state;

    assert_int_equal(put(c, "i", "1"), 200);
    assert_true(sdbs_mock_set(c->mock, "credentials=test:other", NULL));
    assert_true(sdbs_mock_script(c->mock, SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_500), NULL));

    assert_true(sdbs_mock_reset(c->mock, NULL));
    assert_int_equal(read_log(c)->count, 0);
    assert_int_equal(put(c, "i", "1"), 400);
    assert_contains(c->body, "NoSuchDomain");
    assert_false(sdbs_mock_reset(NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(a_failed_start_says_why),
        CLIENT_TEST(servers_are_independent),
        cmocka_unit_test(signals_are_left_alone),
        CLIENT_TEST(settings_change_while_it_runs),
        CLIENT_TEST(a_filled_domain_refuses_only_growth),
        CLIENT_TEST(a_domain_has_its_own_quota_until_deleted),
        CLIENT_TEST(the_log_describes_requests),
        CLIENT_TEST(the_log_forgets_its_oldest),
        CLIENT_TEST(a_reset_is_a_fresh_start),
        CLIENT_TEST(control_is_safe_beside_traffic),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
