/* What is retried, and what the caller learns of it. */
#include "fixture.h"

static sdbs_status put(const sdbs_call_options *options)
{
    return sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), options, &err);
}

TEST(throttling_is_retried_after_a_wait)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .times = 2);
    OK(put(NULL));

    const sdbs_mock_log *log = read_log();
    assert_int_equal(log->count, 3);
    assert_true(log->requests[1]->time_ms > log->requests[0]->time_ms);
    assert_true(log->requests[2]->time_ms > log->requests[1]->time_ms);
}

TEST(throttling_can_come_as_a_400)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_THROTTLING, .times = 2);
    OK(put(NULL));
    assert_int_equal(read_log()->requests[0]->http_status, 400);

    replace_client((sdbs_client_options){.max_attempts = 2});
    set_mock("fault=throttling=1");
    FAILS(put(NULL), SDBS_ERR_THROTTLED, "slow down");
    assert_false(sdbs_error_may_have_applied(err));
}

static void give_credentials(sdbs_credentials_reply *reply, void *data)
{
    ++*(int *)data;
    sdbs_credentials_give(reply, KEY, SECRET, TOKEN, 0);
}

TEST(credentials_that_a_400_calls_expired_are_renewed)
{
    static int fetches;

    sdbs_client_close(client);
    OK(sdbs_client_open(&client,
                        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "",
                                            .get_keys = give_credentials, .keys_data = &fetches),
                        &err));
    OK(put(NULL));
    sleep_ms(1100); /* newer ones are not worth fetching again */
    SCRIPT(.kind = SDBS_MOCK_FAULT_EXPIRED_TOKEN);
    OK(put(NULL));
    assert_int_equal(fetches, 2);
}

TEST(expired_credentials_that_cannot_be_renewed_are_named)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_EXPIRED_TOKEN);
    FAILS(put(NULL), SDBS_ERR_AUTH, "credentials have expired");
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 400,
           .body = "<Response><Errors><Error><Code>ExpiredTokenException</Code></Error></Errors>"
                   "</Response>");
    FAILS(put(NULL), SDBS_ERR_AUTH, "credentials have expired");
    assert_int_equal(read_log()->count, 2);
}

TEST(each_passing_fault_is_retried)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_500);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 503, .body = "<html><p>Busy</html>");
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 502, .body = "");
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE);
    OK(put(NULL));
    assert_int_equal(read_log()->count, 6);
    assert_stored(DOMAIN, "i", "a=1");
}

TEST(the_deadline_ends_retries_and_names_their_cause)
{
    set_mock("fault=503=1");
    FAILS(put(SDBS_CALL_OPTIONS(.timeout_ms = 1500)), SDBS_ERR_TIMEOUT, "out of time after");
    assert_true(read_log()->count > 1);
}

TEST(a_limit_on_attempts_is_kept)
{
    replace_client((sdbs_client_options){.max_attempts = 3});
    set_mock("fault=503=1");
    FAILS(put(NULL), SDBS_ERR_THROTTLED, "ServiceUnavailable");
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(read_log()->count, 3);
}

enum {
    CALLERS = 50
};

static void put_once(void *data)
{
    *(sdbs_status *)data = sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, NULL);
}

TEST(callers_share_a_budget_of_retries_which_spares_other_domains)
{
    test_thread *threads[CALLERS];
    sdbs_status statuses[CALLERS];

    OK(sdbs_domain_create(client, "other", NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = DOMAIN, .times = SIZE_MAX);
    for (size_t i = 0; i < CALLERS; i++)
        threads[i] = start_thread(put_once, &statuses[i]);
    sleep_ms(6000);
    assert_in_range(count_requests("PutAttributes", DOMAIN), 3 * CALLERS, 4 * CALLERS);

    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = "other", .times = 5);
    OK(sdbs_domain_put(client, "other", "i", PAIR("a", "1"), SDBS_CALL_OPTIONS(.timeout_ms = 1400),
                       &err));

    sdbs_mock_clear_script(mock);
    for (size_t i = 0; i < CALLERS; i++) {
        join_thread(threads[i]);
        assert_int_equal(statuses[i], SDBS_OK);
    }
}

