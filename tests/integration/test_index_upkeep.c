/* What the administrative calls do about indexes. It runs on virtual time only. */
#include "findings.h"
#include "indexed_table.h"
#include "support/memory_file.h"

#define CATALOG "sdbshard"

static uint64_t faults;
static memory_file file;

static sdbs_status verify(bool repair)
{
    *findings = '\0';
    return sdbs_table_verify(
        &faults, table, SDBS_VERIFY_OPTIONS(.on_finding = note_finding, .repair = repair), &err);
}

static void assert_sound(void)
{
    OK(verify(false));
    assert_string_equal(findings, "");
}

static sdbs_status maintain(bool dry_run)
{
    *findings = '\0';
    return sdbs_table_maintain(
        table, SDBS_MAINTAIN_OPTIONS(.on_finding = note_finding, .dry_run = dry_run), &err);
}

static void create_indexed(size_t domains, size_t count)
{
    create_users(domains, count);
    OK(create_index());
}

static void write_around(const char *id, const char *value)
{
    OK(sdbs_domain_put(client, TABLE "_A", id, PAIR("email", value), NULL, &err));
}

static void reopen(const char *name)
{
    sdbs_table_close(table);
    OK(sdbs_table_open(&table, client, name, NULL, &err));
}

static void back_up(void)
{
    file.length = 0;
    OK(sdbs_table_backup(NULL, client, TABLE, memory_file_write, &file, NULL, &err));
}

static sdbs_status restore(const sdbs_restore_options *options)
{
    return sdbs_table_restore(NULL, client, "copy", memory_file_read, &file, options, &err);
}

TEST(the_status_shows_an_index_and_the_list_does_not)
{
    sdbs_table_info *info = NULL;
    sdbs_names *names = NULL;

    create_indexed(1, 3);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 3000), NULL, &err));
    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_int_equal(info->index_count, 1);
    assert_string_equal(info->indexes[0]->attribute, "email");
    assert_string_equal(info->indexes[0]->table, CLAIMS);
    assert_string_equal(info->indexes[0]->claims->index_of, TABLE);
    assert_int_equal(info->indexes[0]->claims->shards[0]->items, 3);
    assert_int_equal(info->indexes[0]->claims->lease_ms, 3000);
    sdbs_table_info_free(info);

    OK(sdbs_table_list(&names, client, NULL, &err));
    assert_int_equal(sdbs_names_count(names), 1);
    sdbs_names_free(names);
}

TEST(an_index_that_is_down_is_reported)
{
    sdbs_table_info *info = NULL;

    create_indexed(1, 3);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = CLAIMS "_A", .times = 100000);
    OK(sdbs_table_survey(&info, table, NULL, &err));
    assert_non_null(info->indexes[0]->claims->shards[0]->error);
    sdbs_table_info_free(info);
    assert_true(sdbs_table_status(&info, table, NULL, NULL) < 0);
    assert_true(verify(false) < 0);
    assert_contains(findings, "unreachable: could not reach " CLAIMS "_A");
    assert_int_equal(faults, 0);
}

TEST(an_index_table_can_be_resharded_but_not_written_or_dropped)
{
    sdbs_table *claims = NULL;

    create_indexed(1, 20);
    FAILS(sdbs_table_drop(client, CLAIMS, NULL, &err), SDBS_ERR_INVALID,
          "index " TABLE " email --drop");
    FAILS(sdbs_table_forget(client, CLAIMS, NULL, &err), SDBS_ERR_INVALID, "holds the index");
    OK(sdbs_table_open(&claims, client, CLAIMS, NULL, &err));
    FAILS(sdbs_table_put(claims, "x", PAIR("a", "1"), NULL, &err), SDBS_ERR_INVALID, "is an index");
    FAILS(sdbs_table_create_index(claims, "a", NULL, &err), SDBS_ERR_INVALID, "is an index");
    OK(sdbs_table_reshard(claims, 3, NULL, &err));
    sdbs_table_close(claims);
    assert_int_equal(count_index_domains(), 3);
    assert_holder("v19", "u19");
    assert_sound();
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(count_index_domains(), 0);
}

TEST(verify_finds_what_was_written_around_the_index)
{
    create_indexed(1, 3);
    write_around("x", "fresh");
    write_around("y", "v1");
    OK(verify(false));
    assert_int_equal(faults, 2);
    assert_contains(findings, "unclaimed: item x has \"fresh\" as its \"email\"");
    assert_contains(findings, "duplicate: item y has \"v1\"");
    assert_contains(findings, "holds the value, u1\n");

    OK(verify(true));
    assert_int_equal(faults, 1);
    assert_contains(findings, "repair: item x");
    assert_contains(findings, "duplicate: item y");
    assert_holder("fresh", "x");
    assert_in_table("y", "email=v1");
}

