/*
 * A check on an honest service in bad weather, and its scratch domain however it ends. It runs on
 * virtual time only. cli/test_check.py has the services that misbehave.
 */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

enum {
    PROBE_COUNT = 36
};

static struct seen {
    const char *watched; /* the name of the probe to keep the words of */
    void (*after_watched)(void);
    size_t stop_after; /* probes, or 0 */

    size_t count;
    size_t by_verdict[SDBS_VERDICT_FAILS + 1];
    char detail[1024];
    char consequence[1024];
} seen;

static uint64_t fault_count;

static bool note(const sdbs_probe *probe, void *data)
{
    assert_ptr_equal(data, &seen);
    seen.by_verdict[probe->verdict]++;
    if (probe->verdict == SDBS_VERDICT_FAILS)
        print_error("%s fails: %s\n", probe->name, probe->detail);
    if (seen.watched && strcmp(probe->name, seen.watched) == 0) {
        snprintf(seen.detail, sizeof(seen.detail), "%s", probe->detail);
        snprintf(seen.consequence, sizeof(seen.consequence), "%s", probe->consequence);
        if (seen.after_watched)
            seen.after_watched();
    }
    return ++seen.count != seen.stop_after;
}

static sdbs_status check(struct seen wishes)
{
    seen = wishes;
    return sdbs_client_check(&fault_count, client,
                             SDBS_CHECK_OPTIONS(.table = TABLE, .on_probe = note, .data = &seen),
                             &err);
}

static void assert_all_hold(void)
{
    assert_int_equal(seen.by_verdict[SDBS_VERDICT_HOLDS], PROBE_COUNT);
    assert_int_equal(fault_count, 0);
}

/* The fixture's own domain is there from the start. */
static void assert_domains_left(size_t count)
{
    sdbs_names *names = NULL;

    sdbs_mock_clear_script(mock);
    OK(sdbs_domain_list(&names, client, 0, NULL, NULL, &err));
    assert_int_equal(sdbs_names_count(names), count + 1);
    sdbs_names_free(names);
}

TEST(it_touches_only_the_domain_that_it_makes)
{
    OK(sdbs_domain_create(client, TABLE "_check-0123456789abcdef", NULL, &err));
    sdbs_mock_clear_log(mock);
    OK(check((struct seen){"CreateDomain"}));
    assert_all_hold();

    const char *scratch = seen.detail + strlen("made ");
    const sdbs_mock_log *log = read_log();
    assert_memory_equal(scratch, TABLE "_check-", strlen(TABLE "_check-"));
    assert_in_range(log->count, 150, 250); /* as the header says */
    for (size_t i = 0; i < log->count; i++) {
        if (strcmp(log->requests[i]->action, "ListDomains") != 0)
            assert_string_equal(log->requests[i]->domain, scratch);
    }
    assert_domains_left(1);
}

TEST(all_holds_on_a_slow_throttled_stale_and_skewed_service)
{
    static const char *const settings[] = {
        "fault=503=0.2",         "latency-ms=150", "write-rate=5",   "page-items=2",
        "clock-skew-ms=3600000", "stale-ms=900",   "create-ms=9000", "max-domains=2"};

    for (size_t i = 0; i < COUNT(settings); i++) {
        set_mock(settings[i]);
        OK(check((struct seen){0}));
        assert_all_hold();
    }
    assert_domains_left(0);
}

TEST(lost_replies_and_late_requests_refute_nothing)
{
    set_mock("fault=drop-reply=0.03");
    set_mock("fault=late=0.03");
    set_mock("fault=500=0.03");
    set_mock("fault=slow=0.03");
    set_mock("latency-ms=20");
    for (int round = 0; round < 30; round++) {
        OK(check((struct seen){0}));
        assert_int_equal(seen.by_verdict[SDBS_VERDICT_FAILS], 0);
        assert_int_equal(fault_count, seen.by_verdict[SDBS_VERDICT_UNKNOWN]);
    }
}

static size_t spoilt_tries;

/* The second put of the probe "conditions" applies, and so its retry fails its own condition. */
static void spoil_conditions(void)
{
    for (size_t i = 0; i < spoilt_tries; i++)
        SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .skip = i ? 2 : 1);
}

TEST(a_probe_that_loses_a_reply_gets_five_tries)
{
    spoilt_tries = 4;
    OK(check((struct seen){"create-again", spoil_conditions}));
    assert_all_hold();

    spoilt_tries = 5;
    OK(check((struct seen){"create-again", spoil_conditions}));
    assert_int_equal(seen.by_verdict[SDBS_VERDICT_UNKNOWN], 1);
    assert_int_equal(fault_count, 1);
}

