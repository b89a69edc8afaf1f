/* An account's quota, domains that appear late, and deletes that an export blocks. */
#include <stdio.h>

#include "fixture.h"

#define CATALOG "sdbshard"
#define DESTINATION TABLE "_A.3"
#define JOURNAL DESTINATION ".log"
#define REFUSAL(code) "<Response><Errors><Error><Code>" code "</Code></Error></Errors></Response>"

enum {
    FOR_LONG_MS = 3600000
};

static size_t count_domains(void)
{
    sdbs_names *names = NULL;
    size_t count = 0;

    do {
        sdbs_names *earlier = names;

        OK(sdbs_domain_list(&names, client, 0, earlier ? sdbs_names_next_token(earlier) : NULL,
                            NULL, &err));
        sdbs_names_free(earlier);
        count += sdbs_names_count(names);
    } while (sdbs_names_next_token(names));
    sdbs_names_free(names);
    return count;
}

static size_t count_active(void)
{
    sdbs_table_info *info = NULL;

    OK(sdbs_table_status(&info, table, NULL, &err));

    size_t count = sdbs_active_list_count(info->active);
    sdbs_table_info_free(info);
    return count;
}

static sdbs_status create(const char *name, size_t domains)
{
    sdbs_table *made = NULL;
    sdbs_status status = sdbs_table_open(
        &made, client, name, SDBS_TABLE_OPTIONS(.create = true, .domains = domains), &err);

    sdbs_table_close(made);
    return status;
}

static void refuse_as_unauthorized(const char *action)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = action, .http_status = 403, .times = SIZE_MAX,
           .body = REFUSAL("AuthorizationFailure"));
}

TEST(a_growth_that_does_not_fit_changes_nothing)
{
    create_table(3);
    FAILS(sdbs_table_grow(table, 300, NULL, &err), SDBS_ERR_DOMAIN_QUOTA,
          "needs 300 more domains, but the account has 5 and room for only 245 more");
    assert_false(sdbs_error_may_have_applied(err));
    assert_active("A,B,C");
    assert_int_equal(count_domains(), 5);

    set_mock("max-domains=10");
    FAILS(sdbs_table_grow(table, 6, NULL, &err), SDBS_ERR_DOMAIN_QUOTA, "room for only 5 more");
    assert_int_equal(count_domains(), 5);
}

TEST(nor_does_such_a_creation_or_restore)
{
    sdbs_table_shape *shape = NULL;

    FAILS(create("big", 300), SDBS_ERR_DOMAIN_QUOTA, "nothing was changed");
    assert_int_equal(count_domains(), 2);
    assert_int_equal(domain_item_count(CATALOG), 0);

    OK(create(TABLE, 130));
    assert_int_equal(count_requests("CreateDomain", TABLE "_room-0"), 0);
    table = open_table();
    OK(sdbs_table_shape_of(&shape, table, NULL, &err));
    FAILS(sdbs_table_create_shaped(client, "copy", shape, NULL, &err), SDBS_ERR_DOMAIN_QUOTA,
          "nothing was changed");
    sdbs_table_shape_free(shape);
    assert_int_equal(count_domains(), 132);
}

/* Ten waves of creations fit the deadline once, but not beside those of the trial. */
TEST(a_raised_quota_is_used_to_the_last_domain)
{
    create_table(1);
    set_mock("max-domains=303");
    set_mock("create-ms=4000");
    OK(sdbs_table_grow(table, 300, NULL, &err));
    assert_int_equal(count_active(), 301);
    assert_int_equal(count_domains(), 303);
}

/* The quota goes to a rival once the trial is over. */
TEST(a_growth_that_meets_the_quota_unwarned_uses_what_it_made)
{
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "CreateDomain", .domain = TABLE "_AP",
           .http_status = 409, .body = REFUSAL("NumberDomainsExceeded"), .times = SIZE_MAX);
    FAILS(sdbs_table_grow(table, 100, NULL, &err), SDBS_ERR_DOMAIN_QUOTA, "grown by 40 of the 100");
    assert_true(sdbs_error_may_have_applied(err));
    assert_int_equal(count_active(), 41);
    assert_in_range(count_domains(), 43, 43 + 31);
}

TEST(a_strangers_domain_stops_a_growth_before_it_creates_any)
{
    create_table(1);
    OK(sdbs_domain_create(client, TABLE "_D", NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_D", "theirs", PAIR("a", "1"), NULL, &err));
    FAILS(sdbs_table_grow(table, 5, NULL, &err), SDBS_ERR_EXISTS, "usuarios_D already holds");
    assert_int_equal(count_domains(), 4);
}

TEST(a_trial_needs_no_new_right)
{
    set_mock("max-domains=300");
    refuse_as_unauthorized("ListDomains");
    refuse_as_unauthorized("DeleteDomain");
    OK(create(TABLE, 260));
    sdbs_mock_clear_script(mock);
    assert_int_equal(count_domains(), 262);
}

static void cut_a_trial_short(void)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .action = "DeleteDomain", .skip = 1, .times = SIZE_MAX);
    FAILS(sdbs_table_grow(table, 9, NULL, &err), SDBS_ERR_SERVICE, "run this again");
    sdbs_mock_clear_script(mock);
    OK(sdbs_domain_put(client, TABLE "_room-7", "theirs", PAIR("a", "1"), NULL, &err));
    assert_true(domain_exists(TABLE "_room-6"));
}