static bool is_over;

/* Two values go round three items, so claims are always changing hands. */
static void pass_values_round(void *count)
{
    static const char *const ids[] = {"u0", "u1", "u2"};

    for (size_t i = 0; !is_over; i++) {
        sdbs_table_delete_item(table, ids[i % 3], NULL, NULL);
        *(size_t *)count +=
            sdbs_table_put(table, ids[(i + 2) % 3], PAIR("email", i % 2 ? "v1" : "v0"), NULL,
                           NULL) == SDBS_OK;
    }
}

TEST(a_table_in_use_raises_no_alarm)
{
    size_t moves = 0;

    create_indexed(1, 2);
    is_over = false;

    test_thread *writer = start_thread(pass_values_round, &moves);
    for (size_t i = 0; i < 6; i++) {
        SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "Select", .domain = TABLE "_A",
               .delay_ms = 4000, .times = 2);
        assert_sound();
        OK(maintain(false));
    }
    is_over = true;
    join_thread(writer);
    assert_true(moves >= 6);
    assert_sound();
}

TEST(an_index_that_is_unfinished_or_lost_is_a_fault)
{
    create_users(1, 2);
    FAILS(sdbs_table_create_index(table, "email", AT_STEP("claiming values"), &err),
          SDBS_ERR_CANCELLED, "");
    OK(verify(false));
    assert_int_equal(faults, 1);
    assert_contains(findings, "building: the index on \"email\" is building");

    OK(create_index());
    OK(sdbs_domain_delete_item(client, CATALOG, "table:" CLAIMS, NULL, &err));
    OK(verify(false));
    assert_contains(findings, "missing: the index on \"email\" is lost");
    FAILS(maintain(false), SDBS_ERR_NO_SUCH_INDEX, "has lost its table");
    OK(sdbs_table_drop_index(table, "email", NULL, &err));
    OK(maintain(false));
    assert_contains(findings, "left-over: " CLAIMS "_A is named like a domain of an index");
    assert_int_equal(domain_item_count(CLAIMS "_A"), 2);
}

TEST(maintain_deletes_an_empty_domain_that_came_after_the_drop_of_its_index)
{
    create_indexed(1, 1);
    OK(sdbs_table_drop_index(table, "email", NULL, &err));
    OK(sdbs_domain_create(client, CLAIMS "_A", NULL, &err));
    OK(sdbs_domain_create(client, CLAIMS "_room-1", NULL, &err));
    OK(sdbs_domain_create(client, TABLE "_index-99_A", NULL, &err));
    OK(maintain(true));
    assert_contains(findings, "delete " CLAIMS "_A, which a dropped index left behind");
    assert_true(domain_exists(CLAIMS "_A"));
    OK(maintain(false));
    assert_false(domain_exists(CLAIMS "_A") || domain_exists(CLAIMS "_room-1"));
    assert_true(domain_exists(TABLE "_index-99_A")); /* a later index may be making it */
}

TEST(an_empty_index_of_an_earlier_table_stops_nothing_and_is_deleted)
{
    create_indexed(1, 0);
    sdbs_table_close(table);
    OK(sdbs_domain_delete_item(client, CATALOG, "table:" TABLE, NULL, &err));
    create_indexed(1, 1);
    assert_int_equal(count_index_domains(), 2);
    OK(maintain(false));
    assert_false(domain_exists(CLAIMS "_A"));
    assert_holder("v0", "u0");
    assert_sound();
}

TEST(maintain_removes_only_stale_claims)
{
    create_indexed(1, 3);
    OK(sdbs_table_delete_item(table, "u0", NULL, &err));
    OK(put_email("u1", "new"));
    OK(maintain(false));
    assert_string_equal(findings, ""); /* a write may yet use those claims */

    sleep_ms(10000);
    OK(maintain(true));
    assert_int_equal(domain_item_count(CLAIMS "_A"), 4);
    OK(maintain(false));
    assert_string_equal(findings,
                        "sweep: delete 2 stale claims from the index on \"email\", of 4 checked\n");
    assert_int_equal(domain_item_count(CLAIMS "_A"), 2);
    assert_sound();
}

