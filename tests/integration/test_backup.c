/* Backup and restore through the library. The tool's tests have the samples of the format. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "support/memory_file.h"

#define COPY "copy"
#define SHAPE                                                                                    \
    "\"kind\":\"tagged\",\"key\":\"\",\"active\":\"A,B\",\"next_tag\":\"C\",\"locations\":\"\"," \
    "\"branches\":\"\",\"next_number\":\"3\",\"capacity\":\"1000\",\"lease_ms\":2000,"           \
    "\"margin_ms\":100}"
#define HEADER "{\"format\":1,\"backup_of\":\"t\"," SHAPE
#define ITEM(id) "{\"id\":\"" id "\",\"attributes\":{\"a\":[\"" id "\"]}}"
#define END(count) "{\"items\":" #count "," SHAPE
#define TWO_ITEMS HEADER "\n" ITEM("1B") "\n" ITEM("2A") "\n" END(2) "\n"

static memory_file file;
static uint64_t item_count;

static sdbs_status backup(const char *name, const sdbs_backup_options *options)
{
    file.length = file.max_read = 0;
    return sdbs_table_backup(&item_count, client, name, memory_file_write, &file, options, &err);
}

static sdbs_status restore(const char *name, const sdbs_restore_options *options)
{
    return sdbs_table_restore(&item_count, client, name, memory_file_read, &file, options, &err);
}

static void set_file(const char *text)
{
    file.length = file.max_read = 0;
    assert_true(memory_file_write(text, strlen(text), &file));
}

static void fill_table(size_t count)
{
    sdbs_bulk *bulk = NULL;
    char value[32];

    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 0; i < count; i++) {
        snprintf(value, sizeof(value), "é\x01%zu", i);
        OK(sdbs_bulk_insert(bulk, ATTRS(SDBS_ATTR("a", value), {"n\0l", 3, "\0", 1}), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
}

/* Their backups must be the same but for the header, which has the name. */
static void assert_same_tables(const char *a, const char *b)
{
    static memory_file first;

    OK(backup(a, NULL));
    first = file;
    OK(backup(b, NULL));
    assert_string_equal(strchr(first.text, '\n'), strchr(file.text, '\n'));
}

TEST(a_table_comes_back_with_its_ids_tags_and_counter)
{
    create_table(3);
    fill_table(40);
    OK(sdbs_table_rotate(table, "B", NULL, &err));
    OK(backup(TABLE, NULL));
    assert_int_equal(item_count, 40);
    assert_non_null(strstr(file.text, "\n{\"id\":\"1B\",\"attributes\":{\"a\":[\"é\\u00010\"]},"
                                      "\"nul_names\":[[\"n\\u0000l\",[\"\\u0000\"]]]}\n"));
    OK(restore(COPY, NULL));
    assert_int_equal(item_count, 40);
    assert_same_tables(TABLE, COPY);
    assert_int_equal(domain_item_count(COPY "_B"), domain_item_count(TABLE "_B"));
}

TEST(a_bad_day_loses_nothing)
{
    create_table(3);
    fill_table(600);
    set_mock("page-items=20");
    set_mock("fault=503=0.1");
    set_mock("fault=drop-reply=0.05");
    set_mock("fault=truncate=0.05");
    OK(backup(TABLE, NULL));
    assert_int_equal(item_count, 600);
    OK(restore(COPY, NULL));
    assert_int_equal(item_count, 600);

    size_t faults = 0;
    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        faults += log->requests[i]->fault != SDBS_MOCK_FAULT_NONE;
    assert_true(faults >= 5);

    set_mock("fault=503=0");
    set_mock("fault=drop-reply=0");
    set_mock("fault=truncate=0");
    assert_same_tables(TABLE, COPY);
}

TEST(line_ends_and_the_size_of_reads_make_no_difference)
{
    set_file("\xEF\xBB\xBF\r\n" HEADER "\r\n \r\n" ITEM("1B") "\r" ITEM("2A") "\n\n" END(2));
    file.max_read = 1;
    OK(restore(TABLE, NULL));
    table = open_table();
    assert_in_table("1B", "a=1B");
    assert_in_table("2A", "a=2A");
}