TEST(what_a_trial_has_left_is_deleted_later_unless_it_holds_items)
{
    create_table(1);
    cut_a_trial_short();
    OK(sdbs_table_grow(table, 2, NULL, &err));
    assert_int_equal(count_domains(), 6);

    cut_a_trial_short();
    OK(sdbs_table_maintain(table, NULL, &err));
    assert_int_equal(count_domains(), 7);

    cut_a_trial_short();
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(count_domains(), 3);
    assert_true(domain_exists(TABLE "_room-7"));
}

TEST(every_way_to_a_new_domain_waits_for_it_to_appear)
{
    sdbs_table_shape *shape = NULL;

    set_mock("appear-ms=15000");
    create_table(1);
    assert_string_equal(insert(table, "1").text, "1A");
    OK(sdbs_table_split(table, "A", NULL, &err));
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    fill_domain(TABLE "_B");
    assert_string_equal(insert(table, "2").tag, "C");
    OK(sdbs_table_grow(table, 2, NULL, &err));
    assert_answer(SDBS_QUERY("select * from usuarios"), "a", "1 2");

    OK(sdbs_table_shape_of(&shape, table, NULL, &err));
    OK(sdbs_table_create_shaped(client, "copy", shape, NULL, &err));
    sdbs_table_shape_free(shape);
    assert_true(domain_exists("copy_A.3") && domain_exists("copy_E"));
}

TEST(even_if_it_is_the_last_that_the_quota_allows)
{
    create_table(1);
    set_mock("appear-ms=30000");
    set_mock("max-domains=4");
    OK(sdbs_table_rotate(table, "A", NULL, &err));
}

TEST(one_that_does_not_appear_in_time_is_named)
{
    create_table(1);
    set_mock("appear-ms=90000");
    FAILS(sdbs_table_grow(table, 1, NULL, &err), SDBS_ERR_TIMEOUT,
          "usuarios_B was created, but the service still reports it missing");
    OK(sdbs_table_grow(table, 1, NULL, &err));
    assert_active("A,B");
}

TEST(a_drop_deletes_a_new_tables_domains_before_they_appear)
{
    OK(sdbs_domain_create(client, CATALOG, NULL, &err));
    set_mock("appear-ms=300000");
    FAILS(create(TABLE, 2), SDBS_ERR_TIMEOUT, "still reports it missing");
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    sleep_ms(300000);
    assert_int_equal(count_domains(), 2);
}

static void drop_after(void *delay_ms)
{
    sleep_ms(*(const unsigned *)delay_ms);
    sdbs_table_drop(client, TABLE, NULL, NULL);
}

/* The first drop comes while the split awaits its destination, and the second its journal. */
TEST(and_a_migrations_too)
{
    for (unsigned delay_ms = 10000; delay_ms <= 50000; delay_ms += 40000) {
        set_mock("appear-ms=0");
        sdbs_table_close(table);
        create_table(1);
        set_mock("appear-ms=40000");

        test_thread *dropper = start_thread(drop_after, &delay_ms);
        FAILS(sdbs_table_split(table, "A", NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "");
        join_thread(dropper);
        sleep_ms(40000);
        assert_int_equal(count_domains(), 2);
    }
}

static void report_missing(const char *domain, const char *action, size_t times)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = action, .domain = domain, .http_status = 400,
           .body = REFUSAL("NoSuchDomain"), .times = times);
}

TEST(first_calls_ride_out_a_server_that_has_yet_to_hear_of_it)
{
    report_missing(CATALOG, "PutAttributes", 2);
    create_table(1);
    report_missing(TABLE "_A", "PutAttributes", 5);
    insert(table, "x");
    report_missing(TABLE "_A", "GetAttributes", 5);
    assert_in_table("1A", "a=x");
}