TEST(a_sweep_goes_past_its_sample_only_among_many_stale_claims)
{
    enum {
        USERS = 1200
    };

    create_indexed(1, USERS);
    sleep_ms(10000);
    sdbs_mock_clear_log(mock);
    OK(maintain(false));
    assert_in_range(count_requests("GetAttributes", TABLE "_A"), 1024, 1024 + 128);

    OK(sdbs_domain_drop(client, TABLE "_A", NULL, &err));
    OK(sdbs_domain_create(client, TABLE "_A", NULL, &err));
    OK(maintain(false));
    assert_int_equal(domain_item_count(CLAIMS "_A"), 0);
}

TEST(maintain_splits_a_full_index)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .capacity = 3000});
    add_users(40);
    OK(create_index());
    OK(maintain(false));
    assert_contains(findings, "split: split " CLAIMS "_A");
    assert_int_equal(count_index_domains(), 2);
    assert_sound();
}

TEST(maintain_finishes_a_drop)
{
    create_indexed(1, 2);
    FAILS(sdbs_table_drop_index(table, "email", AT_STEP("deleting domains"), &err),
          SDBS_ERR_CANCELLED, "");
    OK(maintain(true));
    assert_index("dropping");
    OK(maintain(false));
    assert_string_equal(findings, "drop: finish the drop of the index on \"email\"\n");
    assert_index("none");
    assert_int_equal(count_index_domains(), 0);
}

static void forget_indexes(void)
{
    OK(sdbs_domain_delete_attrs(client, CATALOG, "table:" TABLE, PAIR("indexes", NULL), NULL,
                                &err));
    reopen(TABLE);
}

TEST(maintain_deletes_an_unnamed_index_only_if_it_is_empty)
{
    create_indexed(1, 0);
    forget_indexes();
    OK(maintain(false));
    assert_contains(findings, "drop: delete " CLAIMS "_A");
    assert_int_equal(count_index_domains(), 0);

    add_users(1);
    OK(create_index());
    forget_indexes();
    OK(maintain(false));
    assert_contains(findings, "sdbshard drop " TABLE "_index-6 --yes");
    assert_int_equal(count_index_domains(), 1);
    OK(sdbs_table_drop(client, TABLE "_index-6", NULL, &err));
    assert_sound();
}

TEST(a_drop_that_is_cut_short_still_deletes_the_indexes)
{
    create_indexed(1, 2);
    assert_true(sdbs_mock_export_domain(mock, CLAIMS "_A", 600000, NULL));
    assert_true(sdbs_table_drop(client, TABLE, NULL, &err) < 0);
    assert_contains(sdbs_error_message(err), "drop it again");
    assert_true(sdbs_mock_export_domain(mock, CLAIMS "_A", 0, NULL));
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(count_index_domains(), 0);
    assert_int_equal(domain_item_count(CATALOG), 0);
}

TEST(forgetting_a_table_keeps_its_items_but_not_its_indexes)
{
    create_indexed(1, 2);
    OK(sdbs_table_forget(client, TABLE, NULL, &err));
    assert_int_equal(domain_item_count(TABLE "_A"), 2);
    assert_int_equal(count_index_domains(), 0);
}

TEST(a_recovered_index_must_be_built_again)
{
    create_indexed(1, 2);
    OK(sdbs_domain_put(client, CATALOG, "table:" TABLE, PAIR("state", "broken"), NULL, &err));
    OK(sdbs_table_recover(client, TABLE, NULL, NULL, &err));
    reopen(TABLE);
    assert_index("building");
    FAILS(put_email("x", "v0"), SDBS_ERR_DUPLICATE, "u0");
    OK(create_index());
    assert_sound();
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_int_equal(count_index_domains(), 0);
}

TEST(an_index_table_is_recovered_only_to_be_dropped)
{
    create_indexed(1, 2);
    OK(sdbs_domain_put(client, CATALOG, "table:" CLAIMS, PAIR("state", "broken"), NULL, &err));
    FAILS(sdbs_table_recover(client, CLAIMS, NULL, NULL, &err), SDBS_ERR_INVALID,
          "index " TABLE " email --drop");

    /* The drop needs to know its domains, and by then no index rests on its identity. */
    FAILS(sdbs_table_drop_index(table, "email", NULL, &err), SDBS_ERR_BAD_LAYOUT,
          "run sdbshard recover");
    OK(sdbs_table_recover(client, CLAIMS, NULL, NULL, &err));
    OK(sdbs_table_drop_index(table, "email", NULL, &err));
    assert_int_equal(count_index_domains(), 0);
    OK(create_index());
    assert_holder("v1", "u1");
}

