/* Lack of memory in exact updates: a failure never hides or repeats what was written. */
#include "sweep.h"

static int64_t stored_sum(void)
{
    int64_t sum = 0;

    OK(sdbs_table_increment(&sum, table, "1A", "n", 0, NULL, &err));
    return sum;
}

static void increment_watched(void)
{
    forget_error();
    start_watching();

    sdbs_status status = sdbs_table_increment(NULL, table, "1A", "n", 1, NULL, &err);
    bool ran_out = stop_watching();

    sdbs_mock_clear_script(mock);
    assert_true(status == SDBS_OK || ran_out);
    if (sdbs_error_may_have_applied(err)) {
        assert_true(status == SDBS_ERR_UNCERTAIN || status == SDBS_ERR_NO_MEMORY);
        assert_in_range(stored_sum(), 0, 1);
    } else {
        assert_true(status == SDBS_OK || status == SDBS_ERR_NO_MEMORY);
        assert_int_equal(stored_sum(), status == SDBS_OK);
    }
}

SWEEP(an_increment)
{
    create_table_with((sdbs_table_options){.own_ids = true});
    increment_watched();
}

SWEEP(an_increment_whose_reply_is_lost)
{
    create_table_with((sdbs_table_options){.own_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE, .action = "PutAttributes", .skip = 1);
    increment_watched();
}

static sdbs_status change_then_decline(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    int *calls = data;

    (void)item;
    sdbs_changes_set(changes, "a", "1");
    sdbs_changes_set(changes, "b", "2");
    return ++*calls == 1 ? SDBS_OK : SDBS_DONE;
}

SWEEP(updates_that_write_nothing)
{
    int calls = 0;

    create_table_with((sdbs_table_options){.own_ids = true});
    GIVES(sdbs_table_put(table, "1A", PAIR("a", "1"), SDBS_CALL_OPTIONS(.must_exist = true), &err),
          SDBS_ERR_NOT_FOUND);
    RAN_OUT_OR(sdbs_table_update(table, "1A", change_then_decline, &calls, NULL, &err), SDBS_DONE);
    assert_in_table("1A", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_increment),
        CASE(an_increment_whose_reply_is_lost),
        CASE(updates_that_write_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
