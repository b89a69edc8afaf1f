/* One table over two servers with different keys and clocks. */
#include "fixture.h"

static sdbs_mock *far_mock;
static sdbs_client *far_client;

static void create_spread_table(void)
{
    static const char *const locations[] = {"", "far"};

    assert_true(sdbs_mock_start(
        &far_mock, SDBS_MOCK_SETTINGS("credentials=far:other", "clock-skew-ms=-300000"), NULL));

    const sdbs_location far = {"far", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(far_mock),
                                                          .proxy = "", .access_key_id = "far",
                                                          .secret_access_key = "other")};
    OK(sdbs_client_open(&far_client, far.options, &err));
    replace_client((sdbs_client_options){.locations = &far, .location_count = 1});
    create_table_with(
        (sdbs_table_options){.domains = 2, .locations = locations, .location_count = 2});

    /* This client has yet to see the far clock. */
    sdbs_table_close(table);
    replace_client((sdbs_client_options){.locations = &far, .location_count = 1});
    table = open_table();
}

static size_t far_domain_count(void)
{
    sdbs_names *names = NULL;

    OK(sdbs_domain_list(&names, far_client, 0, NULL, NULL, &err));

    size_t count = sdbs_names_count(names);
    sdbs_names_free(names);
    return count;
}

static void stop_far_mock(void)
{
    sdbs_client_close(far_client);
    sdbs_mock_stop(far_mock);
}

TEST(tags_take_the_locations_in_turn)
{
    sdbs_place place;

    create_spread_table();
    insert(table, "far");
    insert(table, "near");
    OK(sdbs_table_grow(table, 2, NULL, &err));
    OK(sdbs_table_locate(&place, table, "1B", NULL, &err));
    assert_string_equal(place.location, "far");
    assert_true(domain_exists(TABLE "_C") && !domain_exists(TABLE "_B") &&
                !domain_exists(TABLE "_D"));
    assert_int_equal(far_domain_count(), 2);
    assert_in_table("1B", "a=far");
    assert_answer(SDBS_QUERY("select * from usuarios"), "a", "far near");
    assert_int_equal(table_item_count(), 2);

    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(far_domain_count(), 0);
    stop_far_mock();
}

/* By the near clock, the late write would have five minutes to spare. */
TEST(a_write_expires_by_the_clock_of_its_own_location)
{
    create_spread_table();
    sdbs_mock_clear_log(far_mock);
    assert_true(
        sdbs_mock_script(far_mock,
                         SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes",
                                         .delay_ms = LEASE_MS + MARGIN_MS),
                         NULL));
    insert(table, "x");
    OK(sdbs_table_delete_item(table, "1B", NULL, &err));

    int late_status = 0;
    for (int tries = 0; tries < 3000 && late_status == 0; tries++) {
        sdbs_mock_log *log = sdbs_mock_read_log(far_mock);

        assert_string_equal(log->requests[0]->action, "GetAttributes");
        late_status = log->requests[1]->late_status;
        sdbs_mock_log_free(log);
        sleep_ms(20);
    }
    assert_int_equal(late_status, 400);
    assert_in_table("1B", "");
    stop_far_mock();
}

TEST(a_client_that_lacks_a_location_says_so)
{
    uint64_t count = 0;

    create_spread_table();
    sdbs_table_close(table);
    replace_client((sdbs_client_options){0});
    table = open_table();
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_CONFIG,
          "location far");
    FAILS(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from usuarios"), NULL, &err),
          SDBS_ERR_CONFIG, "location far");
    stop_far_mock();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(tags_take_the_locations_in_turn),
        CASE(a_write_expires_by_the_clock_of_its_own_location),
        CASE(a_client_that_lacks_a_location_says_so),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
