/* Creating, listing and dropping tables. */
#include "fixture.h"

TEST(the_planner_sizes_a_new_table_and_an_old_one_keeps_its_shape)
{
    sdbs_table *again = NULL;

    OK(sdbs_table_open(&table, client, TABLE,
                       SDBS_TABLE_OPTIONS(.create = true, .requests_per_hour = 270000), &err));
    FAILS(sdbs_table_open(&again, client, TABLE,
                          SDBS_TABLE_OPTIONS(.create = true, .exclusive = true), &err),
          SDBS_ERR_EXISTS, "already exists");
    OK(sdbs_table_open(&again, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .domains = 9),
                       &err));
    sdbs_table_close(again);
    assert_active("A,B,C");
}

static void assert_tables(size_t count, const char *first)
{
    sdbs_names *names = NULL;

    OK(sdbs_table_list(&names, client, NULL, &err));
    assert_int_equal(sdbs_names_count(names), count);
    if (count > 0)
        assert_string_equal(sdbs_names_at(names, 0), first);
    sdbs_names_free(names);
}

TEST(domains_that_hold_items_are_refused)
{
    OK(sdbs_domain_create(client, TABLE "_B", NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_B", "theirs", PAIR("a", "1"), NULL, &err));
    FAILS(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .domains = 2),
                          &err),
          SDBS_ERR_EXISTS, "usuarios_B already holds items");
    assert_tables(0, NULL);
    assert_false(domain_exists(TABLE "_A"));
}

TEST(anyone_finishes_a_creation_that_was_cut_short)
{
    set_mock("max-domains=3");
    FAILS(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .domains = 3),
                          &err),
          SDBS_ERR_DOMAIN_QUOTA, "half created");
    set_mock("max-domains=5");
    table = open_table();
    assert_active("A,B,C");
    assert_string_equal(insert(table, "x").text, "1B");
}

static void create_and_insert(void *status)
{
    sdbs_table *own = NULL;

    *(sdbs_status *)status = sdbs_table_open(
        &own, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .domains = 3), NULL);
    if (own)
        *(sdbs_status *)status = sdbs_table_insert(NULL, own, PAIR("a", "x"), NULL, NULL);
    sdbs_table_close(own);
}

TEST(rival_creators_share_one_table)
{
    test_thread *threads[8];
    sdbs_status statuses[COUNT(threads)];

    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(create_and_insert, &statuses[i]);
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(statuses[i], SDBS_OK);
    table = open_table();
    assert_int_equal(table_item_count(), COUNT(threads));
}

TEST(a_drop_removes_all_of_the_table_and_nothing_else)
{
    sdbs_table *neighbour = NULL;

    create_table(2);
    insert(table, "x");
    OK(sdbs_table_rotate(table, "B", NULL, &err));
    OK(sdbs_domain_create(client, TABLE "_D", NULL, &err));
    OK(sdbs_table_open(&neighbour, client, TABLE "_A",
                       SDBS_TABLE_OPTIONS(.create = true, .own_ids = true), &err));
    sdbs_table_close(neighbour);
    assert_tables(2, TABLE);

    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_false(domain_exists(TABLE "_A") || domain_exists(TABLE "_B") ||
                 domain_exists(TABLE "_C") || domain_exists(TABLE "_D"));
    assert_true(domain_exists(TABLE "_A_A"));
    assert_tables(1, TABLE "_A");
    assert_int_equal(domain_item_count("sdbshard"), 1);
    FAILS(sdbs_table_drop(client, TABLE, NULL, &err), SDBS_ERR_NO_SUCH_TABLE, TABLE);
}

TEST(an_old_handle_never_writes_to_a_new_table_of_the_same_name)
{
    create_table(1);
    for (int i = 0; i < 2; i++)
        insert(table, "old");

    sdbs_table *old = table;
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    create_table(1);
    for (int i = 0; i < 2; i++)
        FAILS(sdbs_table_insert(NULL, old, PAIR("a", "x"), NULL, &err), SDBS_ERR_NO_SUCH_TABLE,
              "created again");
    sdbs_table_close(old);
    assert_int_equal(table_item_count(), 0);
    assert_string_equal(insert(table, "new").text, "1A");
}

TEST(a_second_drop_finishes_the_first)
{
    sdbs_table *again = NULL;

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "DeleteDomain", .http_status = 403,
           .body = "<Response><Errors><Error><Code>AuthorizationFailure</Code></Error></Errors></"
                   "Response>");
    FAILS(sdbs_table_drop(client, TABLE, NULL, &err), SDBS_ERR_AUTH, "drop it again");
    FAILS(sdbs_table_open(&again, client, TABLE, SDBS_TABLE_OPTIONS(.create = true), &err),
          SDBS_ERR_EXISTS, "being dropped");
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_false(domain_exists(TABLE "_A"));
}

TEST(a_late_delete_cannot_hit_the_next_table)
{
    create_table(1);
    sdbs_table_close(table);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "DeleteDomain", .delay_ms = 1000);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    OK(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true), &err));
    insert(table, "new");
    wait_for_late_requests();
    assert_in_table("1A", "a=new");
}

TEST(a_late_creation_cannot_revive_a_dropped_table)
{
    OK(sdbs_domain_create(client, "sdbshard", NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "PutAttributes",
           .delay_ms = 2 * (uint64_t)LEASE_MS);
    OK(sdbs_table_open(
        &table, client, TABLE,
        SDBS_TABLE_OPTIONS(.create = true, .lease_ms = LEASE_MS, .margin_ms = MARGIN_MS), &err));
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    wait_for_late_requests();
    assert_tables(0, NULL);
}

TEST(an_exclusive_creator_finishes_a_rivals_table_but_does_not_own_it)
{
    const sdbs_table_options *options = SDBS_TABLE_OPTIONS(.create = true, .exclusive = true);

    set_mock("max-domains=2");
    FAILS(sdbs_table_open(&table, client, TABLE, options, &err), SDBS_ERR_DOMAIN_QUOTA, "");
    set_mock("max-domains=3");
    FAILS(sdbs_table_open(&table, client, TABLE, options, &err), SDBS_ERR_EXISTS, "exists");
    assert_true(domain_exists(TABLE "_A"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_planner_sizes_a_new_table_and_an_old_one_keeps_its_shape),
        CASE(domains_that_hold_items_are_refused),
        CASE(anyone_finishes_a_creation_that_was_cut_short),
        CASE(rival_creators_share_one_table),
        CASE(a_drop_removes_all_of_the_table_and_nothing_else),
        CASE(an_old_handle_never_writes_to_a_new_table_of_the_same_name),
        CASE(a_second_drop_finishes_the_first),
        CASE(a_late_delete_cannot_hit_the_next_table),
        CASE(a_late_creation_cannot_revive_a_dropped_table),
        CASE(an_exclusive_creator_finishes_a_rivals_table_but_does_not_own_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