TEST(an_index_table_with_no_layout_is_not_recovered_either)
{
    create_indexed(1, 2);
    OK(sdbs_domain_delete_item(client, CATALOG, "table:" CLAIMS, NULL, &err));
    FAILS(sdbs_table_recover(client, CLAIMS, SDBS_TABLE_OPTIONS(.kind = SDBS_TABLE_HASHED), NULL,
                             &err),
          SDBS_ERR_INVALID, "holds an index");
}

static bool stall_before_creating(const sdbs_census_progress *progress, void *data)
{
    (void)data;
    if (strcmp(progress->step, "creating domains") == 0)
        sleep_ms(25000);
    return true;
}

static void build_slowly(void *stale)
{
    assert_int_equal(
        sdbs_table_create_index(
            stale, "email",
            SDBS_INDEX_OPTIONS(.on_progress = stall_before_creating, .timeout_ms = 60000), NULL),
        SDBS_ERR_NO_SUCH_TABLE);
}

TEST(a_stalled_builder_leaves_the_index_of_a_recovered_table)
{
    create_users(1, 2);

    sdbs_table *stale = open_table();
    test_thread *builder = start_thread(build_slowly, stale);
    sleep_ms(1000);
    OK(create_index());
    OK(sdbs_domain_put(client, CATALOG, "table:" TABLE, PAIR("state", "broken"), NULL, &err));
    OK(sdbs_table_recover(client, TABLE, NULL, NULL, &err));
    join_thread(builder);
    sdbs_table_close(stale);
    assert_int_equal(count_index_domains(), 1);
    reopen(TABLE);
    OK(create_index());
    assert_sound();
}

static bool stop_at_indexing(const sdbs_backup_progress *progress, void *data)
{
    (void)data;
    return progress->step != SDBS_RESTORE_INDEXING;
}

TEST(a_restore_builds_the_indexes_anew)
{
    create_users(2, 5);
    back_up();
    assert_contains(file.text, "{\"format\":1,");
    assert_null(strstr(file.text, "indexes"));
    OK(create_index());
    back_up();
    assert_contains(file.text, "{\"format\":2,");
    assert_contains(file.text, "\"indexes\":[\"email\"]");

    FAILS(restore(SDBS_RESTORE_OPTIONS(.on_progress = stop_at_indexing)), SDBS_ERR_CANCELLED, "");
    reopen("copy");
    OK(verify(false));
    assert_contains(findings, "restoring:");
    OK(restore(SDBS_RESTORE_OPTIONS(.resume = true)));
    assert_holder("v4", "u4");
    assert_sound();

    char name[SDBS_MAX_INDEXED_TABLE_NAME + 2] = "";
    memset(name, 'n', sizeof(name) - 1);
    FAILS(sdbs_table_restore(NULL, client, name, memory_file_read, &file, NULL, &err),
          SDBS_ERR_TABLE_LIMIT, "use a shorter one");
    memcpy(strrchr(file.text, '['), "[1234567]", 9);
    FAILS(restore(NULL), SDBS_ERR_INVALID, "its indexes are not a list");
}

static void count_duplicate(const sdbs_duplicate *duplicate, void *count)
{
    assert_memory_equal(duplicate->value, "v1", 2);
    ++*(size_t *)count;
}

TEST(a_restore_keeps_items_that_share_a_value)
{
    size_t count = 0;

    create_indexed(1, 2);
    write_around("x", "v1");
    back_up();
    FAILS(restore(SDBS_RESTORE_OPTIONS(.on_duplicate = count_duplicate, .data = &count)),
          SDBS_ERR_DUPLICATE, "restored 3 of 3 items, but \"email\" has 1 duplicate");
    assert_int_equal(count, 1);
    reopen("copy");
    OK(sdbs_table_delete_item(table, "x", NULL, &err));
    OK(create_index());
    assert_sound();
}

TEST(a_restore_that_stopped_at_its_indexes_stores_nothing_again)
{
    uint64_t stored = 0;
    size_t count = 0;

    create_indexed(1, 2);
    write_around("x", "v1");
    back_up();
    FAILS(restore(SDBS_RESTORE_OPTIONS(.on_progress = stop_at_indexing)), SDBS_ERR_CANCELLED, "");
    reopen("copy");
    FAILS(create_index(), SDBS_ERR_DUPLICATE, ""); /* so the build has got as far as it can */
    sdbs_mock_clear_log(mock);
    FAILS(sdbs_table_restore(
              &stored, client, "copy", memory_file_read, &file,
              SDBS_RESTORE_OPTIONS(.resume = true, .on_duplicate = count_duplicate, .data = &count),
              &err),
          SDBS_ERR_DUPLICATE, "restored 3 of 3 items, but \"email\" has 1 duplicate");
    assert_int_equal(stored, 3);
    assert_int_equal(count, 1);
    assert_int_equal(count_requests("BatchPutAttributes", "copy_A"), 0);
    assert_int_equal(count_requests("PutAttributes", "copy_A"), 0);
}

