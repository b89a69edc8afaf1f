/* Lack of memory while a table is adopted, forgotten or recovered. */
#include "sweep.h"

static const char *const adopted[] = {DOMAIN};

static void store(const char *domain, const char *name)
{
    OK(sdbs_domain_create(client, domain, NULL, &err));
    OK(sdbs_domain_put(client, domain, name, PAIR("a", "1"), NULL, &err));
}

static void assert_done_or_exists(sdbs_status again)
{
    assert_true(again == SDBS_OK || again == SDBS_ERR_EXISTS);
}

SWEEP(adopt_hashed)
{
    create_table(1);
    store(DOMAIN, "ada");
    if (RAN_OUT(sdbs_table_adopt_hashed(client, "new", adopted, 1, NULL, NULL, &err)))
        assert_done_or_exists(sdbs_table_adopt_hashed(client, "new", adopted, 1, NULL, NULL, NULL));
    sdbs_table_close(table);
    OK(sdbs_table_open(&table, client, "new", NULL, &err));
    assert_in_table("ada", "a=1");
}

SWEEP(refuse_strays)
{
    store(TABLE "_A", "ada");
    GIVES(sdbs_table_adopt(client, TABLE, "A", 1, NULL, &err), SDBS_ERR_BAD_ID);
}

SWEEP(forget)
{
    create_table(1);
    insert(table, "1");
    if (RAN_OUT(sdbs_table_forget(client, TABLE, NULL, &err)))
        sdbs_table_forget(client, TABLE, NULL, NULL);
    assert_stored("sdbshard", "table:" TABLE, "");
    assert_stored(TABLE "_A", "1A", "a=1");
}

static void check_plan(const sdbs_recovery_plan *plan, void *data)
{
    (void)data;
    assert_int_equal(plan->domain_count, 3);
    assert_string_equal(plan->domains[2]->leaves, "B");
}

SWEEP(recover_damaged)
{
    const sdbs_recover_options *options =
        SDBS_RECOVER_OPTIONS(.allow_gaps = true, .on_plan = check_plan, .dry_run = true);

    create_table(1);
    insert(table, "1");
    store(TABLE "_C", "2C");
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, PAIR("state", "?"), NULL, &err));
    WORKS(sdbs_table_recover(client, TABLE, NULL, options, &err));
}

SWEEP(recover_outdated)
{
    create_table(1);
    store(TABLE "_B", "2B");
    if (RAN_OUT(sdbs_table_recover(client, TABLE, NULL, NULL, &err)))
        assert_done_or_exists(sdbs_table_recover(client, TABLE, NULL, NULL, NULL));
    sdbs_table_close(table);
    table = open_table();
    assert_in_table("2B", "a=1");
    assert_int_equal(insert(table, "2").number, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(adopt_hashed),    CASE(refuse_strays),    CASE(forget),
        CASE(recover_damaged), CASE(recover_outdated),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
