/* Backups of reshaped tables, restores into other shapes, and restores that stop. On virtual time.
 */
#include <stdio.h>

#include "fixture.h"
#include "support/memory_file.h"

#define COPY "copy"

enum {
    ITEM_COUNT = 120
};

static memory_file file;
static sdbs_table_info *info; /* of the copy */

static sdbs_status backup(const char *name, const sdbs_backup_options *options)
{
    file.length = 0;
    return sdbs_table_backup(NULL, client, name, memory_file_write, &file, options, &err);
}

static sdbs_status restore(const char *name, const sdbs_restore_options *options)
{
    return sdbs_table_restore(NULL, client, name, memory_file_read, &file, options, &err);
}

static const char *end_line(void)
{
    return strstr(file.text, "{\"items\":");
}

static void assert_format(char format)
{
    assert_int_equal(file.text[strlen("{\"format\":")], format);
}

static void fill_table(void)
{
    sdbs_bulk *bulk = NULL;
    char text[16];

    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (int i = 0; i < ITEM_COUNT; i++) {
        snprintf(text, sizeof(text), "%d", i);
        if (sdbs_table_kind_of(table) == SDBS_TABLE_HASHED)
            OK(sdbs_bulk_put(bulk, text, PAIR("a", text), &err));
        else
            OK(sdbs_bulk_insert(bulk, PAIR("a", text), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
}

static void create_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
    fill_table();
}

/* Checks that a table is sound, and has each item of TABLE under its ID. Returns its format. */
static unsigned check_copy(const char *name, size_t domain_count)
{
    sdbs_table *copy = NULL;
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item;
    uint64_t count = 0, faults = 1;

    OK(sdbs_table_open(&copy, client, name, NULL, &err));
    OK(sdbs_table_scan(&cursor, table, NULL, &err));
    for (; sdbs_cursor_next(&item, cursor, NULL) == SDBS_OK; count++) {
        sdbs_item *same = NULL;

        OK(sdbs_table_get(&same, copy, sdbs_item_name(item), NULL, &err));
        assert_string_equal(sdbs_item_value(same, "a"), sdbs_item_value(item, "a"));
        sdbs_item_free(same);
    }
    sdbs_cursor_close(cursor);
    assert_int_equal(count, ITEM_COUNT);
    OK(sdbs_table_verify(&faults, copy, NULL, &err));
    assert_int_equal(faults, 0);
    sdbs_table_info_free(info);
    OK(sdbs_table_status(&info, copy, NULL, &err));
    assert_int_equal(info->shard_count, domain_count);

    unsigned format = sdbs_table_format(copy);
    sdbs_table_close(copy);
    return format;
}

TEST(a_resharded_table_comes_back_and_can_be_resharded_again)
{
    static memory_file first;
    sdbs_table *copy = NULL;

    create_hashed(1);
    OK(sdbs_table_reshard(table, 3, NULL, &err));
    OK(backup(TABLE, NULL));
    assert_format('2');
    first = file;
    OK(restore(COPY, NULL));
    assert_int_equal(check_copy(COPY, 3), 2);
    OK(backup(COPY, NULL));
    assert_string_equal(strchr(file.text, '\n'), strchr(first.text, '\n'));

    OK(sdbs_table_open(&copy, client, COPY, NULL, &err));
    OK(sdbs_table_reshard(copy, 2, NULL, &err));
    sdbs_table_close(copy);
    check_copy(COPY, 2);
}

TEST(merged_tags_come_back_merged)
{
    create_table(3);
    fill_table();
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    OK(sdbs_table_rotate(table, "C", NULL, &err));
    OK(sdbs_table_merge(table, (const char *const[]){"A", "C"}, 2, NULL, &err));
    OK(backup(TABLE, NULL));
    assert_contains(end_line(), "A+C=*_A.");
    OK(restore(COPY, NULL));
    check_copy(COPY, 4);
    OK(restore("wider", SDBS_RESTORE_OPTIONS(.domain_count = 5)));
    check_copy("wider", 6);
}

TEST(a_table_of_format_2_that_fits_is_saved_in_format_1)
{
    create_hashed(2);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 3000), NULL, &err));
    OK(sdbs_table_split(table, "B", NULL, &err));
    assert_int_equal(sdbs_table_format(table), 2);
    OK(backup(TABLE, NULL));
    assert_format('1');
    assert_null(strstr(file.text, "domains"));
    OK(restore(COPY, NULL));
    assert_int_equal(check_copy(COPY, 3), 1);
}

