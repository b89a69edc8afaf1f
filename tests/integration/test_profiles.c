/* A table on two servers with different keys, which only AWS profiles describe. */
#include <pthread.h>

#include "fixture.h"
#include "support/aws_home.h"

enum {
    THREADS = 8
};

static const char *const names[] = {"east", "west"};
static sdbs_mock *servers[COUNT(names)];

static int set_up(void **state)
{
    char config[512];

    assert_int_equal(aws_home_set_up(state), 0);
    /* None of these may reach a location. */
    setenv("AWS_ENDPOINT_URL", "not a URL", 1);
    setenv("AWS_ACCESS_KEY_ID", KEY, 1);
    setenv("AWS_SECRET_ACCESS_KEY", SECRET, 1);
    assert_true(sdbs_mock_start(&servers[0], SDBS_MOCK_SETTINGS("credentials=e:e-secret"), NULL));
    assert_true(sdbs_mock_start(&servers[1], SDBS_MOCK_SETTINGS("credentials=w:w-secret:t"), NULL));
    snprintf(config, sizeof(config),
             "[profile east]\nendpoint_url = %s\n"
             "[profile west]\nservices = s\n[services s]\nsimpledb =\n  endpoint_url = %s\n",
             sdbs_mock_url(servers[0]), sdbs_mock_url(servers[1]));
    write_aws_file("config", config);
    write_aws_file("credentials",
                   "[east]\naws_access_key_id = e\naws_secret_access_key = e-secret\n"
                   "[west]\naws_access_key_id = w\naws_secret_access_key = w-secret\n"
                   "aws_session_token = t\n");
    return fixture_set_up(state);
}

static int tear_down(void **state)
{
    fixture_tear_down(state);
    sdbs_mock_stop(servers[0]);
    sdbs_mock_stop(servers[1]);
    return aws_home_tear_down(state);
}

static sdbs_status create_at(const char *first, const char *second)
{
    const char *const locations[] = {first, second};

    return sdbs_table_open(&table, client, TABLE,
                           SDBS_TABLE_OPTIONS(.create = true, .domains = 2, .locations = locations,
                                              .location_count = 2),
                           &err);
}

static uint64_t items_at(const char *profile, const char *domain)
{
    sdbs_client *direct = NULL;
    sdbs_domain_info info;
    const char *url = sdbs_mock_url(servers[strcmp(profile, names[0]) != 0]);

    OK(sdbs_client_open(&direct, SDBS_CLIENT_OPTIONS(.profile = profile, .endpoint = url), &err));
    OK(sdbs_domain_metadata(&info, direct, domain, NULL, &err));
    sdbs_client_close(direct);
    return info.item_count;
}

TEST(each_domain_goes_to_the_profile_of_its_location)
{
    OK(create_at("east", "west"));
    assert_in_table(insert(table, "1").text, "a=1");
    assert_in_table(insert(table, "2").text, "a=2");
    assert_int_equal(items_at("east", TABLE "_A"), 1);
    assert_int_equal(items_at("west", TABLE "_B"), 1);
    assert_false(domain_exists(TABLE "_A") || domain_exists(TABLE "_B"));
}

TEST(options_can_map_a_location_to_another_profile)
{
    const sdbs_location swapped[] = {{"east", SDBS_CLIENT_OPTIONS(.profile = "west")},
                                     {"other", SDBS_CLIENT_OPTIONS(.profile = "east")}};

    replace_client((sdbs_client_options){.locations = swapped, .location_count = 2});
    OK(create_at("east", "other"));
    insert(table, "1");
    assert_int_equal(items_at("west", TABLE "_A"), 0);
    assert_int_equal(items_at("east", TABLE "_B"), 1);
}

TEST(an_unknown_location_is_explained)
{
    FAILS(create_at("east", "north"), SDBS_ERR_CONFIG, "add [profile north]");
}

static pthread_barrier_t start;

static void *read_both_domains(void *absent)
{
    static const char *const ids[] = {"1B", "2A"};

    pthread_barrier_wait(&start);
    for (size_t i = 0; i < COUNT(ids); i++) {
        sdbs_item *item = NULL;

        *(int *)absent += sdbs_table_get(&item, table, ids[i], NULL, NULL) == SDBS_ERR_NOT_FOUND;
    }
    return NULL;
}

TEST(threads_may_race_to_a_locations_first_use)
{
    pthread_t threads[THREADS];
    int absent[THREADS] = {0};

    OK(create_at("east", "west"));
    sdbs_table_close(table);
    replace_client((sdbs_client_options){0});
    table = open_table();
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_both_domains, &absent[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(absent[i], 2);
}

#define PROFILE_CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROFILE_CASE(each_domain_goes_to_the_profile_of_its_location),
        PROFILE_CASE(options_can_map_a_location_to_another_profile),
        PROFILE_CASE(an_unknown_location_is_explained),
        PROFILE_CASE(threads_may_race_to_a_locations_first_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
