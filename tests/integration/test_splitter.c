/* A real splitter beside throttling and rivals. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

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
        CASE(it_names_a_rivals_abort_and_not_the_domain_that_went_with_it),
        CASE(an_abort_that_asks_for_a_dry_run_leaves_it_running),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
