/* Lack of memory in the calls that look after a table's indexes. */
#include "integration/indexed_table.h"
#include "sweep.h"

static void create_indexed(void)
{
    create_users(1, 1);
    OK(create_index());
}

SWEEP(status_and_verify)
{
    sdbs_table_info *info = NULL;
    uint64_t faults = 0;

    create_indexed();
    OK(sdbs_domain_put(client, TABLE "_A", "x", PAIR("email", "v0"), NULL, &err));
    WORKS(sdbs_table_status(&info, table, NULL, &err));
    assert_int_equal(info->indexes[0]->claims->shards[0]->items, 1);
    sdbs_table_info_free(info);
    WORKS(sdbs_table_verify(&faults, table, SDBS_VERIFY_OPTIONS(.repair = true), &err));
    assert_int_equal(faults, 1);
}

SWEEP(maintain)
{
    create_indexed();
    OK(sdbs_table_delete_item(table, "u0", NULL, &err));
    sleep_ms(10000);
    WORKS(sdbs_table_maintain(table, NULL, &err));
    assert_int_equal(domain_item_count(CLAIMS "_A"), 0);
}

SWEEP(drop_table)
{
    create_indexed();
    if (RAN_OUT(sdbs_table_drop(client, TABLE, NULL, &err)))
        sdbs_table_drop(client, TABLE, NULL, NULL); /* it may have been finished */
    assert_int_equal(count_index_domains(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(status_and_verify), CASE(maintain), CASE(drop_table)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
