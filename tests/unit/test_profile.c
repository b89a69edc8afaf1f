/* What a client and its locations take from AWS profiles. Nothing here sends a request. */
#include "client/locations.h"
#include "support/aws_home.h"

#define KEYS(id) "aws_access_key_id = " id "\naws_secret_access_key = hunter2\n"
#define URL(port) "http://127.0.0.1:" #port "/"
#define OPEN(...) reopen(SDBS_CLIENT_OPTIONS(__VA_ARGS__))
#define CASE(name) cmocka_unit_test_setup_teardown(name, aws_home_set_up, tear_down)

static sdbs_client *client;

static int tear_down(void **state)
{
    sdbs_client_close(client);
    client = NULL;
    return aws_home_tear_down(state);
}

static const sdbs__endpoint *reopen(const sdbs_client_options *options)
{
    sdbs_error *err = NULL;

    sdbs_client_close(client);
    if (sdbs_client_open(&client, options, &err) < 0)
        fail_msg("%s", sdbs_error_message(err));
    return &client->endpoint;
}

static void assert_refused(const char *config, const char *phrase)
{
    sdbs_client *unopened = NULL;
    sdbs_error *err = NULL;

    if (config)
        write_aws_file("config", config);
    assert_int_equal(
        sdbs_client_open(&unopened, SDBS_CLIENT_OPTIONS(.profile = "p", .endpoint = URL(1)), &err),
        SDBS_ERR_CONFIG);
    assert_contains(sdbs_error_message(err), phrase);
    assert_null(strstr(sdbs_error_message(err), "hunter2"));
    sdbs_error_free(err);
}

static const sdbs__endpoint *location(const char *name)
{
    sdbs__endpoint *found = NULL;
    sdbs_error error;

    if (sdbs__locations_find(&found, client, name, &error) < 0)
        fail_msg("%s", error.message);
    return found;
}

static void assert_no_location(const char *name, const char *phrase)
{
    sdbs__endpoint *found = NULL;
    sdbs_error error;

    assert_int_equal(sdbs__locations_find(&found, client, name, &error), SDBS_ERR_CONFIG);
    assert_contains(error.message, phrase);
}

static void set_environment(void)
{
    setenv("AWS_ENDPOINT_URL", URL(9), 1);
    setenv("AWS_REGION", "us-west-1", 1);
    setenv("AWS_ACCESS_KEY_ID", "env", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "env", 1);
    setenv("AWS_SESSION_TOKEN", "env", 1);
    setenv("AWS_CA_BUNDLE", "env.pem", 1);
}

static void keys_come_as_a_set_from_the_highest_source(void **state)
{
    (void)state;
    write_aws_file("config",
                   "[profile p]\nendpoint_url=" URL(1) "\naws_session_token=t\n" KEYS("config"));
    setenv("AWS_PROFILE", "p", 1);
    assert_string_equal(reopen(NULL)->credentials.current->key.token, "t");
    write_aws_file("credentials", "[p]\n" KEYS("credentials"));
    assert_string_equal(reopen(NULL)->credentials.current->key.key_id, "credentials");
    assert_null(client->endpoint.credentials.current->key.token);
    set_environment();
    assert_string_equal(reopen(NULL)->credentials.current->key.key_id, "env");
    assert_string_equal(OPEN(.profile = "p")->credentials.current->key.key_id, "credentials");
    assert_null(client->endpoint.credentials.current->key.token);
    OPEN(.profile = "p", .access_key_id = "option", .secret_access_key = "option");
    assert_string_equal(client->endpoint.credentials.current->key.key_id, "option");
}

static void the_most_specific_url_wins(void **state)
{
    (void)state;
    write_aws_file("credentials",
                   "[default]\nregion=eu-west-1\nendpoint_url=" URL(1) "\n" KEYS("k"));
    assert_string_equal(reopen(NULL)->target.url, URL(1));
    write_aws_file("config", "[default]\nservices=s\n[services s]\ns3=\n endpoint_url=" URL(2));
    assert_string_equal(reopen(NULL)->target.url, URL(1));
    write_aws_file("config",
                   "[default]\nservices=s\n[services s]\nsimpledb=\n endpoint_url=" URL(2));
    assert_string_equal(reopen(NULL)->target.url, URL(2));
    setenv("AWS_ENDPOINT_URL", URL(3), 1);
    assert_string_equal(OPEN(.profile = "default")->target.url, URL(3));
    setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "True", 1);
    assert_string_equal(reopen(NULL)->target.url, "https://sdb.eu-west-1.amazonaws.com/");
    assert_string_equal(OPEN(.endpoint = URL(4))->target.url, URL(4));
}

static void each_fault_has_its_own_message(void **state)
{
    (void)state;
    assert_refused(NULL, "/.aws/config (no such file)");
    assert_refused("[p]\n" KEYS("k"), "no AWS profile \"p\"; add [profile p] to");
    assert_refused("[profile p]\nhunter2", "/.aws/config, line 2 is not a setting");
    assert_refused("[profile p]\nregion=r\n aws_secret_access_key=hunter2", "line 3 is indented");
    assert_refused("[profile p]\naws_access_key_id=k", "without aws_secret_access_key");
    assert_refused("[profile p]\n", "no AWS keys were found; put aws_access_key_id");
    assert_refused("[profile p]\nmax_attempts=0\n" KEYS("k"), "max_attempts must be");
    assert_refused("[profile p]\nrole_arn=hunter2\n" KEYS("k"),
                   "has role_arn without source_profile");
    assert_refused("[profile p]\nsso_session=s", "uses SSO");
    assert_refused("[profile p]\nlogin_session=hunter2\n" KEYS("k"), "uses login_session, which");
    assert_refused("[profile p]\ncredential_source=Environment", "add role_arn");
}

