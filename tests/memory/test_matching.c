/* Lack of memory in deletes and puts by query: a failure never hides what was written. */
#include "sweep.h"

static void create_items(void)
{
    create_table(1);
    insert(table, "old");
    insert(table, "new");
}

static void delete_old(bool recheck)
{
    const sdbs_matching *old = SDBS_MATCHING("a = ?", SDBS_ARGUMENTS("old"), .recheck = recheck);
    sdbs_matching_totals totals;

    if (RAN_OUT(sdbs_table_delete_matching(&totals, table, old, &err))) {
        bool may_have_applied = sdbs_error_may_have_applied(err);

        assert_true(may_have_applied || table_item_count() == 2);
        OK(sdbs_table_delete_matching(&totals, table, old, &err));
    }
    assert_answer(SDBS_QUERY("select a from " TABLE), "a", "new");
}

SWEEP(a_delete_in_batches)
{
    create_items();
    delete_old(false);
}

/* The lost reply leads through the second test and the reading back. */
SWEEP(a_rechecked_delete)
{
    create_items();
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "DeleteAttributes");
    delete_old(true);
}

SWEEP(a_rechecked_put)
{
    create_items();
    WORKS(sdbs_table_put_matching(NULL, table, SDBS_MATCHING("a = 'old'", .recheck = true),
                                  PAIR("b", "1"), &err));
    assert_answer(SDBS_QUERY("select b from " TABLE), "b", "1 -");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_delete_in_batches),
        CASE(a_rechecked_delete),
        CASE(a_rechecked_put),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