static bool reshard_at_the_tenth(const sdbs_backup_progress *progress, void *data)
{
    (void)data;
    return progress->items_done != 10 || sdbs_table_reshard(table, 3, NULL, NULL) == SDBS_OK;
}

TEST(the_end_line_raises_the_format_of_a_table_that_is_reshaped_meanwhile)
{
    create_hashed(2);
    set_mock("page-items=7");
    OK(backup(TABLE, SDBS_BACKUP_OPTIONS(.on_progress = reshard_at_the_tenth)));
    assert_format('1');
    assert_contains(end_line(), "{\"items\":120,\"format\":2,");
    OK(restore(COPY, NULL));
    check_copy(COPY, 3);

    strstr(end_line(), "\"format\":2")[strlen("\"format\":")] = '3';
    FAILS(restore("later", NULL), SDBS_ERR_INVALID, "format 3, but this release");
}

TEST(a_hashed_table_is_restored_to_any_number_of_domains)
{
    static const struct {
        size_t domains;
        unsigned format;
    } cases[] = {{1, 1}, {2, 1}, {5, 2}, {8, 1}};
    char name[16];

    create_hashed(1);
    OK(sdbs_table_reshard(table, 3, NULL, &err));
    OK(backup(TABLE, NULL));
    for (size_t i = 0; i < COUNT(cases); i++) {
        size_t share = ITEM_COUNT / cases[i].domains;

        snprintf(name, sizeof(name), COPY "%zu", i);
        OK(restore(name, SDBS_RESTORE_OPTIONS(.domain_count = cases[i].domains)));
        assert_int_equal(check_copy(name, cases[i].domains), cases[i].format);
        for (size_t at = 0; at < info->shard_count; at++)
            assert_in_range(info->shards[at]->items, share / 2, share * 2);
    }
}

TEST(random_ids_keep_format_2_in_any_shape)
{
    create_table_with(
        (sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "a", .random_ids = true});
    fill_table();
    OK(backup(TABLE, NULL));
    OK(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = 2)));
    assert_int_equal(check_copy(COPY, 2), 2);
}

TEST(a_tagged_table_keeps_its_tags_and_gets_that_many_active)
{
    create_table(3);
    fill_table();
    OK(sdbs_table_split(table, "B", NULL, &err));
    OK(backup(TABLE, NULL));
    OK(restore("fewer", SDBS_RESTORE_OPTIONS(.domain_count = 1)));
    assert_int_equal(check_copy("fewer", 4), 1);
    assert_int_equal(sdbs_active_list_count(info->active), 1);
    OK(restore("more", SDBS_RESTORE_OPTIONS(.domain_count = 5)));
    assert_int_equal(check_copy("more", 6), 1);
    assert_int_equal(sdbs_active_list_count(info->active), 5);
}

TEST(a_shape_that_cannot_work_is_refused_and_leaves_nothing)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .capacity = 200});
    fill_table();
    OK(backup(TABLE, NULL));
    sdbs_mock_clear_log(mock);
    FAILS(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = 2)), SDBS_ERR_DOMAIN_FULL,
          "at least 3 domains");
    FAILS(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = SIZE_MAX)), SDBS_ERR_TABLE_LIMIT,
          "up to 10000");
    FAILS(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = 9999)), SDBS_ERR_TABLE_LIMIT,
          "more domains and leaves");
    assert_int_equal(count_requests("CreateDomain", NULL) + count_requests("PutAttributes", NULL),
                     0);

    FAILS(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = 256)), SDBS_ERR_DOMAIN_QUOTA, "");
    assert_false(domain_exists(COPY "_A"));
}

TEST(a_bad_day_loses_nothing_in_a_new_shape)
{
    create_hashed(2);
    set_mock("page-items=7");
    set_mock("fault=503=0.15");
    set_mock("fault=drop-reply=0.15");
    OK(backup(TABLE, NULL));
    OK(restore(COPY, SDBS_RESTORE_OPTIONS(.domain_count = 7)));
    check_copy(COPY, 7);
}

