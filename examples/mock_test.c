/*
 * A cmocka test against the mock server, to copy. It needs no network, no keys and no clean-up.
 *
 *   set(SDBS_BUILD_MOCK ON)
 *   add_subdirectory(sdbshard)
 *   target_link_libraries(my_test PRIVATE sdbshard::sdbshard sdbshard::mock cmocka)
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sdbshard/mock.h>
#include <sdbshard/sdbshard.h>

/* A server with an empty domain "users", and a client of it. */
typedef struct fixture {
    sdbs_mock *mock;
    sdbs_client *client;
} fixture;

static void start(fixture *f, const char *const *settings)
{
    sdbs_mock_error error;

    if (!sdbs_mock_start(&f->mock, settings, &error)) /* on a free port */
        fail_msg("%s", error.message);

    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(f->mock), .access_key_id = "test",
                            .secret_access_key = "test", .proxy = "");
    assert_int_equal(sdbs_client_open(&f->client, options, NULL), SDBS_OK);
    assert_int_equal(sdbs_domain_create(f->client, "users", NULL, NULL), SDBS_OK);
    sdbs_mock_clear_log(f->mock);
}

static void stop(fixture *f)
{
    sdbs_client_close(f->client);
    sdbs_mock_stop(f->mock);
}

static int setup(void **state)
{
    static fixture shared;

    start(&shared, NULL);
    *state = &shared;
    return 0;
}

static int teardown(void **state)
{
    stop(*state);
    return 0;
}

/* Stands for the code that you are testing. */
static sdbs_status save_user(sdbs_client *client, const char *name)
{
    const sdbs_attr attrs[] = {SDBS_ATTR("city", "Lisbon")};

    return sdbs_domain_put(client, "users", name, attrs, 1, NULL, NULL);
}

static void a_full_domain_is_reported(void **state)
{
    fixture *f = *state;

    assert_int_equal(save_user(f->client, "ana"), SDBS_OK);
    assert_true(sdbs_mock_fill_domain(f->mock, "users", NULL));
    assert_int_equal(save_user(f->client, "rui"), SDBS_ERR_DOMAIN_FULL);
}

static void a_throttled_put_is_retried(void **state)
{
    fixture *f = *state;

    assert_true(sdbs_mock_script(
        f->mock, SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes"), NULL));
    assert_int_equal(save_user(f->client, "ana"), SDBS_OK);

    sdbs_mock_log *log = sdbs_mock_read_log(f->mock);
    assert_int_equal(log->count, 2);
    assert_string_equal(log->requests[0]->code, "ServiceUnavailable");
    assert_string_equal(log->requests[1]->item, "ana");
    assert_int_equal(log->requests[1]->http_status, 200);
    sdbs_mock_log_free(log);
}

static void each_server_has_its_own_data_and_settings(void **state)
{
    fixture *roomy = *state;
    fixture tiny = {0};
    sdbs_item *item = NULL;

    start(&tiny, SDBS_MOCK_SETTINGS("domain-bytes=5", "latency-ms=10"));
    assert_int_equal(save_user(roomy->client, "ana"), SDBS_OK);
    assert_int_equal(save_user(tiny.client, "ana"), SDBS_ERR_DOMAIN_FULL);
    assert_int_equal(sdbs_domain_get(&item, tiny.client, "users", "ana", NULL, NULL),
                     SDBS_ERR_NOT_FOUND);
    stop(&tiny);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_full_domain_is_reported, setup, teardown),
        cmocka_unit_test_setup_teardown(a_throttled_put_is_retried, setup, teardown),
        cmocka_unit_test_setup_teardown(each_server_has_its_own_data_and_settings, setup, teardown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