TEST(a_domain_that_is_gone_is_soon_reported)
{
    const sdbs_call_options *brief = SDBS_CALL_OPTIONS(.timeout_ms = 500);

    create_table(1);
    insert(table, "x");
    OK(sdbs_domain_drop(client, TABLE "_A", NULL, &err));
    FAILS(sdbs_table_delete_item(table, "1A", brief, &err), SDBS_ERR_NO_SUCH_DOMAIN, "deleted");

    sdbs_mock_clear_log(mock);
    FAILS(sdbs_table_delete_item(table, "1A", NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN, "deleted");
    assert_int_equal(count_requests("DeleteAttributes", NULL), 6);

    sleep_ms(60000);
    sdbs_mock_clear_log(mock);
    FAILS(sdbs_table_delete_item(table, "1A", NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN, "deleted");
    assert_int_equal(count_requests("DeleteAttributes", NULL), 2);
}

static void export_for(const char *domain, uint32_t ms)
{
    assert_true(sdbs_mock_export_domain(mock, domain, ms, NULL));
}

TEST(a_drop_deletes_what_it_can_and_the_rest_after_the_export)
{
    create_table(40);
    export_for(TABLE "_A", FOR_LONG_MS);
    FAILS(sdbs_table_drop(client, TABLE, NULL, &err), SDBS_ERR_SERVICE, "an export of the domain");
    assert_non_null(strstr(sdbs_error_message(err), "drop it again"));
    assert_int_equal(count_domains(), 3);

    export_for(TABLE "_A", 0);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(count_domains(), 2);
    assert_int_equal(domain_item_count(CATALOG), 0);
}

typedef struct meddling {
    const char *exported;
    bool stops;
} meddling;

static bool export_while_frozen(const sdbs_split_progress *progress, void *data)
{
    const meddling *plan = data;

    return progress->split->phase != SDBS_SPLIT_FROZEN ||
           (sdbs_mock_export_domain(mock, plan->exported, FOR_LONG_MS, NULL) && !plan->stops);
}

static void split_under_export(meddling plan, sdbs_status wanted)
{
    const sdbs_split_options *options =
        SDBS_SPLIT_OPTIONS(.on_progress = export_while_frozen, .data = &plan);
    uint64_t count = 0;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    for (char id[] = "a"; id[0] <= 'z'; id[0]++)
        OK(sdbs_table_put(table, id, PAIR("a", "1"), NULL, &err));

    FAILS(sdbs_table_split(table, "A", options, &err), wanted, "an export of the domain");
    assert_non_null(strstr(sdbs_error_message(err), "sdbshard maintain " TABLE));
    FAILS(sdbs_table_abort_split(table, NULL, &err), SDBS_ERR_SERVICE, "an export of the domain");
    FAILS(sdbs_table_maintain(table, NULL, &err), SDBS_ERR_SERVICE, "an export of the domain");
    OK(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from usuarios"), NULL, &err));
    assert_int_equal(count, 26);

    export_for(plan.exported, 0);
    OK(sdbs_table_maintain(table, NULL, &err));
    assert_int_equal(table_item_count(), 26);
    assert_int_equal(domain_exists(DESTINATION), !plan.stops);
    assert_false(domain_exists(JOURNAL));
}

TEST(the_end_of_a_split_waits_for_an_export_of_its_journal)
{
    split_under_export((meddling){JOURNAL}, SDBS_ERR_SERVICE);
}

TEST(so_does_an_abort)
{
    split_under_export((meddling){JOURNAL, .stops = true}, SDBS_ERR_CANCELLED);
}

TEST(and_for_one_of_its_destination)
{
    split_under_export((meddling){DESTINATION, .stops = true}, SDBS_ERR_CANCELLED);
}

static void count_failures(const sdbs_finding *finding, void *data)
{
    *(size_t *)data += finding->kind == SDBS_FINDING_FAILED &&
                       strstr(finding->message, "NumberDomainsExceeded") != NULL;
}

TEST(maintain_goes_on_past_an_export_and_the_quota_and_names_both)
{
    size_t failures = 0;
    const sdbs_maintain_options *options =
        SDBS_MAINTAIN_OPTIONS(.on_finding = count_failures, .data = &failures);

    create_table(1);
    OK(sdbs_domain_create(client, TABLE "_A.1", NULL, &err));
    OK(sdbs_domain_create(client, TABLE "_A.1.log", NULL, &err));
    export_for(TABLE "_A.1.log", FOR_LONG_MS);
    set_mock("max-domains=4");
    FAILS(sdbs_table_maintain(table, options, &err), SDBS_ERR_SERVICE, "an export of the domain");
    assert_int_equal(failures, 1);
    assert_false(domain_exists(TABLE "_A.1"));

    export_for(TABLE "_A.1.log", 0);
    OK(sdbs_table_maintain(table, options, &err));
    assert_true(domain_exists(TABLE "_B") && !domain_exists(TABLE "_A.1.log"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_growth_that_does_not_fit_changes_nothing),
        CASE(nor_does_such_a_creation_or_restore),
        CASE(a_raised_quota_is_used_to_the_last_domain),
        CASE(a_growth_that_meets_the_quota_unwarned_uses_what_it_made),
        CASE(a_strangers_domain_stops_a_growth_before_it_creates_any),
        CASE(a_trial_needs_no_new_right),
        CASE(what_a_trial_has_left_is_deleted_later_unless_it_holds_items),
        CASE(every_way_to_a_new_domain_waits_for_it_to_appear),
        CASE(even_if_it_is_the_last_that_the_quota_allows),
        CASE(one_that_does_not_appear_in_time_is_named),
        CASE(a_drop_deletes_a_new_tables_domains_before_they_appear),
        CASE(and_a_migrations_too),
        CASE(first_calls_ride_out_a_server_that_has_yet_to_hear_of_it),
        CASE(a_domain_that_is_gone_is_soon_reported),
        CASE(a_drop_deletes_what_it_can_and_the_rest_after_the_export),
        CASE(the_end_of_a_split_waits_for_an_export_of_its_journal),
        CASE(so_does_an_abort),
        CASE(and_for_one_of_its_destination),
        CASE(maintain_goes_on_past_an_export_and_the_quota_and_names_both),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
