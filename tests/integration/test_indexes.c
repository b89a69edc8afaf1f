/* Making and dropping a unique index, and looking values up. It runs on virtual time only. */
#include "indexed_table.h"

static char duplicates[4096];
static sdbs_index_plan plan;

static void note_duplicate(const sdbs_duplicate *duplicate, void *data)
{
    bool is_in_order = strcmp(duplicate->holder, duplicate->id) < 0;
    size_t length = strlen(duplicates);

    (void)data;
    assert_string_equal(duplicate->attribute, "email");
    snprintf(duplicates + length, sizeof(duplicates) - length, "%.*s:%s,%s ",
             (int)duplicate->value_length, duplicate->value,
             is_in_order ? duplicate->holder : duplicate->id,
             is_in_order ? duplicate->id : duplicate->holder);
}

static void note_plan(const sdbs_index_plan *seen, void *data)
{
    (void)data;
    plan = *seen;
}

static size_t count_writes(const char *domain)
{
    return count_requests("PutAttributes", domain) + count_requests("DeleteAttributes", domain) +
           count_requests("BatchPutAttributes", domain) + count_requests("CreateDomain", domain) +
           count_requests("DeleteDomain", domain);
}

static void make_index(void)
{
    OK(create_index());
}

static void drop_index(void)
{
    OK(sdbs_table_drop_index(table, "email", NULL, &err));
}

TEST(an_index_covers_the_items_that_were_there)
{
    sdbs_item *item = NULL;

    create_users(2, 300);
    OK(sdbs_table_put(table, "bare", PAIR("name", "x"), NULL, &err));
    FAILS(sdbs_table_look_up(&item, table, "email", "v1", NULL, &err), SDBS_ERR_NO_SUCH_INDEX,
          "has no index");
    make_index();
    assert_int_equal(sdbs_table_format(table), 2);
    assert_int_equal(domain_item_count(CLAIMS "_A"), 300);
    assert_holder("v0", "u0");
    assert_holder("v299", "u299");
    FAILS(put_email("bare", "v7"), SDBS_ERR_DUPLICATE, "u7");
    FAILS(sdbs_table_look_up(&item, table, "email", "v300", NULL, &err), SDBS_ERR_NOT_FOUND,
          "v300");
    assert_null(item);
}

TEST(a_look_up_is_two_requests_on_30_domains)
{
    sdbs_id id;

    create_table(30);
    OK(sdbs_table_insert(&id, table, PAIR("email", "v"), NULL, &err));
    make_index();
    assert_int_equal(count_index_domains(), 8);
    assert_holder("v", id.text);
    sdbs_mock_clear_log(mock);
    assert_holder("v", id.text);
    assert_int_equal(count_requests(NULL, NULL), 2);
}

