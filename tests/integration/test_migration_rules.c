/* What a migration does about writes that come after its copy. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define SOURCE TABLE "_A"
#define DESTINATION TABLE "_A.3" /* of the first migration, after the two versions of creating */

static struct {
    void (*act)(void);
    bool has_copied;
    bool is_over;
    bool saw_half_a_change;
} bystander;

static bool notice_copy(const sdbs_split_progress *progress, void *data)
{
    (void)data;
    bystander.has_copied = bystander.has_copied || progress->split->round > 1;
    return true;
}

static void act_after_copy(void *data)
{
    (void)data;
    while (!bystander.has_copied && !bystander.is_over)
        sleep_ms(10);
    bystander.act();
}

/* Does `act` in the migration's second round. */
static sdbs_status migrate_while(sdbs_status (*migrate)(sdbs_migration_options *),
                                 void (*act)(void))
{
    bystander.act = act;
    bystander.has_copied = bystander.is_over = false;

    test_thread *thread = start_thread(act_after_copy, NULL);
    sdbs_status status = migrate(SDBS_MIGRATION_OPTIONS(.on_progress = notice_copy));
    bystander.is_over = true;
    join_thread(thread);
    return status;
}

static sdbs_status merge(sdbs_migration_options *options)
{
    return sdbs_table_reshard(table, 1, options, &err);
}

static void create_hashed_table(void)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
}

static sdbs_status move_both(sdbs_migration_options *options)
{
    options->location = "far";
    return sdbs_table_move(table, (const char *const[]){"A", "B"}, 2, options, &err);
}

static sdbs_id inserted[2];

/* One of the two is noted under tag A, is refused there, and goes to B. */
static void insert_past_a_full_domain(void)
{
    fill_domain(SOURCE);
    for (size_t i = 0; i < COUNT(inserted); i++)
        assert_int_equal(sdbs_table_insert(&inserted[i], table, PAIR("v", "1"), NULL, NULL),
                         SDBS_OK);
}

TEST(an_insert_that_changes_its_id_is_noted_again)
{
    const sdbs_client_options *far =
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .access_key_id = KEY,
                            .secret_access_key = SECRET, .session_token = TOKEN);

    replace_client(
        (sdbs_client_options){.locations = &(sdbs_location){"far", far}, .location_count = 1});
    create_table(2);
    OK(migrate_while(move_both, insert_past_a_full_domain));
    assert_active("B,C");
    for (size_t i = 0; i < COUNT(inserted); i++)
        assert_in_table(inserted[i].text, "v=1");
}

/* MD5 puts "a" in the other domain. */
static void misplace_an_item(void)
{
    assert_int_equal(sdbs_domain_put(client, SOURCE, "a", PAIR("v", "1"), NULL, NULL), SDBS_OK);
}

TEST(an_item_that_is_misplaced_after_the_copy_is_not_deleted_with_its_domain)
{
    create_hashed_table();
    FAILS(migrate_while(merge, misplace_an_item), SDBS_ERR_ABORTED, "item \"a\" of domain " SOURCE);
    assert_stored(SOURCE, "a", "v=1");
}

/* A writer that finds its journal full records the abort, and then writes with no note. */
static bool abort_unheard(const sdbs_split_progress *progress, void *data)
{
    sdbs_table **writer = data;

    if (*writer && strcmp(progress->step, "copying changes") == 0) {
        fill_domain(DESTINATION "-1.log");
        fill_domain(DESTINATION "-2.log");
        assert_int_equal(sdbs_table_put(*writer, "a", PAIR("v", "1"), NULL, NULL), SDBS_OK);
        sdbs_table_close(*writer);
        *writer = NULL;
    }
    return true;
}

TEST(a_write_that_follows_an_abort_is_not_taken_for_an_outsiders)
{
    create_hashed_table();

    sdbs_table *writer = open_table();
    FAILS(sdbs_table_reshard(table, 1,
                             SDBS_MIGRATION_OPTIONS(.on_progress = abort_unheard, .data = &writer),
                             &err),
          SDBS_ERR_ABORTED, "another client ended it");
    assert_in_table("a", "v=1");
}

static bool is_whole(const sdbs_item *copy)
{
    const char *value = sdbs_item_value(copy, "v");

    return value && sdbs_item_attr_count(copy) == (strcmp(value, "old") == 0 ? 3 : 2);
}

static void change_and_watch_the_copy(void)
{
    const sdbs_call_options *consistent = SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT);

    assert_int_equal(sdbs_table_put(table, "a", PAIR("v", "new"), NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_delete_attrs(table, "a", PAIR("x", NULL), NULL, NULL), SDBS_OK);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .domain = DESTINATION,
           .times = 3);
    for (; !bystander.is_over; sleep_ms(10)) {
        sdbs_item *copy = NULL;

        if (sdbs_domain_get(&copy, client, DESTINATION, "a", consistent, NULL) == SDBS_OK &&
            !is_whole(copy))
            bystander.saw_half_a_change = true;
        sdbs_item_free(copy);
    }
}

/* A stale read can show any state that the copy has passed through, even after the migration. */
TEST(a_copy_is_never_half_changed)
{
    create_hashed_table();
    OK(sdbs_table_put(table, "a",
                      ATTRS(SDBS_ATTR("v", "old"), SDBS_ATTR("x", "1"), SDBS_ATTR("kept", "1")),
                      NULL, &err));
    OK(migrate_while(merge, change_and_watch_the_copy));
    assert_false(bystander.saw_half_a_change);
    assert_stored(DESTINATION, "a", "kept=1 v=new");
}

static void put_many_values(const char *prefix)
{
    static char values[SDBS_MAX_PAIRS][16];
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    for (size_t i = 0; i < SDBS_MAX_PAIRS; i++) {
        snprintf(values[i], sizeof(values[i]), "%s%zu", prefix, i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("v", values[i]);
    }
    assert_int_equal(sdbs_table_put(table, "a", attrs, SDBS_MAX_PAIRS, NULL, NULL), SDBS_OK);
}

static void replace_every_value(void)
{
    put_many_values("new");
}

TEST(new_values_reach_a_full_item_with_no_delete)
{
    sdbs_item *item = NULL;

    create_hashed_table();
    put_many_values("old");
    OK(migrate_while(merge, replace_every_value));
    OK(sdbs_table_get(&item, table, "a", NULL, &err));
    assert_int_equal(sdbs_item_attr_count(item), SDBS_MAX_PAIRS);
    assert_memory_equal(sdbs_item_value(item, "v"), "new", 3);
    assert_int_equal(count_requests("DeleteAttributes", DESTINATION) +
                         count_requests("BatchDeleteAttributes", DESTINATION),
                     0);
    sdbs_item_free(item);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_insert_that_changes_its_id_is_noted_again),
        CASE(an_item_that_is_misplaced_after_the_copy_is_not_deleted_with_its_domain),
        CASE(a_write_that_follows_an_abort_is_not_taken_for_an_outsiders),
        CASE(a_copy_is_never_half_changed),
        CASE(new_values_reach_a_full_item_with_no_delete),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