static void only_a_regular_file_of_modest_size_is_read(void **state)
{
    (void)state;
    write_aws_file("config", "");
    assert_int_equal(truncate(aws_path("config"), (1 << 20) + 1), 0);
    assert_refused(NULL, "over the limit of 1 MiB");
    remove(aws_path("config"));
    assert_int_equal(mkfifo(aws_path("config"), 0600), 0);
    assert_refused(NULL, "(not a regular file)");
    unsetenv("HOME");
    assert_refused(NULL, "~/.aws/config (HOME is not set)");
}

static void a_location_takes_no_address_or_keys_from_the_environment(void **state)
{
    const sdbs_location given = {"given", SDBS_CLIENT_OPTIONS(.profile = "a", .proxy = "")};

    (void)state;
    write_aws_file("config",
                   "[profile a]\nendpoint_url=" URL(1) "\nca_bundle=a.pem\n"
                                                       "[profile b]\nregion=eu-west-1\n"
                                                       "[profile keyless]\nregion=eu-west-1\n"
                                                       "[profile lost]\nservices=s\n");
    write_aws_file("credentials", "[a]\n" KEYS("a") "[b]\n" KEYS("b") "[nowhere]\n" KEYS("n"));
    set_environment();
    OPEN(.proxy = URL(8), .ca_file = "client.pem", .locations = &given, .location_count = 1);

    assert_string_equal(location("a")->target.url, URL(1));
    assert_string_equal(location("a")->credentials.current->key.key_id, "a");
    assert_null(location("a")->credentials.current->key.token);
    assert_string_equal(location("a")->target.ca_file, "a.pem");
    assert_string_equal(location("b")->target.url, "https://sdb.eu-west-1.amazonaws.com/");
    assert_string_equal(location("b")->target.ca_file, "client.pem");
    assert_string_equal(location("b")->target.proxy, URL(8));
    assert_string_equal(location("given")->target.url, URL(1));
    assert_string_equal(location("given")->target.proxy, "");
    assert_no_location("keyless", "for location keyless: no AWS keys");
    assert_no_location("nowhere", "neither an endpoint nor a region is set; put");
    assert_no_location("lost", "add [services s]");
}

static void a_location_has_the_machines_roles_as_they_were_at_the_start(void **state)
{
    (void)state;
    write_aws_file("config", "[profile a]\nendpoint_url=" URL(1) "\n[profile b]\nregion=eu-west-1");
    set_environment();
    OPEN(.instance_role = true, .metadata_endpoint = URL(2));
    assert_string_equal(location("a")->credentials.source.address, URL(2));

    setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", URL(3), 1);
    setenv("AWS_USE_FIPS_ENDPOINT", "true", 1);
    reopen(NULL);
    unsetenv("AWS_CONTAINER_CREDENTIALS_FULL_URI");
    assert_string_equal(location("a")->credentials.source.address, URL(3));
    assert_no_location("b", "asks for FIPS");
}

static void a_location_is_kept_but_a_failure_is_not(void **state)
{
    (void)state;
    set_environment();
    reopen(NULL);
    assert_no_location("a", "add [profile a]");
    assert_no_location("a", "in the client's options");
    write_aws_file("credentials", "[a]\nendpoint_url=" URL(1) "\n" KEYS("a"));

    const sdbs__endpoint *first = location("a");
    write_aws_file("credentials", "broken");
    assert_ptr_equal(location("a"), first);
}

/* Opening a client sends nothing, so no address here is ever contacted. */
static void a_container_url_must_be_local_or_secure(void **state)
{
    static const char *const good[] = {"http://127.0.0.9/k", "http://LOCALHOST:1/", "http://[::1]/",
                                       "https://keys.invalid/"};
    static const char *const bad[] = {"http://keys.invalid/", "http://127.0.0.1.invalid/",
                                      "http://127.0.0.1@keys.invalid/", "file:///k", "127.0.0.1/k"};

    (void)state;
    write_aws_file("config", "[profile p]\n");
    for (size_t i = 0; i < COUNT(good); i++) {
        setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", good[i], 1);
        assert_string_equal(OPEN(.endpoint = URL(1))->credentials.source.address, good[i]);
    }
    for (size_t i = 0; i < COUNT(bad); i++) {
        setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", bad[i], 1);
        assert_refused(NULL, "must be an https URL");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(keys_come_as_a_set_from_the_highest_source),
        CASE(the_most_specific_url_wins),
        CASE(each_fault_has_its_own_message),
        CASE(only_a_regular_file_of_modest_size_is_read),
        CASE(a_location_takes_no_address_or_keys_from_the_environment),
        CASE(a_location_has_the_machines_roles_as_they_were_at_the_start),
        CASE(a_location_is_kept_but_a_failure_is_not),
        CASE(a_container_url_must_be_local_or_secure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
