/* Lack of memory while an index is made, used and dropped. */
#include "integration/indexed_table.h"
#include "sweep.h"

SWEEP(create)
{
    create_users(1, 1);
    WORKS(create_index());
    assert_holder("v0", "u0");
    assert_int_equal(count_index_domains(), 1);
}

SWEEP(look_up_and_drop)
{
    sdbs_item *item = NULL;

    create_users(1, 1);
    OK(create_index());
    WORKS(sdbs_table_look_up(&item, table, "email", "v0", NULL, &err));
    assert_pairs(item, "email=v0");
    sdbs_item_free(item);
    if (RAN_OUT(sdbs_table_drop_index(table, "email", NULL, &err))) {
        sdbs_status again = sdbs_table_drop_index(table, "email", NULL, NULL);

        assert_true(again == SDBS_OK || again == SDBS_ERR_NO_SUCH_INDEX);
    }
    assert_int_equal(count_index_domains(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(create), CASE(look_up_and_drop)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