static sdbs_item *read_version(const char *id)
{
    sdbs_table_info *info = NULL;
    sdbs_item *item = NULL;

    OK(sdbs_table_status(&info, table, NULL, &err));
    for (size_t i = 0; !item && i < info->shard_count; i++)
        sdbs_domain_get(&item, client, info->shards[i]->domain, id, NULL, NULL);
    sdbs_table_info_free(info);
    assert_non_null(item);
    assert_non_null(sdbs_item_value(item, SDBS_VERSION_ATTR));
    return item;
}

/* Of "1", "2" and "42", the last bit of the MD5 is 1 only for the first. */
TEST(a_version_survives_repairs_and_migrations)
{
    create_indexed(2, 0);
    OK(sdbs_table_put(table, "2", PAIR("n", "1"), NULL, &err));
    OK(sdbs_table_increment(NULL, table, "2", "n", 1, NULL, &err));

    sdbs_item *before = read_version("2");
    OK(sdbs_domain_put(
        client, TABLE "_B", "2",
        ATTRS(SDBS_ATTR("n", sdbs_item_value(before, "n")), SDBS_ATTR(SDBS_VERSION_ATTR, "old")),
        NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_B", "42", PAIR(SDBS_VERSION_ATTR, "old"), NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A", "1",
                       ATTRS(SDBS_ATTR("email", "v"), SDBS_ATTR(SDBS_VERSION_ATTR, "old")), NULL,
                       &err));
    OK(verify(true));
    assert_int_equal(faults, 0);
    assert_holder("v", "1");
    OK(sdbs_table_reshard(table, 3, NULL, &err));

    sdbs_item *after = read_version("2");
    assert_string_equal(sdbs_item_value(after, SDBS_VERSION_ATTR),
                        sdbs_item_value(before, SDBS_VERSION_ATTR));
    sdbs_item_free(before);
    sdbs_item_free(after);
    assert_sound();
}

TEST(a_restore_leaves_out_a_version_that_release_0_1_saved)
{
    create_users(1, 0);
    OK(sdbs_table_put(table, "a", ATTRS(SDBS_ATTR("n", "1"), SDBS_ATTR("sdbshard:versioN", "t")),
                      NULL, &err));
    OK(sdbs_table_put(table, "b", PAIR("sdbshard:versioN", "t"), NULL, &err));
    back_up();
    for (char *name; (name = strstr(file.text, "versioN"));)
        name[6] = 'n';
    OK(restore(NULL));
    assert_stored("copy_A", "a", "n=1");
    assert_stored("copy_A", "b", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_status_shows_an_index_and_the_list_does_not),
        CASE(an_index_that_is_down_is_reported),
        CASE(an_index_table_can_be_resharded_but_not_written_or_dropped),
        CASE(verify_finds_what_was_written_around_the_index),
        CASE(a_table_in_use_raises_no_alarm),
        CASE(an_index_that_is_unfinished_or_lost_is_a_fault),
        CASE(maintain_deletes_an_empty_domain_that_came_after_the_drop_of_its_index),
        CASE(an_empty_index_of_an_earlier_table_stops_nothing_and_is_deleted),
        CASE(maintain_removes_only_stale_claims),
        CASE(a_sweep_goes_past_its_sample_only_among_many_stale_claims),
        CASE(maintain_splits_a_full_index),
        CASE(maintain_finishes_a_drop),
        CASE(maintain_deletes_an_unnamed_index_only_if_it_is_empty),
        CASE(a_drop_that_is_cut_short_still_deletes_the_indexes),
        CASE(forgetting_a_table_keeps_its_items_but_not_its_indexes),
        CASE(a_recovered_index_must_be_built_again),
        CASE(an_index_table_is_recovered_only_to_be_dropped),
        CASE(an_index_table_with_no_layout_is_not_recovered_either),
        CASE(a_stalled_builder_leaves_the_index_of_a_recovered_table),
        CASE(a_restore_builds_the_indexes_anew),
        CASE(a_restore_keeps_items_that_share_a_value),
        CASE(a_restore_that_stopped_at_its_indexes_stores_nothing_again),
        CASE(a_version_survives_repairs_and_migrations),
        CASE(a_restore_leaves_out_a_version_that_release_0_1_saved),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