TEST(every_value_of_an_odd_attribute_is_claimed)
{
    static const char name[] = "e`m'ail, é";
    static char values[200][8];
    sdbs_attr attrs[COUNT(values)];
    sdbs_item *item = NULL;

    create_users(1, 0);
    for (size_t i = 0; i < COUNT(values); i++) {
        if (i > 0) /* the first is empty */
            snprintf(values[i], sizeof(values[i]), "%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR(name, values[i]);
    }
    OK(sdbs_table_put(table, "many", attrs, COUNT(attrs), NULL, &err));
    OK(sdbs_table_create_index(table, name, NULL, &err));
    assert_int_equal(domain_item_count(CLAIMS "_A"), COUNT(values));
    OK(sdbs_table_look_up(&item, table, name, "", NULL, &err));
    assert_string_equal(sdbs_item_name(item), "many");
    sdbs_item_free(item);
}

TEST(duplicates_are_listed_and_no_item_changes)
{
    sdbs_item *item = NULL;

    create_users(1, 200);
    OK(put_email("x", "v0"));
    OK(put_email("y", "v99"));
    sdbs_mock_clear_log(mock);
    *duplicates = '\0';
    FAILS(sdbs_table_create_index(table, "email",
                                  SDBS_INDEX_OPTIONS(.on_duplicate = note_duplicate), &err),
          SDBS_ERR_DUPLICATE, "has 2 duplicates");
    assert_contains(sdbs_error_message(err), "stays building");
    assert_contains(duplicates, "v0:u0,x ");
    assert_contains(duplicates, "v99:u99,y ");
    assert_int_equal(strlen(duplicates), strlen("v0:u0,x v99:u99,y "));
    assert_int_equal(count_writes(TABLE "_A"), 0);
    FAILS(sdbs_table_look_up(&item, table, "email", "v1", NULL, &err), SDBS_ERR_NO_SUCH_INDEX,
          "building");
    FAILS(put_email("z", "v1"), SDBS_ERR_DUPLICATE, "u1");

    OK(put_email("u0", "new")); /* the holder of one, and the other item of the other */
    OK(sdbs_table_delete_item(table, "y", NULL, &err));
    make_index();
    assert_holder("v0", "x");
    assert_holder("v99", "u99");
}

static void move_value_on(void)
{
    OK(put_email("u99", "other"));
    OK(put_email("a", "v99"));
}

/* The builder has read u99, which comes last, by the time that its first batch is done. */
TEST(a_value_that_moves_meanwhile_is_no_duplicate)
{
    create_users(1, 200);
    OK(sdbs_table_create_index(table, "email", AT_STEP("claiming values", 1, move_value_on), &err));
    assert_holder("v99", "a");
    assert_holder("other", "u99");
}

static void share_unclaimed_value(void)
{
    OK(put_email("a", "v99"));
}

TEST(a_duplicate_that_is_written_ahead_of_the_builder_is_found)
{
    create_users(1, 200);
    FAILS(sdbs_table_create_index(table, "email",
                                  AT_STEP("claiming values", 1, share_unclaimed_value), &err),
          SDBS_ERR_DUPLICATE, "items a and u99 share \"v99\"");
    assert_string_equal(sdbs_error_holder(err), "a");
}

static sdbs_table *old_handle;

static void write_under_old_lease(void)
{
    OK(sdbs_table_put(old_handle, "late", PAIR("email", "unclaimed"), NULL, &err));
    assert_int_equal(domain_item_count(CLAIMS "_A"), 0);
}

static void open_old_handle(void)
{
    old_handle = open_table();
}

static bool act_as_old_client(const sdbs_census_progress *progress, void *data)
{
    interruption *steps = data;

    return interrupt(progress, &steps[0]) && interrupt(progress, &steps[1]);
}

TEST(the_builder_waits_for_writers_that_do_not_claim)
{
    interruption steps[] = {{"creating domains", 0, open_old_handle},
                            {"waiting for leases", 1, write_under_old_lease}};

    create_users(1, 0);
    OK(sdbs_table_create_index(
        table, "email", SDBS_INDEX_OPTIONS(.on_progress = act_as_old_client, .data = steps), &err));
    assert_holder("unclaimed", "late");
    sdbs_table_close(old_handle);
}

TEST(a_dry_run_changes_nothing)
{
    const sdbs_index_options *dry = SDBS_INDEX_OPTIONS(.dry_run = true, .on_plan = note_plan);

    create_users(8, 5);
    sdbs_mock_clear_log(mock);
    OK(sdbs_table_create_index(table, "email", dry, &err));
    assert_true(plan.changes_format && !plan.exists && plan.items == 5 && plan.domain_count == 2);
    assert_int_equal(count_writes(NULL), 0);

    OK(sdbs_table_create_index(table, "email", SDBS_INDEX_OPTIONS(.domain_count = 4), &err));
    sdbs_mock_clear_log(mock);
    OK(sdbs_table_create_index(table, "email", dry, &err));
    assert_true(!plan.changes_format && plan.exists && plan.domain_count == 4);
    plan = (sdbs_index_plan){0};
    OK(sdbs_table_drop_index(table, "email", dry, &err));
    assert_true(plan.items == 5 && plan.domain_count == 4);
    assert_int_equal(count_writes(NULL), 0);
}

TEST(bad_arguments_are_refused)
{
    sdbs_item *item = NULL;

    create_users(1, 0);
    FAILS(sdbs_table_create_index(NULL, "email", NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_table_create_index(table, "", NULL, &err), SDBS_ERR_INVALID, "empty");
    FAILS(sdbs_table_create_index(table, "\xFF", NULL, &err), SDBS_ERR_BAD_UTF8, "UTF-8");
    FAILS(sdbs_table_create_index(table, SDBS_VERSION_ATTR, NULL, &err), SDBS_ERR_INVALID, "");
    FAILS(sdbs_table_create_index(table, "email", SDBS_INDEX_OPTIONS(.domain_count = 3), &err),
          SDBS_ERR_INVALID, "power of two");
    FAILS(sdbs_table_drop_index(table, "email", NULL, &err), SDBS_ERR_NO_SUCH_INDEX, "no index");
    FAILS(sdbs_table_look_up(&item, table, "email", NULL, NULL, &err), SDBS_ERR_INVALID, "NULL");
    assert_int_equal(count_writes(NULL), 0);

    for (char name[] = "a"; *name < 'a' + SDBS_MAX_INDEXES; ++*name)
        OK(sdbs_table_create_index(table, name, NULL, &err));
    FAILS(create_index(), SDBS_ERR_TABLE_LIMIT, "drop one first");
}

static const char *const steps_of_making[] = {"creating domains", "waiting for leases",
                                              "claiming values"};

TEST(a_build_that_is_cut_short_can_be_finished_or_dropped)
{
    create_users(1, 3);
    for (size_t i = 0; i < 2 * COUNT(steps_of_making); i++) {
        FAILS(sdbs_table_create_index(table, "email", AT_STEP(steps_of_making[i / 2]), &err),
              SDBS_ERR_CANCELLED, "make it again or drop it");
        assert_index(i < 2 ? "creating" : "building");
        if (i % 2) {
            make_index();
            assert_holder("v2", "u2");
        }
        drop_index();
        assert_index("none");
        assert_int_equal(count_index_domains(), 0);
    }
}

TEST(a_build_goes_on_once_the_quota_has_room)
{
    create_users(1, 3);
    set_mock("max-domains=4");
    FAILS(sdbs_table_create_index(table, "email", SDBS_INDEX_OPTIONS(.domain_count = 2), &err),
          SDBS_ERR_DOMAIN_QUOTA, "is not ready");
    OK(put_email("u3", "v3"));
    set_mock("max-domains=5");
    make_index();
    assert_holder("v3", "u3");
}

TEST(a_table_that_has_the_name_is_left_alone)
{
    sdbs_table *other = NULL;

    create_users(1, 1);
    OK(sdbs_table_open(&other, client, CLAIMS, SDBS_TABLE_OPTIONS(.create = true), &err));
    insert(other, "mine");
    sdbs_table_close(other);
    make_index();
    assert_index("ready");
    drop_index();
    assert_int_equal(domain_item_count(CLAIMS "_A"), 1);
}

static void make_index_anew(void)
{
    drop_index();
    FAILS(sdbs_table_create_index(table, "email", AT_STEP("waiting for leases"), &err),
          SDBS_ERR_CANCELLED, "");
    forget_error(); /* or the call that this interrupts would overwrite it */
}

TEST(a_builder_finishes_only_the_index_that_it_began)
{
    create_users(1, 3);
    for (size_t i = 0; i <= COUNT(steps_of_making); i++) {
        size_t step = i < COUNT(steps_of_making) ? i : i - 1; /* and then after the last claim */

        FAILS(sdbs_table_create_index(
                  table, "email", AT_STEP(steps_of_making[step], i - step, make_index_anew), &err),
              SDBS_ERR_ABORTED, "was dropped while it was being made");
        assert_index("building");
        assert_int_equal(count_index_domains(), 1);
        drop_index();
    }
}

TEST(a_rival_may_finish_first)
{
    create_users(1, 3);
    for (size_t i = 0; i < COUNT(steps_of_making); i++) {
        OK(sdbs_table_create_index(table, "email", AT_STEP(steps_of_making[i], 0, make_index),
                                   &err));
        assert_holder("v1", "u1");
        assert_int_equal(count_index_domains(), 1);
        drop_index();
    }
}

static void build_on_thread(void *status)
{
    *(sdbs_status *)status = sdbs_table_create_index(table, "email", NULL, NULL);
}

TEST(rival_builders_agree_on_a_bad_day)
{
    sdbs_status statuses[3];
    test_thread *threads[COUNT(statuses)];

    create_users(2, 40);
    set_mock("fault=503=0.05");
    set_mock("fault=drop-reply=0.05");
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(build_on_thread, &statuses[i]);
    for (size_t i = 0; i < COUNT(threads); i++) {
        join_thread(threads[i]);
        assert_int_equal(statuses[i], SDBS_OK);
    }
    assert_index("ready");
    assert_int_equal(count_index_domains(), 1);
    assert_int_equal(domain_item_count(CLAIMS "_A"), 40);
}

TEST(a_build_takes_two_requests_a_value_and_keeps_up_with_a_slow_service)
{
    create_users(2, 500);
    set_mock("write-rate=25");
    set_mock("latency-ms=30");
    set_mock("appear-ms=1000");
    set_mock("stale-ms=1000");
    set_mock("page-items=40");
    sdbs_mock_clear_log(mock);
    OK(sdbs_table_create_index(table, "email", SDBS_INDEX_OPTIONS(.timeout_ms = 10000), &err));

    const sdbs_mock_log *log = read_log();
    uint64_t elapsed_ms = log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms;
    size_t accepted = 0;

    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        accepted += strcmp(request->action, "PutAttributes") == 0 &&
                    strcmp(request->domain, CLAIMS "_A") == 0 && request->http_status == 200;
    }
    assert_int_equal(accepted, 500);
    assert_in_range(elapsed_ms, 19000, 35000);
    assert_int_equal(count_requests("GetAttributes", CLAIMS "_A"), 500);
    assert_int_equal(domain_item_count(CLAIMS "_A"), 500);
}

TEST(a_new_grace_is_recorded_first)
{
    uint64_t faults = 0;

    create_users(1, 2);
    set_mock("expires-tolerance-ms=20000");
    make_index();
    OK(sdbs_table_verify(&faults, table, NULL, &err));
    assert_int_equal(faults, 0);
}

static void reshard(void)
{
    OK(sdbs_table_reshard(table, 3, NULL, &err));
}

TEST(a_build_goes_on_across_a_migration)
{
    create_users(2, 200);
    OK(sdbs_table_create_index(table, "email", AT_STEP("claiming values", 1, reshard), &err));
    assert_int_equal(domain_item_count(CLAIMS "_A"), 200);
    assert_holder("v99", "u99");
}

static bool index_while_copying(const sdbs_split_progress *progress, void *status)
{
    if (progress->split->phase == SDBS_SPLIT_COPYING && *(sdbs_status *)status == SDBS_DONE)
        build_on_thread(status);
    return true;
}

TEST(only_a_split_in_format_1_is_in_the_way)
{
    sdbs_status status = SDBS_DONE;
    const sdbs_split_options *options =
        SDBS_SPLIT_OPTIONS(.on_progress = index_while_copying, .data = &status);

    create_users(1, 10);
    OK(sdbs_table_split(table, TABLE "_A", options, &err));
    assert_int_equal(status, SDBS_ERR_BUSY);
    status = SDBS_DONE;
    OK(sdbs_table_reshard(table, 3, options, &err));
    assert_int_equal(status, SDBS_OK);
    assert_holder("v9", "u9");
}

static void check_look_ups_stop_first(void)
{
    assert_index("building");
    FAILS(put_email("x", "v0"), SDBS_ERR_DUPLICATE, "u0");
    forget_error();
}

TEST(a_drop_stops_look_ups_before_claims)
{
    create_users(1, 2);
    make_index();
    OK(sdbs_table_drop_index(table, "email",
                             AT_STEP("waiting for leases", 4, check_look_ups_stop_first), &err));
    assert_int_equal(count_index_domains(), 0);
    OK(put_email("x", "v0"));
}

TEST(an_index_that_is_half_dropped_makes_way)
{
    create_users(1, 2);
    make_index();
    FAILS(sdbs_table_drop_index(table, "email", AT_STEP("deleting domains"), &err),
          SDBS_ERR_CANCELLED, "drop it again");
    assert_index("dropping");
    OK(put_email("u2", "v2"));
    make_index();
    assert_false(domain_exists(CLAIMS "_A"));
    assert_holder("v2", "u2");

    OK(sdbs_table_drop_index(table, "email", AT_STEP("deleting domains", 0, make_index), &err));
    assert_holder("v2", "u2"); /* the slow dropper has left the next index alone */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_index_covers_the_items_that_were_there),
        CASE(a_look_up_is_two_requests_on_30_domains),
        CASE(every_value_of_an_odd_attribute_is_claimed),
        CASE(duplicates_are_listed_and_no_item_changes),
        CASE(a_value_that_moves_meanwhile_is_no_duplicate),
        CASE(a_duplicate_that_is_written_ahead_of_the_builder_is_found),
        CASE(the_builder_waits_for_writers_that_do_not_claim),
        CASE(a_dry_run_changes_nothing),
        CASE(bad_arguments_are_refused),
        CASE(a_build_that_is_cut_short_can_be_finished_or_dropped),
        CASE(a_build_goes_on_once_the_quota_has_room),
        CASE(a_table_that_has_the_name_is_left_alone),
        CASE(a_builder_finishes_only_the_index_that_it_began),
        CASE(a_rival_may_finish_first),
        CASE(rival_builders_agree_on_a_bad_day),
        CASE(a_build_takes_two_requests_a_value_and_keeps_up_with_a_slow_service),
        CASE(a_new_grace_is_recorded_first),
        CASE(a_build_goes_on_across_a_migration),
        CASE(only_a_split_in_format_1_is_in_the_way),
        CASE(a_drop_stops_look_ups_before_claims),
        CASE(an_index_that_is_half_dropped_makes_way),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
