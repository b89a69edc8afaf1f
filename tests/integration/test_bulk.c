/* The bulk writer. */
#include <stdio.h>

#include "fixture.h"

enum {
    MOST_WRITES = 2000
};

static struct result {
    size_t calls;
    sdbs_status status;
    char id[32];
} results[MOST_WRITES];

static sdbs_bulk *bulk;

static void record(const sdbs_bulk_result *result, void *data)
{
    struct result *kept = (struct result *)data + result->index;

    kept->calls++;
    kept->status = result->status;
    snprintf(kept->id, sizeof(kept->id), "%s", result->id ? result->id->text : "");
}

static void open_bulk(size_t max_pending)
{
    memset(results, 0, sizeof(results));
    OK(sdbs_bulk_open(
        &bulk, table,
        SDBS_BULK_OPTIONS(.on_result = record, .data = results, .max_pending = max_pending), &err));
}

static void flush_and_close(void)
{
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
}

static void insert_rows(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char value[24];

        snprintf(value, sizeof(value), "row%zu", i);
        OK(sdbs_bulk_insert(bulk, PAIR("a", value), &err));
    }
}

static void assert_rows_stored_once(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char pairs[32];

        snprintf(pairs, sizeof(pairs), "a=row%zu", i);
        assert_int_equal(results[i].calls, 1);
        assert_in_table(results[i].id, pairs);
    }
    assert_int_equal(table_item_count(), count);
}

TEST(inserts_go_in_full_batches_per_domain)
{
    create_table(3);
    open_bulk(0);
    insert_rows(78);
    flush_and_close();
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 6);
    assert_int_equal(count_requests("BatchPutAttributes", TABLE "_B"), 2);
    assert_string_equal(results[0].id, "1B");
    assert_rows_stored_once(78);
}

TEST(it_rotates_full_domains)
{
    sdbs_table_info *info = NULL;

    create_table(3);
    set_mock("domain-bytes=2000");
    open_bulk(0);
    insert_rows(MOST_WRITES);
    flush_and_close();
    assert_rows_stored_once(MOST_WRITES);

    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_true(info->shard_count > 9);
    for (size_t i = 0; i < info->shard_count; i++)
        assert_true(info->shards[i]->active ||
                    info->shards[i]->bytes > 2000 - strlen("2000Arow1999"));
    sdbs_table_info_free(info);
}

TEST(lost_and_late_batches_store_each_row_once)
{
    create_table(3);
    set_mock("domain-bytes=2000");
    set_mock("fault=drop-reply=0.05");
    set_mock("fault=late=0.05");
    open_bulk(0);
    insert_rows(700);
    flush_and_close();
    set_mock("fault=drop-reply=0");
    set_mock("fault=late=0");
    wait_for_late_requests();
    assert_rows_stored_once(700);
}

TEST(large_items_are_split_by_size)
{
    static char values[50][SDBS_MAX_TEXT_BYTES];
    sdbs_attr attrs[COUNT(values)];

    for (size_t i = 0; i < COUNT(attrs); i++) {
        snprintf(values[i], sizeof(values[i]), "%1000zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    create_table(1);
    open_bulk(0);
    for (int i = 0; i < 25; i++)
        OK(sdbs_bulk_insert(bulk, attrs, COUNT(attrs), &err));
    flush_and_close();
    assert_int_equal(count_requests("PutAttributes", TABLE "_A"), 0);
    assert_in_range(count_requests("BatchPutAttributes", NULL), 4, 6);
    assert_int_equal(table_item_count(), 25);
}

TEST(writes_to_one_item_keep_their_order_even_if_one_is_late)
{
    create_table(1);
    insert(table, "0");
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "BatchPutAttributes", .delay_ms = 300);
    open_bulk(0);
    OK(sdbs_bulk_put(bulk, "1A", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "1")), &err));
    OK(sdbs_bulk_delete_item(bulk, "1A", &err));
    OK(sdbs_bulk_put(bulk, "1A", ATTRS(SDBS_ATTR("a", "2"), SDBS_ATTR("c", "2")), &err));
    OK(sdbs_bulk_delete_attrs(bulk, "1A", PAIR("c", NULL), &err));
    flush_and_close();
    wait_for_late_requests();
    assert_in_table("1A", "a=2");
}