static bool stop_before_storing(const sdbs_backup_progress *progress, void *data)
{
    (void)data;
    return progress->step != SDBS_RESTORE_STORING;
}

/* Leaves `table` a handle to an unfinished copy. */
static void start_restore(bool resume)
{
    FAILS(restore(COPY, SDBS_RESTORE_OPTIONS(.resume = resume, .on_progress = stop_before_storing)),
          SDBS_ERR_CANCELLED, "stopped");
    sdbs_table_close(table);
    OK(sdbs_table_open(&table, client, COPY, NULL, &err));
}

static void assert_restoring(bool is_restoring)
{
    static memory_file saved;
    uint64_t faults = 0;

    sdbs_table_info_free(info);
    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_string_equal(info->state, is_restoring ? "restoring" : "stable");
    OK(sdbs_table_verify(&faults, table, NULL, &err));
    assert_int_equal(faults, is_restoring);
    saved.length = 0;
    FAILS(sdbs_table_backup(NULL, client, COPY, memory_file_write, &saved, NULL, &err),
          is_restoring ? SDBS_ERR_BUSY : SDBS_OK, is_restoring ? "--resume" : "");
    assert_int_equal(saved.length == 0, is_restoring);
}

TEST(the_mark_outlasts_inserts_and_changes_until_a_resume)
{
    create_table(2);
    fill_table();
    OK(backup(TABLE, NULL));
    start_restore(false);
    assert_restoring(true);

    sdbs_id late = insert(table, "late");
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 3000), NULL, &err));
    OK(sdbs_table_split(table, "B", NULL, &err));
    assert_restoring(true);

    OK(restore(COPY, SDBS_RESTORE_OPTIONS(.resume = true)));
    assert_restoring(false);
    assert_in_table(late.text, "a=late");
    assert_int_equal(table_item_count(), ITEM_COUNT + 1);
}

TEST(only_the_same_backup_finishes_a_restore)
{
    static memory_file first;

    create_hashed(1);
    OK(backup(TABLE, NULL));
    first = file;
    OK(sdbs_table_delete_item(table, "7", NULL, &err));
    OK(sdbs_table_put(table, "seven", PAIR("a", "7"), NULL, &err));
    OK(backup(TABLE, NULL));
    start_restore(false);
    FAILS(sdbs_table_restore(NULL, client, COPY, memory_file_read, &first,
                             SDBS_RESTORE_OPTIONS(.resume = true), &err),
          SDBS_ERR_EXISTS, "from another backup");
    assert_restoring(true);
}

TEST(a_resume_that_stops_marks_a_table_that_had_no_mark)
{
    create_hashed(1);
    OK(backup(TABLE, NULL));
    OK(restore(COPY, NULL));
    start_restore(true);
    assert_restoring(true);
    FAILS(sdbs_table_mark_restoring(table, "\xE9", NULL, &err), SDBS_ERR_BAD_UTF8, "mark");
    FAILS(sdbs_table_mark_restoring(table, file.text, NULL, &err), SDBS_ERR_TOO_LONG, "64 bytes");
    SCRIPT(SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes");
    OK(sdbs_table_mark_restoring(table, NULL, NULL, &err));
    assert_restoring(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_resharded_table_comes_back_and_can_be_resharded_again),
        CASE(merged_tags_come_back_merged),
        CASE(a_table_of_format_2_that_fits_is_saved_in_format_1),
        CASE(the_end_line_raises_the_format_of_a_table_that_is_reshaped_meanwhile),
        CASE(a_hashed_table_is_restored_to_any_number_of_domains),
        CASE(random_ids_keep_format_2_in_any_shape),
        CASE(a_tagged_table_keeps_its_tags_and_gets_that_many_active),
        CASE(a_shape_that_cannot_work_is_refused_and_leaves_nothing),
        CASE(a_bad_day_loses_nothing_in_a_new_shape),
        CASE(the_mark_outlasts_inserts_and_changes_until_a_resume),
        CASE(only_the_same_backup_finishes_a_restore),
        CASE(a_resume_that_stops_marks_a_table_that_had_no_mark),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    sdbs_table_info_free(info);
    return failures;
}
