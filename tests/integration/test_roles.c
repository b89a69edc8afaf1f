/* A chain of two roles over time: renewals, refusals, threads, forks and closing. */
#include <sys/wait.h>

#include "client/client.h"
#include "credentials/role.h"
#include "support/fake_sts.h"

static sdbs_client *own;

static void open_with_roles(void)
{
    sts.requests = sts.with_new_token = sts.refusals = 0;
    write_aws_file("token", "old");
    OK(sdbs_client_open(&own, SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .profile = "p"),
                        &err));
    assert_int_equal(sts.requests, 0);
}

static sdbs_status put(sdbs_error **error)
{
    return sdbs_domain_put(own, DOMAIN, "i", PAIR("a", "1"), NULL, error);
}

static void age(sdbs__credential_cache *cache, int64_t seconds)
{
    sdbs__lock();
    cache->fetched_at -= SDBS__MS(1000 * seconds);
    cache->refresh_at -= SDBS__MS(1000 * seconds);
    cache->usable_until -= SDBS__MS(1000 * seconds);
    sdbs__unlock();
}

static void age_both(int64_t seconds)
{
    age(&own->endpoint.credentials, seconds);
    age(&own->endpoint.credentials.source.role->base, seconds);
}

TEST(both_are_renewed_ahead_with_the_token_of_the_day)
{
    open_with_roles();
    OK(put(&err));
    age_both(2500);
    OK(put(&err));
    assert_int_equal(sts.requests, 2);
    write_aws_file("token", "new");
    age_both(300);
    OK(put(&err));
    OK(put(&err));
    assert_int_equal(sts.requests, 4);
    assert_int_equal(sts.with_new_token, 1);
    sdbs_client_close(own);
}

TEST(a_refusal_matters_only_once_the_keys_have_expired)
{
    open_with_roles();
    OK(put(&err));
    sts.code = "AccessDenied";
    sts.refusals = 99;
    age_both(3000);
    OK(put(&err));
    age_both(600);
    FAILS(put(&err), SDBS_ERR_CONFIG,
          "profile \"web\": it answered with HTTP status 400, AccessDenied");
    sts.refusals = 0;
    OK(put(&err));
    sdbs_client_close(own);
}

TEST(source_keys_that_sts_calls_expired_are_fetched_again)
{
    open_with_roles();
    OK(put(&err));
    age_both(10);
    age(&own->endpoint.credentials, 3600);
    sts.code = "ExpiredToken";
    sts.refusals = 1;
    OK(put(&err));
    assert_int_equal(sts.requests, 5);
    sdbs_client_close(own);
}

static void *put_while_keys_expire(void *failures)
{
    for (int i = 0; i < 10; i++) {
        *(atomic_int *)failures += put(NULL) != SDBS_OK;
        age_both(1500);
    }
    return NULL;
}

TEST(threads_and_a_forked_child_renew_for_themselves)
{
    pthread_t threads[4];
    atomic_int failures = 0;
    int status = -1;

    open_with_roles();
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, put_while_keys_expire, &failures), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(failures, 0);
    assert_true(sts.requests > 4);

    age_both(3600);
    sts.requests = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(put(NULL) != SDBS_OK);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(sts.requests, 2);
    sdbs_client_close(own);
}

static void keep_status(sdbs_result *result, void *data)
{
    *(sdbs_status *)data = result->status;
}

TEST(a_deadline_or_a_closing_loop_ends_the_retries)
{
    sdbs_loop *loop = NULL;
    sdbs_status status = SDBS_OK;

    open_with_roles();
    sts.code = "Throttling";
    sts.refusals = 99;
    FAILS(sdbs_domain_create(own, DOMAIN, SDBS_CALL_OPTIONS(.timeout_ms = 20), &err),
          SDBS_ERR_TIMEOUT, "");

    OK(sdbs_loop_open(&loop, own, &err));
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_LIST), keep_status, &status, &err));
    for (int before = sts.requests; sts.requests == before;)
        OK(sdbs_loop_poll(loop, 1, &err));
    sdbs_loop_close(loop);
    assert_int_equal(status, SDBS_ERR_CANCELLED);
    sdbs_client_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(both_are_renewed_ahead_with_the_token_of_the_day),
        CASE(a_refusal_matters_only_once_the_keys_have_expired),
        CASE(source_keys_that_sts_calls_expired_are_fetched_again),
        CASE(threads_and_a_forked_child_renew_for_themselves),
        CASE(a_deadline_or_a_closing_loop_ends_the_retries),
    };

    return cmocka_run_group_tests(tests, fake_sts_set_up, fake_sts_tear_down);
}
