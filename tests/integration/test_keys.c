/* Keys that expire: when they are fetched, and what requests do meanwhile. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "client/client.h"
#include "fixture.h"
#include "support/aws_home.h"

static struct {
    int calls;
    const char *secret; /* NULL to refuse */
    int64_t life_s;
} source;
static sdbs_client *own;
static char last_warning[2048];

static void get_keys(sdbs_credentials_reply *reply, void *data)
{
    assert_ptr_equal(data, &source);
    source.calls++;
    if (source.secret)
        sdbs_credentials_give(reply, "renewed", source.secret, NULL, time(NULL) + source.life_s);
    else
        sdbs_credentials_refuse(reply, "the vault is sealed");
}

static void keep_warning(const sdbs_log_event *event, void *data)
{
    (void)data;
    snprintf(last_warning, sizeof(last_warning), "%s", event->message);
}

static void open_with_callback(void)
{
    source.calls = 0;
    source.secret = "first";
    source.life_s = 3600;
    set_mock("credentials=renewed:first");
    OK(sdbs_client_open(&own,
                        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .get_keys = get_keys,
                                            .keys_data = &source, .log = keep_warning),
                        &err));
    assert_int_equal(source.calls, 0);
}

static sdbs_status put(void)
{
    return sdbs_domain_put(own, DOMAIN, "i", PAIR("a", "1"), NULL, &err);
}

/* So that no test has to wait for it. */
static void let_time_pass(int64_t seconds)
{
    sdbs__credential_cache *keyring = &own->endpoint.credentials;

    keyring->fetched_at -= SDBS__MS(1000 * seconds);
    keyring->refresh_at -= SDBS__MS(1000 * seconds);
    keyring->usable_until -= SDBS__MS(1000 * seconds);
}

TEST(they_are_renewed_a_quarter_of_an_hour_ahead)
{
    open_with_callback();
    OK(put());
    let_time_pass(2500);
    OK(put());
    assert_int_equal(source.calls, 1);
    let_time_pass(300);
    OK(put());
    OK(put());
    assert_int_equal(source.calls, 2);
    sdbs_client_close(own);
}

TEST(a_failed_renewal_matters_only_once_they_have_expired)
{
    open_with_callback();
    OK(put());
    source.secret = NULL;
    let_time_pass(3000);
    OK(put());
    OK(put());
    assert_int_equal(source.calls, 2);
    assert_contains(last_warning, "the vault is sealed");
    let_time_pass(600);
    FAILS(put(), SDBS_ERR_CONFIG, "from the get_keys callback: the vault is sealed");

    source.secret = "first";
    source.life_s = -5;
    FAILS(put(), SDBS_ERR_CONFIG, "already expired");
    source.life_s = 3600;
    OK(put());
    sdbs_client_close(own);
}

TEST(keys_that_the_service_refuses_are_fetched_again_once)
{
    open_with_callback();
    OK(put());
    let_time_pass(10);
    set_mock("credentials=renewed:second");
    source.secret = "second";
    OK(put());
    let_time_pass(10);
    set_mock("credentials=renewed:third");
    FAILS(put(), SDBS_ERR_AUTH, "SignatureDoesNotMatch");
    assert_int_equal(source.calls, 3);
    sdbs_client_close(own);
}

static void count_stored(sdbs_result *result, void *data)
{
    *(size_t *)data += result->status == SDBS_OK;
}

static void put_on(sdbs_loop *loop, size_t count)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");
    size_t stored = 0;

    for (size_t i = 0; i < count; i++)
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = "i",
                                    .attrs = &attr, .attr_count = 1),
                            count_stored, &stored, &err));
    while (sdbs_loop_pending(loop) > 0)
        OK(sdbs_loop_poll(loop, 100, &err));
    assert_int_equal(stored, count);
}

TEST(operations_on_a_loop_share_one_fetch)
{
    sdbs_loop *loop = NULL;

    open_with_callback();
    OK(sdbs_loop_open(&loop, own, &err));
    put_on(loop, 50);
    assert_int_equal(source.calls, 1);
    sdbs_loop_close(loop);
    sdbs_client_close(own);
}

TEST(a_process_that_hangs_stalls_no_request_and_is_ended)
{
    sdbs_loop *loop = NULL;

    assert_int_equal(aws_home_set_up(NULL), 0);
    write_aws_file("config",
                   "[default]\ncredential_process = /bin/sh -c 'test -e ~/.aws/credentials && exec "
                   "/bin/sleep 600; : > ~/.aws/credentials; echo \"$0\"' '{\"Version\": 1, "
                   "\"AccessKeyId\": \"" KEY "\", \"SecretAccessKey\": \"" SECRET "\", "
                   "\"SessionToken\": \"" TOKEN "\", \"Expiration\": \"2999-01-01T00:00:00Z\"}'\n");
    OK(sdbs_client_open(&own, SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock)), &err));
    OK(sdbs_loop_open(&loop, own, &err));
    put_on(loop, 1);

    own->endpoint.credentials.refresh_at = 0;
    put_on(loop, 20);
    put_on(loop, 20);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
    sdbs_loop_close(loop);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);

    own->endpoint.credentials.usable_until = 0;
    FAILS(sdbs_domain_put(own, DOMAIN, "i", PAIR("a", "1"), SDBS_CALL_OPTIONS(.timeout_ms = 100),
                          &err),
          SDBS_ERR_TIMEOUT, "credential_process");
    sdbs_client_close(own);
    assert_int_equal(aws_home_tear_down(NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(they_are_renewed_a_quarter_of_an_hour_ahead),
        CASE(a_failed_renewal_matters_only_once_they_have_expired),
        CASE(keys_that_the_service_refuses_are_fetched_again_once),
        CASE(operations_on_a_loop_share_one_fetch),
        CASE(a_process_that_hangs_stalls_no_request_and_is_ended),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
