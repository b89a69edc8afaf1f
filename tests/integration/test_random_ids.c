/* Tables whose inserts take random numbers. */
#include <stdio.h>

#include "fixture.h"

#define CATALOG "sdbshard"

/* The first name that the select at this place in the log asked about. */
static void copy_asked_name(char *name, size_t size, size_t index)
{
    const char *start = strchr(read_log()->requests[index]->expression, '\'') + 1;

    snprintf(name, size, "%.*s", (int)strcspn(start, "'"), start);
}

TEST(inserts_spread_by_their_numbers_and_write_nothing_to_the_catalog)
{
    size_t counts[3] = {0};

    create_table_with((sdbs_table_options){.domains = 3, .random_ids = true});
    assert_true(sdbs_table_has_random_ids(table));
    assert_false(sdbs_table_has_own_ids(table));
    assert_int_equal(sdbs_table_format(table), 2);
    sdbs_mock_clear_log(mock);
    for (int i = 0; i < 90; i++) {
        const sdbs_id id = insert(table, "1");

        assert_int_equal(id.length, 20);
        assert_true(id.number <= INT64_MAX);
        assert_int_equal(id.tag[0], 'A' + id.number % 3);
        counts[id.number % 3]++;
    }
    assert_true(counts[0] > 0 && counts[1] > 0 && counts[2] > 0);
    assert_int_equal(count_requests("PutAttributes", CATALOG), 0);
    assert_int_equal(count_requests("Select", NULL), 90);
    assert_int_equal(table_item_count(), 90);
}

static void insert_once(void *id)
{
    assert_int_equal(sdbs_table_insert(id, table, PAIR("a", "new"), NULL, NULL), SDBS_OK);
}

/* The first check fails, which shows its name, and the name is taken before it is tried again. */
TEST(a_number_that_is_taken_is_passed_over)
{
    char taken[32];
    sdbs_id id;

    create_table_with((sdbs_table_options){.random_ids = true});
    sdbs_mock_clear_log(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .action = "Select", .times = SIZE_MAX);

    test_thread *thread = start_thread(insert_once, &id);
    sleep_ms(10);
    copy_asked_name(taken, sizeof(taken), 0);
    OK(sdbs_table_put(table, taken, PAIR("a", "old"), NULL, &err));
    sdbs_mock_clear_script(mock);
    join_thread(thread);

    assert_string_not_equal(id.text, taken);
    assert_in_table(taken, "a=old");
    assert_in_table(id.text, "a=new");
}

TEST(an_insert_whose_reply_was_lost_does_not_take_itself_for_a_rival)
{
    create_table_with((sdbs_table_options){.random_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE, .action = "PutAttributes");
    assert_in_table(insert(table, "1").text, "a=1");
    assert_int_equal(table_item_count(), 1);
}

TEST(a_new_tag_is_checked_anew)
{
    create_table_with((sdbs_table_options){.random_ids = true});
    insert(table, "1");
    fill_domain(TABLE "_A");
    sdbs_mock_clear_log(mock);

    const sdbs_id id = insert(table, "2");
    const sdbs_mock_log *log = read_log();
    assert_string_equal(id.tag, "B");
    assert_non_null(strstr(log->requests[log->count - 2]->expression, id.text));
}

TEST(a_batch_is_checked_in_two_selects_whatever_its_keys_hold)
{
    sdbs_bulk *bulk = NULL;

    create_table_with(
        (sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "k", .random_ids = true});
    sdbs_mock_clear_log(mock);
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (int i = 0; i < 25; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("k", "O'Brien') or `a` = \"\x01"), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_int_equal(count_requests("Select", NULL), 2);
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 1);
    assert_int_equal(table_item_count(), 25);
}

TEST(they_cannot_be_combined_with_ids_of_the_callers)
{
    FAILS(sdbs_table_open(&table, client, TABLE,
                          SDBS_TABLE_OPTIONS(.create = true, .own_ids = true, .random_ids = true),
                          &err),
          SDBS_ERR_INVALID, "cannot have random ones");
    create_table_with((sdbs_table_options){.random_ids = true});
    FAILS(sdbs_table_insert_numbered(NULL, table, 7, PAIR("a", "1"), NULL, &err), SDBS_ERR_INVALID,
          "at random");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(inserts_spread_by_their_numbers_and_write_nothing_to_the_catalog),
        CASE(a_number_that_is_taken_is_passed_over),
        CASE(an_insert_whose_reply_was_lost_does_not_take_itself_for_a_rival),
        CASE(a_new_tag_is_checked_anew),
        CASE(a_batch_is_checked_in_two_selects_whatever_its_keys_hold),
        CASE(they_cannot_be_combined_with_ids_of_the_callers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
