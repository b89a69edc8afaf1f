/* A table's upkeep while one of its two locations is down. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

enum {
    DEADLINE_MS = 5000
};

static sdbs_mock *far_mock;
static char findings[512];

static void create_spread_table(size_t domains)
{
    static const char *const locations[] = {"", "far"};

    assert_true(sdbs_mock_start(&far_mock, NULL, NULL));

    const sdbs_location far = {"far", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(far_mock),
                                                          .proxy = "", .access_key_id = "test",
                                                          .secret_access_key = "test")};
    replace_client(
        (sdbs_client_options){.locations = &far, .location_count = 1, .timeout_ms = DEADLINE_MS});
    create_table_with((sdbs_table_options){
        .domains = domains, .capacity = 100, .locations = locations, .location_count = 2});
    findings[0] = '\0';
}

static int stop_far_mock(void **state)
{
    sdbs_mock_stop(far_mock);
    return fixture_tear_down(state);
}

#define FAR_CASE(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, stop_far_mock)

static void silence_far(void)
{
    sdbs_mock_clear_log(far_mock);
    assert_true(sdbs_mock_script(far_mock,
                                 SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST,
                                                 .delay_ms = 3600000, .times = SIZE_MAX),
                                 NULL));
}

/* By the log of the mock that answers, whose clock is virtual. */
static uint64_t now_ms(void)
{
    domain_exists(DOMAIN);

    const sdbs_mock_log *log = read_log();
    return log->requests[log->count - 1]->time_ms;
}

static void note_finding(const sdbs_finding *finding, void *data)
{
    size_t used = strlen(findings);

    (void)data;
    snprintf(findings + used, sizeof(findings) - used, "%s%s %s", used ? ", " : "",
             sdbs_finding_name(finding->kind), finding->domain);
}

/* A letter for each tag: '.' or 'f'. */
static void assert_locations(const char *wanted)
{
    sdbs_table_info *info = NULL;
    char text[32] = "";

    OK(sdbs_table_status(&info, table, NULL, &err));
    for (size_t i = 0; i < info->shard_count; i++) {
        assert_false(info->shards[i]->missing);
        text[i] = *info->shards[i]->location ? 'f' : '.';
    }
    sdbs_table_info_free(info);
    assert_string_equal(text, wanted);
}

TEST(a_survey_measures_what_answers_and_a_status_stays_all_or_nothing)
{
    sdbs_table_info *info = NULL;

    create_spread_table(2);
    insert(table, "far");
    insert(table, "near");
    silence_far();
    FAILS(sdbs_table_status(&info, table, NULL, &err), SDBS_ERR_TIMEOUT, "DomainMetadata");
    assert_null(info);

    OK(sdbs_table_survey(&info, table, NULL, &err));
    assert_null(info->shards[0]->error);
    assert_int_equal(info->shards[0]->items, 1);
    assert_int_equal(sdbs_error_status(info->shards[1]->error), SDBS_ERR_TIMEOUT);
    sdbs_table_info_free(info);
}

TEST(maintain_tends_the_other_location_within_one_deadline)
{
    char nearly_full[91] = "";

    create_spread_table(4);
    OK(sdbs_domain_put(client, TABLE "_A", "4A", PAIR("a", memset(nearly_full, 'x', 90)), NULL,
                       &err));
    OK(sdbs_domain_create(client, TABLE "_A.1", NULL, &err));
    silence_far();

    uint64_t start = now_ms();
    FAILS(sdbs_table_maintain(table, SDBS_MAINTAIN_OPTIONS(.on_finding = note_finding), &err),
          SDBS_ERR_TIMEOUT, "could not reach usuarios_B at location far");
    assert_in_range(now_ms() - start, DEADLINE_MS, DEADLINE_MS + 500);
    assert_string_equal(findings, "unreachable usuarios_B, unreachable usuarios_D, "
                                  "drop usuarios_A.1, retire usuarios_A");
    assert_true(domain_exists(TABLE "_E"));
}

TEST(verify_checks_the_other_location_within_one_deadline)
{
    uint64_t faults = 0;

    create_spread_table(4);
    OK(sdbs_domain_put(client, TABLE "_C", "stray", PAIR("a", "1"), NULL, &err));
    silence_far();

    uint64_t start = now_ms();
    FAILS(sdbs_table_verify(&faults, table, SDBS_VERIFY_OPTIONS(.on_finding = note_finding), &err),
          SDBS_ERR_TIMEOUT, "could not reach usuarios_B at location far");
    assert_in_range(now_ms() - start, DEADLINE_MS, 2 * DEADLINE_MS - 1);
    assert_string_equal(findings,
                        "unreachable usuarios_B, unreachable usuarios_D, misplaced usuarios_C");
    assert_int_equal(faults, 1);
}

TEST(a_location_with_no_domain_yet_is_named_too)
{
    uint64_t faults = 0;

    create_spread_table(1);
    silence_far();
    FAILS(sdbs_table_verify(&faults, table, NULL, &err), SDBS_ERR_TIMEOUT,
          "could not reach the list of domains at location far");
}

TEST(a_rotation_takes_the_location_that_answers_and_moves_nothing)
{
    create_spread_table(3);
    insert(table, "far");
    silence_far();
    fill_domain(TABLE "_C");
    insert(table, "near");

    sdbs_mock_clear_script(far_mock);
    assert_active("A,B,D");
    OK(sdbs_table_grow(table, 4, NULL, &err));
    assert_locations(".f...f.f");
    assert_answer(SDBS_QUERY("select * from usuarios"), "a", "far near");
    assert_int_equal(sdbs_table_format(table), 1);
}

TEST(or_the_one_that_has_room_but_a_growth_keeps_to_the_order)
{
    create_spread_table(1);
    assert_true(sdbs_mock_set(far_mock, "max-domains=0", NULL));
    FAILS(sdbs_table_grow(table, 1, NULL, &err), SDBS_ERR_DOMAIN_QUOTA, "usuarios_B");
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    assert_locations("..");

    set_mock("max-domains=0");
    FAILS(sdbs_table_rotate(table, "B", NULL, &err), SDBS_ERR_DOMAIN_QUOTA, "usuarios_C");
    assert_active("B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAR_CASE(a_survey_measures_what_answers_and_a_status_stays_all_or_nothing),
        FAR_CASE(maintain_tends_the_other_location_within_one_deadline),
        FAR_CASE(verify_checks_the_other_location_within_one_deadline),
        FAR_CASE(a_location_with_no_domain_yet_is_named_too),
        FAR_CASE(a_rotation_takes_the_location_that_answers_and_moves_nothing),
        FAR_CASE(or_the_one_that_has_room_but_a_growth_keeps_to_the_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