TEST(a_bad_backup_changes_nothing)
{
    static const struct {
        const char *text, *phrase;
    } cases[] = {
        {"", "b.jsonl does not start with a backup's header"},
        {"\x1F\x8B\x08", "unpack it if it is compressed"},
        {"\xFF\xFE{", "b.jsonl, line 1: this is UTF-16"},
        {"{\"format\":3,\"backup_of\":\"t\"}\n", "format 3, but this release reads only up to 2"},
        {"{\"format\":0,\"backup_of\":\"t\"}\n", "not a format number"},
        {HEADER "\n" ITEM("1B") "\n", "stops after 1 item,"},
        {HEADER "\n{\"id\":", "stops after 0 items"},
        {HEADER "\r\n\r\n{\"id\":\r\n", "line 3: the backup is damaged"},
        {HEADER "\n" ITEM("\xE9") "\n", "line 2: this is not UTF-8 text"},
        {HEADER "\n{\"id\":\"1B\",\"attributes\":{}}\n", "this line is not an item"},
        {HEADER "\n" END(1) "\n", "should hold 1 items, but has 0"},
        {TWO_ITEMS "x", "line 5: the backup is damaged: more follows"},
    };

    sdbs_mock_clear_log(mock);
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_file(cases[i].text);
        FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.input_name = "b.jsonl")), SDBS_ERR_INVALID,
              cases[i].phrase);
    }
    assert_int_equal(count_requests(NULL, NULL), 0);
}

static bool read_endless_line(size_t *count, char *buffer, size_t size, uint64_t offset,
                              void *stream)
{
    (void)stream;
    memset(buffer, '{', size);
    *count = size;
    return offset < 10000000;
}

TEST(an_endless_line_is_refused)
{
    FAILS(sdbs_table_restore(NULL, client, TABLE, read_endless_line, NULL, NULL, &err),
          SDBS_ERR_INVALID, "the input, line 1: the line is over 4000000 bytes");
}

static void list_failure(const sdbs_restore_failure *failure, void *data)
{
    char *list = data;

    sprintf(list + strlen(list), "%s%s ", failure->id, failure->left_out ? "" : "!");
    assert_true(sdbs_error_status(failure->error) < 0);
}

TEST(items_that_the_table_cannot_hold_are_left_out)
{
    char failures[64] = "";

    set_file(HEADER "\n" ITEM("1b") "\n" ITEM("x") "\n" ITEM("9B") "\n" ITEM("1Z") "\n" END(4));
    FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.on_failure = list_failure, .data = failures)),
          SDBS_ERR_BAD_ID, "restored 1 of 4 items");
    assert_string_equal(failures, "1b x 1Z ");
    assert_int_equal(item_count, 1);
    table = open_table();
    assert_int_equal(table_item_count(), 1);
    assert_string_equal(insert(table, "new").text, "10A");
}

TEST(a_failed_restore_is_resumed_until_the_table_has_inserts)
{
    char failures[64] = "";

    set_file(TWO_ITEMS);
    replace_client((sdbs_client_options){.max_attempts = 1});
    SCRIPT(SDBS_MOCK_FAULT_503, .action = "BatchPutAttributes", .domain = TABLE "_A");
    FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.on_failure = list_failure, .data = failures)),
          SDBS_ERR_THROTTLED, "");
    assert_string_equal(failures, "2A! ");
    assert_int_equal(item_count, 1);

    FAILS(restore(TABLE, NULL), SDBS_ERR_EXISTS, "resume");
    OK(restore(TABLE, SDBS_RESTORE_OPTIONS(.resume = true)));
    table = open_table();
    assert_in_table("2A", "a=2A");

    insert(table, "new");
    FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.resume = true)), SDBS_ERR_EXISTS, "inserts since");
}

/* Stops at the step that `data` points to. */
static bool stop_at(const sdbs_backup_progress *progress, void *data)
{
    assert_int_equal(progress->items_total, progress->step == SDBS_RESTORE_CHECKING ? 0 : 2);
    return progress->step != *(const sdbs_backup_step *)data;
}

