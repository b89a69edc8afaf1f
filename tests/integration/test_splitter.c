/* A real splitter beside throttling and rivals. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define DESTINATION TABLE "_A.3"
#define MOVING "a"

static void prepare(void)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    for (char id[] = "a"; id[0] <= 'z'; id[0]++)
        OK(sdbs_table_put(table, id, PAIR("a", "1"), NULL, &err));
}

TEST(it_rides_out_a_stall_that_is_longer_than_its_deadline)
{
    prepare();
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "BatchPutAttributes", .times = 40);
    OK(sdbs_table_split(table, "A", SDBS_SPLIT_OPTIONS(.timeout_ms = 5000), &err));
    assert_int_equal(table_item_count(), 26);
}

/* The journal is beside the destination, so in an outage there the table's writes fail too. */
static void expect_to_give_up_on(sdbs_mock_fault_kind kind)
{
    prepare();
    SCRIPT(.kind = kind, .action = "BatchPutAttributes", .domain = DESTINATION, .times = 5000);
    FAILS(sdbs_table_split(table, "A", NULL, &err), SDBS_ERR_TIMEOUT,
          "no item has moved: domain " DESTINATION " has not taken a batch");
    assert_false(domain_exists(DESTINATION));
}

TEST(it_gives_up_on_a_destination_that_stays_down)
{
    expect_to_give_up_on(SDBS_MOCK_FAULT_DROP_REQUEST);
}

TEST(or_that_gives_nothing_but_503s)
{
    expect_to_give_up_on(SDBS_MOCK_FAULT_503);
}

static struct {
    const char *action; /* that the destination stops taking */
    test_thread *writer;
    sdbs_status status;
} freeze;

static void write_in_the_freeze(void *data)
{
    (void)data;
    sleep_ms(LEASE_MS);

    sdbs_table *own = open_table();
    freeze.status =
        sdbs_table_put(own, MOVING, PAIR("a", "3"), SDBS_CALL_OPTIONS(.timeout_ms = 30000), NULL);
    sdbs_table_close(own);
}

/* The change is made in the last round, so it is left for the freeze. */
static bool stall_the_freeze(const sdbs_split_progress *progress, void *data)
{
    (void)data;
    if (freeze.writer || strcmp(progress->step, "copying changes") != 0)
        return true;
    assert_int_equal(sdbs_table_put(table, MOVING, PAIR("a", "2"), NULL, NULL), SDBS_OK);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = freeze.action, .domain = DESTINATION,
           .times = 5000);
    freeze.writer = start_thread(write_in_the_freeze, NULL);
    return true;
}

static void expect_a_thaw(const char *action)
{
    prepare();
    freeze.action = action;
    freeze.writer = NULL;

    sdbs_status status =
        sdbs_table_split(table, "A", SDBS_SPLIT_OPTIONS(.on_progress = stall_the_freeze), &err);
    join_thread(freeze.writer);
    assert_int_equal(freeze.status, SDBS_OK);
    assert_int_equal(status, SDBS_ERR_TIMEOUT);
    assert_non_null(strstr(sdbs_error_message(err), "no item has moved: writes were waiting"));
    assert_in_table(MOVING, "a=3");
}

TEST(held_writes_outlast_a_destination_that_takes_no_write)
{
    expect_a_thaw("PutAttributes");
}

TEST(or_no_read)
{
    expect_a_thaw("GetAttributes");
}

static bool abort_while_copying(const sdbs_split_progress *progress, void *data)
{
    sdbs_table **rival = data;

    if (*rival && strcmp(progress->step, "copying items") == 0) {
        assert_int_equal(sdbs_table_abort_split(*rival, NULL, NULL), SDBS_OK);
        sdbs_table_close(*rival);
        *rival = NULL;
    }
    return true;
}

TEST(it_names_a_rivals_abort_and_not_the_domain_that_went_with_it)
{
    prepare();

    sdbs_table *rival = open_table();
    FAILS(sdbs_table_split(table, "A",
                           SDBS_SPLIT_OPTIONS(.on_progress = abort_while_copying, .data = &rival),
                           &err),
          SDBS_ERR_ABORTED, "another client ended it");
    assert_int_equal(table_item_count(), 26);
}

static bool abort_in_a_dry_run(const sdbs_split_progress *progress, void *data)
{
    (void)progress;
    assert_int_equal(sdbs_table_abort_split(data, SDBS_SPLIT_OPTIONS(.dry_run = true), NULL),
                     SDBS_ERR_INVALID);
    return true;
}

static void abort_after_five_seconds(void *data)
{
    sleep_ms(5000);
    *(sdbs_status *)data = sdbs_table_abort_split(table, NULL, NULL);
}

TEST(it_stops_waiting_for_a_domain_that_an_abort_has_deleted)
{
    sdbs_status aborted = SDBS_DONE;

    prepare();
    set_mock("appear-ms=30000");
    sdbs_mock_clear_log(mock);

    test_thread *rival = start_thread(abort_after_five_seconds, &aborted);
    FAILS(sdbs_table_split(table, "A", NULL, &err), SDBS_ERR_ABORTED, "another client ended it");
    join_thread(rival);
    assert_int_equal(aborted, SDBS_OK);

    const sdbs_mock_log *log = read_log();
    assert_in_range(log->requests[log->count - 1]->time_ms - log->requests[0]->time_ms, 5000,
                    10000);
}

TEST(an_abort_that_asks_for_a_dry_run_leaves_it_running)
{
    prepare();

    sdbs_table *rival = open_table();
    OK(sdbs_table_split(
        table, "A", SDBS_SPLIT_OPTIONS(.on_progress = abort_in_a_dry_run, .data = rival), &err));
    sdbs_table_close(rival);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(it_rides_out_a_stall_that_is_longer_than_its_deadline),
        CASE(it_gives_up_on_a_destination_that_stays_down),
        CASE(or_that_gives_nothing_but_503s),
        CASE(held_writes_outlast_a_destination_that_takes_no_write),
        CASE(or_no_read),
        CASE(it_names_a_rivals_abort_and_not_the_domain_that_went_with_it),
        CASE(it_stops_waiting_for_a_domain_that_an_abort_has_deleted),
        CASE(an_abort_that_asks_for_a_dry_run_leaves_it_running),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
