/* Lack of memory in the calls that wait for a lease or a clock. */
#include "sweep.h"

SWEEP(set)
{
    sdbs_table_info *info = NULL;

    create_table(1);
    WORKS(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.capacity = 5000), NULL, &err));
    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_int_equal(info->capacity, 5000);
    sdbs_table_info_free(info);
}

SWEEP(drop)
{
    create_table(2);
    if (RAN_OUT(sdbs_table_drop(client, TABLE, NULL, &err))) {
        sdbs_status again = sdbs_table_drop(client, TABLE, NULL, NULL);

        assert_true(again == SDBS_OK || again == SDBS_ERR_NO_SUCH_TABLE);
    }
    assert_false(domain_exists(TABLE "_A") || domain_exists(TABLE "_B"));
}

SWEEP(verify)
{
    uint64_t fault_count = 0;

    create_table(2);
    insert(table, "1");
    OK(sdbs_domain_put(client, TABLE "_A", "1B", PAIR("a", "misplaced"), NULL, &err));
    WORKS(sdbs_table_verify(&fault_count, table, NULL, &err));
    assert_int_equal(fault_count, 1);
}

/* Whether or not the split came about, both halves are whole once it is cleared. */
SWEEP(split)
{
    uint64_t fault_count = 0;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_put(table, "1", PAIR("a", "moves"), NULL, &err));
    OK(sdbs_table_put(table, "2", PAIR("a", "stays"), NULL, &err));
    if (RAN_OUT(sdbs_table_split(table, TABLE "_A", NULL, &err)))
        WORKS(sdbs_table_abort_split(table, NULL, &err));
    else
        assert_int_equal(domain_item_count(TABLE "_A"), 1);
    assert_in_table("1", "a=moves");
    assert_in_table("2", "a=stays");
    assert_int_equal(table_item_count(), 2);
    OK(sdbs_table_maintain(table, NULL, &err));
    OK(sdbs_table_verify(&fault_count, table, NULL, &err));
    assert_int_equal(fault_count, 0);
}

SWEEP(reshard)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
    OK(sdbs_table_put(table, "1", PAIR("a", "1"), NULL, &err));
    OK(sdbs_table_put(table, "2", PAIR("a", "2"), NULL, &err));
    if (RAN_OUT(sdbs_table_reshard(table, 1, NULL, &err)))
        WORKS(sdbs_table_abort_split(table, NULL, &err));
    assert_in_table("1", "a=1");
    assert_in_table("2", "a=2");
    assert_int_equal(table_item_count(), 2);
}

/* A read that lacks the memory for a hedge goes on waiting. */
SWEEP(hedged_get)
{
    sdbs_item *item = NULL;

    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    for (int i = 0; i < 25; i++)
        FAILS(sdbs_domain_get(&item, client, DOMAIN, "i", NULL, &err), SDBS_ERR_NOT_FOUND, "");
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW);
    GIVES(sdbs_domain_get(&item, client, DOMAIN, "i", NULL, &err), SDBS_ERR_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(set), CASE(drop), CASE(verify), CASE(split), CASE(reshard), CASE(hedged_get),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