TEST(a_restore_can_be_stopped_at_each_step)
{
    set_file(TWO_ITEMS);
    for (sdbs_backup_step step = SDBS_RESTORE_CHECKING; step <= SDBS_RESTORE_STORING; step++) {
        FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.on_progress = stop_at, .data = &step)),
              SDBS_ERR_CANCELLED, "stopped");
        assert_int_equal(item_count, 0);
        assert_int_equal(domain_exists(TABLE "_A"), step == SDBS_RESTORE_STORING);
    }
}

static bool shorten_file(const sdbs_backup_progress *progress, void *data)
{
    (void)data;
    if (progress->step == SDBS_RESTORE_CREATING)
        set_file(HEADER "\n" ITEM("1B") "\n" END(1) "\n");
    return true;
}

TEST(a_backup_that_changes_under_a_restore_is_noticed)
{
    set_file(TWO_ITEMS);
    FAILS(restore(TABLE, SDBS_RESTORE_OPTIONS(.on_progress = shorten_file)), SDBS_ERR_INVALID,
          "changed while");
}

static bool stop_after_two(const sdbs_backup_progress *progress, void *data)
{
    (void)data;
    assert_int_equal(progress->step, SDBS_BACKUP_SAVING);
    return progress->items_done < 2;
}

TEST(a_backup_that_stops_is_refused)
{
    create_table(1);
    fill_table(5);
    FAILS(backup(TABLE, SDBS_BACKUP_OPTIONS(.on_progress = stop_after_two)), SDBS_ERR_CANCELLED,
          "incomplete");
    assert_int_equal(item_count, 2);
    FAILS(restore(COPY, NULL), SDBS_ERR_INVALID, "stops after 2 items");

    file.length = sizeof(file.text) - 1;
    FAILS(sdbs_table_backup(NULL, client, TABLE, memory_file_write, &file, NULL, &err),
          SDBS_ERR_CANCELLED, "cannot write the backup");
}

TEST(faults_in_the_call)
{
    FAILS(backup(TABLE, NULL), SDBS_ERR_NO_SUCH_TABLE, TABLE);
    assert_int_equal(file.length, 0);
    FAILS(backup(NULL, NULL), SDBS_ERR_INVALID, "NULL");
    FAILS(backup(TABLE, &(sdbs_backup_options){0}), SDBS_ERR_INVALID, "size");
    FAILS(restore(NULL, NULL), SDBS_ERR_INVALID, "NULL");
    FAILS(restore(TABLE, &(sdbs_restore_options){0}), SDBS_ERR_INVALID, "size");
    set_file(TWO_ITEMS);
    FAILS(restore("no name", NULL), SDBS_ERR_INVALID, "not a table name");
}

TEST(an_item_as_json)
{
    char *json = NULL;

    OK(sdbs_attrs_to_json(&json, "6D", SDBS_NUL_TERMINATED,
                          ATTRS(SDBS_ATTR("b", "é"), {"a\0", 2, "", 0}, SDBS_ATTR("b", "\"")),
                          &err));
    assert_string_equal(
        json, "{\"id\":\"6D\",\"attributes\":{\"a\\u0000\":[\"\"],\"b\":[\"\\\"\",\"é\"]}}");
    free(json);
    OK(sdbs_attrs_to_json(&json, "6D", 1, NULL, 0, &err));
    assert_string_equal(json, "{\"id\":\"6\",\"attributes\":{}}");
    free(json);
    FAILS(sdbs_attrs_to_json(&json, "6D", 2, PAIR("a", "\xE9"), &err), SDBS_ERR_BAD_UTF8,
          "item 6D");
    assert_null(json);
    FAILS(sdbs_attrs_to_json(&json, "6D", 2, PAIR("a", NULL), &err), SDBS_ERR_INVALID, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_table_comes_back_with_its_ids_tags_and_counter),
        CASE(a_bad_day_loses_nothing),
        CASE(line_ends_and_the_size_of_reads_make_no_difference),
        CASE(a_bad_backup_changes_nothing),
        CASE(an_endless_line_is_refused),
        CASE(items_that_the_table_cannot_hold_are_left_out),
        CASE(a_failed_restore_is_resumed_until_the_table_has_inserts),
        CASE(a_restore_can_be_stopped_at_each_step),
        CASE(a_backup_that_changes_under_a_restore_is_noticed),
        CASE(a_backup_that_stops_is_refused),
        CASE(faults_in_the_call),
        CASE(an_item_as_json),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
