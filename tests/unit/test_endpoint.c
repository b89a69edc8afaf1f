/* Opening a client contacts nobody, and these tests do no more than that. */
#include <stdlib.h>

#include "sdbshard/client.h"
#include "support/testing.h"

static void clear_environment(void)
{
    unsetenv("AWS_ENDPOINT_URL_SIMPLEDB");
    unsetenv("AWS_ENDPOINT_URL");
    unsetenv("AWS_REGION");
    unsetenv("AWS_DEFAULT_REGION");
}

static sdbs_status open_client(sdbs_client **out, const char *endpoint, const char *region,
                               sdbs_error **err)
{
    return sdbs_client_open(out,
                            SDBS_CLIENT_OPTIONS(.endpoint = endpoint, .region = region,
                                                .access_key_id = "test",
                                                .secret_access_key = "test"),
                            err);
}

static void assert_url(const char *endpoint, const char *region, const char *expected)
{
    sdbs_client *client = NULL;

    assert_int_equal(open_client(&client, endpoint, region, NULL), SDBS_OK);
    assert_string_equal(sdbs_client_endpoint(client), expected);
    sdbs_client_close(client);
}

static void assert_refused(const char *endpoint, const char *region, const char *phrase)
{
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    assert_int_equal(open_client(&client, endpoint, region, &err), SDBS_ERR_CONFIG);
    assert_null(client);
    assert_contains(sdbs_error_message(err), phrase);
    assert_null(strstr(sdbs_error_message(err), "hunter2"));
    sdbs_error_free(err);
}

static void only_us_east_1_has_no_region_in_its_host(void **state)
{
    (void)state;
    assert_url(NULL, "us-east-1", "https://sdb.amazonaws.com/");
    assert_url(NULL, "eu-west-1", "https://sdb.eu-west-1.amazonaws.com/");
    assert_url(NULL, "sa-east-1", "https://sdb.sa-east-1.amazonaws.com/");
}

static void a_region_is_never_guessed(void **state)
{
    (void)state;
    assert_refused(NULL, NULL, "neither an endpoint nor a region");
    assert_refused(NULL, "eu-central-1", "not offered in region \"eu-central-1\"");
}

static void an_endpoint_takes_the_form_that_is_signed(void **state)
{
    (void)state;
    assert_url("http://127.0.0.1:8080", NULL, "http://127.0.0.1:8080/");
    assert_url("HTTP://LocalHost:80/Sdb", NULL, "http://localhost/Sdb");
    assert_url("https://localhost:443", NULL, "https://localhost/");
    assert_url("https://[::1]:80", NULL, "https://[::1]:80/");
}

static void a_bad_endpoint_is_refused_without_being_quoted(void **state)
{
    (void)state;
    assert_refused("127.0.0.1:8080", NULL, "not an http or https URL");
    assert_refused("ftp://127.0.0.1/hunter2", NULL, "not an http or https URL");
    assert_refused("http://me:hunter2@127.0.0.1", NULL, "user name");
    assert_refused("http://127.0.0.1/?key=hunter2", NULL, "query");
}

static void each_source_overrides_those_before_it(void **state)
{
    (void)state;
    setenv("AWS_DEFAULT_REGION", "us-west-1", 1);
    setenv("AWS_ENDPOINT_URL", "", 1);
    assert_url(NULL, NULL, "https://sdb.us-west-1.amazonaws.com/");
    setenv("AWS_REGION", "us-west-2", 1);
    assert_url(NULL, NULL, "https://sdb.us-west-2.amazonaws.com/");
    assert_url(NULL, "us-east-1", "https://sdb.amazonaws.com/");
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1", 1);
    assert_url(NULL, "us-east-1", "http://127.0.0.1:1/");
    setenv("AWS_ENDPOINT_URL_SIMPLEDB", "http://127.0.0.1:2", 1);
    assert_url(NULL, NULL, "http://127.0.0.1:2/");
    assert_url("http://127.0.0.1:3", NULL, "http://127.0.0.1:3/");
    clear_environment();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_us_east_1_has_no_region_in_its_host),
        cmocka_unit_test(a_region_is_never_guessed),
        cmocka_unit_test(an_endpoint_takes_the_form_that_is_signed),
        cmocka_unit_test(a_bad_endpoint_is_refused_without_being_quoted),
        cmocka_unit_test(each_source_overrides_those_before_it),
    };

    clear_environment();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