TEST(a_bad_write_does_not_fail_its_neighbours)
{
    create_table(1);
    insert(table, "old");
    insert(table, "old");
    fill_domain(TABLE "_A");
    open_bulk(0);
    OK(sdbs_bulk_put(bulk, "1A", PAIR("a", "no room for this"), &err));
    OK(sdbs_bulk_put(bulk, "2A", PAIR("a", "new"), &err));
    OK(sdbs_bulk_put(bulk, "3Q", PAIR("a", "new"), &err));
    FAILS(sdbs_bulk_put(bulk, "4", PAIR("a", "new"), &err), SDBS_ERR_BAD_ID, "no tag");
    assert_true(sdbs_bulk_flush(bulk, NULL) < 0);
    flush_and_close();

    assert_int_equal(results[0].status, SDBS_ERR_DOMAIN_FULL);
    assert_int_equal(results[1].status, SDBS_OK);
    assert_int_equal(results[2].status, SDBS_ERR_NO_SUCH_TAG);
    assert_int_equal(results[3].calls, 0);
    assert_in_table("2A", "a=new");
}

TEST(nor_does_it_use_up_their_time)
{
    sdbs_bulk *writer = NULL;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "BatchPutAttributes", .http_status = 400,
           .body = "<Response><Errors><Error><Code>InvalidParameterValue</Code></Error></Errors>"
                   "</Response>");
    set_mock("latency-ms=80");
    OK(sdbs_bulk_open(&writer, table, SDBS_BULK_OPTIONS(.timeout_ms = 1500), &err));
    for (int letter = 'a'; letter < 'z'; letter++)
        OK(sdbs_bulk_put(writer, (char[]){(char)letter, '\0'}, PAIR("a", "1"), &err));
    OK(sdbs_bulk_flush(writer, &err));
    sdbs_bulk_close(writer);
    assert_int_equal(table_item_count(), 25);
}

TEST(a_write_waits_for_room)
{
    size_t finished = 0;

    create_table(3);
    open_bulk(10);
    insert_rows(100);
    for (size_t i = 0; i < 100; i++)
        finished += results[i].calls;
    assert_true(finished >= 90);
    flush_and_close();
}

TEST(closing_without_a_flush_reports_every_write)
{
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = SIZE_MAX);
    open_bulk(0);
    insert_rows(210);
    sdbs_bulk_close(bulk);
    for (size_t i = 0; i < 210; i++) {
        assert_int_equal(results[i].calls, 1);
        assert_int_equal(results[i].status, SDBS_ERR_CANCELLED);
    }
}

TEST(a_slow_caller_does_not_time_its_batches_out)
{
    create_table(1);
    open_bulk(0);
    insert_rows(24);
    sleep_ms(200);
    OK(sdbs_bulk_insert(bulk, PAIR("a", "row24"), &err));
    assert_rows_stored_once(25);
    flush_and_close();
}

TEST(a_settled_flush_leaves_no_attempt_behind)
{
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "BatchPutAttributes", .delay_ms = 300);
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.settle = true), &err));
    insert_rows(1);
    flush_and_close();
    OK(sdbs_table_delete_item(table, "1A", NULL, &err));
    wait_for_late_requests();
    assert_in_table("1A", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(inserts_go_in_full_batches_per_domain),
        CASE(it_rotates_full_domains),
        CASE(lost_and_late_batches_store_each_row_once),
        CASE(large_items_are_split_by_size),
        CASE(writes_to_one_item_keep_their_order_even_if_one_is_late),
        CASE(a_bad_write_does_not_fail_its_neighbours),
        CASE(nor_does_it_use_up_their_time),
        CASE(a_write_waits_for_room),
        CASE(closing_without_a_flush_reports_every_write),
        CASE(a_slow_caller_does_not_time_its_batches_out),
        CASE(a_settled_flush_leaves_no_attempt_behind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