TEST(a_call_whose_tries_are_skipped_still_makes_its_last)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .times = SIZE_MAX);
    FAILS(put(SDBS_CALL_OPTIONS(.timeout_ms = 20000)), SDBS_ERR_TIMEOUT, "ServiceUnavailable");

    /* Of its eight tries, the first three and the last are free. */
    sdbs_mock_clear_script(mock);
    sdbs_mock_clear_log(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .body = "?", .times = SIZE_MAX);
    FAILS(put(NULL), SDBS_ERR_BAD_REPLY, "");
    assert_in_range(read_log()->count, 4, 7);
}

TEST(a_lost_reply_is_never_a_false_conflict)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY);
    FAILS(put(SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"))), SDBS_ERR_UNCERTAIN,
          "may have been applied");
    assert_true(sdbs_error_may_have_applied(err));
    assert_stored(DOMAIN, "i", "a=1");
}

/* On a new connection the retry is ours; on a reused one, above, it is libcurl's own. */
TEST(nor_is_it_on_a_new_connection)
{
    replace_client((sdbs_client_options){0});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY);
    FAILS(put(SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"))), SDBS_ERR_UNCERTAIN,
          "may have been applied");
}

TEST(a_conflict_after_throttling_is_still_a_conflict)
{
    OK(put(NULL));
    SCRIPT(.kind = SDBS_MOCK_FAULT_503);
    FAILS(put(SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"))), SDBS_ERR_CONDITION, "");
}

TEST(connections_are_kept_alive_and_replaced_when_dead)
{
    OK(put(NULL));
    set_mock("idle-timeout-s=1");
    OK(put(NULL));
    sleep_ms(2500);
    /* An idle connection that was closed carried nothing, so the conflict is certain. */
    FAILS(put(SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"))), SDBS_ERR_CONDITION, "");

    const sdbs_mock_log *log = read_log();
    assert_int_equal(log->count, 3);
    assert_int_equal(log->requests[0]->connection, log->requests[1]->connection);
    assert_int_not_equal(log->requests[1]->connection, log->requests[2]->connection);
}

static void assert_skew_is_corrected_once(const char *skew)
{
    set_mock(skew);
    sdbs_mock_clear_log(mock);
    OK(put(NULL));
    OK(put(NULL));

    const sdbs_mock_log *log = read_log();
    assert_int_equal(log->count, 3);
    assert_string_equal(log->requests[0]->code, "RequestExpired");
    assert_string_not_equal(log->requests[0]->timestamp, log->requests[1]->timestamp);
}

TEST(a_skewed_clock_is_corrected_from_the_date_header)
{
    assert_skew_is_corrected_once("clock-skew-ms=1200000");
    assert_skew_is_corrected_once("clock-skew-ms=-1200000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(throttling_is_retried_after_a_wait),
        CASE(throttling_can_come_as_a_400),
        CASE(credentials_that_a_400_calls_expired_are_renewed),
        CASE(expired_credentials_that_cannot_be_renewed_are_named),
        CASE(each_passing_fault_is_retried),
        CASE(the_deadline_ends_retries_and_names_their_cause),
        CASE(a_limit_on_attempts_is_kept),
        CASE(callers_share_a_budget_of_retries_which_spares_other_domains),
        CASE(a_call_whose_tries_are_skipped_still_makes_its_last),
        CASE(a_lost_reply_is_never_a_false_conflict),
        CASE(nor_is_it_on_a_new_connection),
        CASE(a_conflict_after_throttling_is_still_a_conflict),
        CASE(connections_are_kept_alive_and_replaced_when_dead),
        CASE(a_skewed_clock_is_corrected_from_the_date_header),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