TEST(a_grace_of_15_minutes_holds_and_is_told)
{
    set_mock("expires-tolerance-ms=900000");
    OK(check((struct seen){"grace"}));
    assert_all_hold();
    assert_in_range(strtoul(seen.detail + strlen("the grace is about "), NULL, 10), 899400, 900000);
    assert_non_null(strstr(seen.consequence, "format 2"));
}

static void report_it_missing(void)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 400, .action = "DomainMetadata",
           .times = 9,
           .body =
               "<Response><Errors><Error><Code>NoSuchDomain</Code></Error></Errors></Response>");
}

TEST(the_new_domain_may_be_reported_missing_at_first)
{
    OK(check((struct seen){"CreateDomain", report_it_missing}));
    assert_all_hold();
    assert_int_equal(count_requests("DomainMetadata", NULL), 10);
}

TEST(a_late_trial_delete_misses_the_domain)
{
    set_mock("latency-ms=20");
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "DeleteDomain", .delay_ms = 1000);
    OK(check((struct seen){0}));
    assert_all_hold();
    assert_domains_left(0);
}

TEST(it_can_be_stopped_after_any_probe)
{
    for (size_t count = 1; count <= PROBE_COUNT; count++) {
        FAILS(check((struct seen){.stop_after = count}), SDBS_ERR_CANCELLED, "stopped");
        assert_int_equal(seen.count, count);
        assert_domains_left(0);
    }
}

TEST(an_outage_ends_it_and_the_domain_still_goes)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "Select", .skip = 2, .times = SIZE_MAX);
    FAILS(check((struct seen){0}), SDBS_ERR_TIMEOUT, "ended at probe select-all: ");
    assert_domains_left(0);
}

TEST(a_domain_that_was_made_unheard_goes_too)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "CreateDomain", .times = SIZE_MAX);
    FAILS(check((struct seen){0}), SDBS_ERR_NETWORK, "may yet appear");
    assert_domains_left(0);
}

TEST(a_lost_create_that_may_apply_later_is_told)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "CreateDomain");
    OK(check((struct seen){"CreateDomain"}));
    assert_all_hold();
    assert_non_null(strstr(seen.consequence, "yours to delete"));
}

static void refuse_deletes(void)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "DeleteDomain", .times = SIZE_MAX);
}

TEST(a_domain_that_cannot_be_deleted_is_named)
{
    FAILS(check((struct seen){"CreateDomain", refuse_deletes, .stop_after = 5}), SDBS_ERR_TIMEOUT,
          "yours to delete");
    assert_non_null(strstr(sdbs_error_message(err), seen.detail + strlen("made ")));
    assert_domains_left(1);
}

TEST(bad_arguments_and_keys_make_nothing)
{
    FAILS(sdbs_client_check(NULL, client, NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_client_check(&fault_count, NULL, NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_client_check(&fault_count, client, &(sdbs_check_options){0}, &err), SDBS_ERR_INVALID,
          "size");
    FAILS(sdbs_client_check(&fault_count, client, SDBS_CHECK_OPTIONS(.table = "a`b"), &err),
          SDBS_ERR_INVALID, "table");
    FAILS(sdbs_client_check(&fault_count, client, SDBS_CHECK_OPTIONS(.location = "a b"), &err),
          SDBS_ERR_INVALID, "location");
    assert_int_equal(count_requests(NULL, NULL), 0);

    replace_client((sdbs_client_options){.secret_access_key = "wrong"});
    FAILS(sdbs_client_check(&fault_count, client, NULL, &err), SDBS_ERR_AUTH, "secret access key");
    assert_int_equal(count_requests(NULL, NULL), count_requests("Select", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(it_touches_only_the_domain_that_it_makes),
        CASE(all_holds_on_a_slow_throttled_stale_and_skewed_service),
        CASE(lost_replies_and_late_requests_refute_nothing),
        CASE(a_probe_that_loses_a_reply_gets_five_tries),
        CASE(a_grace_of_15_minutes_holds_and_is_told),
        CASE(the_new_domain_may_be_reported_missing_at_first),
        CASE(a_late_trial_delete_misses_the_domain),
        CASE(it_can_be_stopped_after_any_probe),
        CASE(an_outage_ends_it_and_the_domain_still_goes),
        CASE(a_domain_that_was_made_unheard_goes_too),
        CASE(a_lost_create_that_may_apply_later_is_told),
        CASE(a_domain_that_cannot_be_deleted_is_named),
        CASE(bad_arguments_and_keys_make_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
