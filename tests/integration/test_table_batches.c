/* A user's batches on a table: one request for each domain, under the whole protocol (W2). */
#include <stdio.h>

#include "fixture.h"
#include "kernel/clock.h"

#define PUTS "BatchPutAttributes"
#define DELETES "BatchDeleteAttributes"

enum {
    FULL_BATCH = SDBS_MAX_BATCH_ITEMS
};

static const sdbs_attr one = SDBS_ATTR("a", "1");
static const sdbs_attr two = SDBS_ATTR("a", "2");

/* In a table of own IDs with two domains, the first and the last are in A. */
static const sdbs_batch_item three_items[] = {
    SDBS_BATCH_ITEM("1A", &one, 1), SDBS_BATCH_ITEM("2B", &one, 1), SDBS_BATCH_ITEM("3A", &one, 1)};

typedef struct named_items {
    char names[FULL_BATCH][16];
    sdbs_batch_item items[FULL_BATCH];
} named_items;

static void name_items(named_items *out, int first, const sdbs_attr *attrs, size_t attr_count)
{
    for (int i = 0; i < FULL_BATCH; i++) {
        snprintf(out->names[i], sizeof(out->names[i]), "item-%d", first + i);
        out->items[i] = (sdbs_batch_item)SDBS_BATCH_ITEM(out->names[i], attrs, attr_count);
    }
}

static void create_tagged_table(void)
{
    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
}

static void create_hashed_table(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
}

static sdbs_status put_three(const sdbs_call_options *options)
{
    return sdbs_table_batch_put(table, three_items, COUNT(three_items), options, &err);
}

TEST(a_batch_takes_one_request_for_each_domain_and_they_go_together)
{
    named_items batch;

    create_hashed_table(4);
    set_mock("latency-ms=100");
    name_items(&batch, 0, &one, 1);

    sim_time start = sim_now();
    OK(sdbs_table_batch_put(table, batch.items, FULL_BATCH, NULL, &err));
    assert_true(sim_now() - start < SIM_MS(200));
    assert_int_equal(count_requests(PUTS, NULL), 4);
    for (size_t i = 0; i < FULL_BATCH; i++)
        assert_in_table(batch.names[i], "a=1");

    name_items(&batch, 0, NULL, 0);
    OK(sdbs_table_batch_delete(table, batch.items, FULL_BATCH, NULL, &err));
    assert_int_equal(count_requests(DELETES, NULL), 4);
    assert_int_equal(table_item_count(), 0);
}

TEST(puts_replace_or_add_and_deletes_take_pairs_names_or_items)
{
    const sdbs_attr name = SDBS_ATTR("a", NULL);
    const sdbs_batch_item puts[] = {SDBS_BATCH_ITEM("1A", &two, 1), SDBS_BATCH_ITEM("2B", &two, 1)};
    const sdbs_batch_item deletes[] = {SDBS_BATCH_ITEM("1A", &one, 1),
                                       SDBS_BATCH_ITEM("2B", &name, 1),
                                       SDBS_BATCH_ITEM("3A", NULL, 0)};

    create_tagged_table();
    OK(put_three(NULL));
    OK(sdbs_table_put(table, "2B", PAIR("b", "1"), NULL, &err));
    OK(sdbs_table_batch_put(table, &puts[0], 1, SDBS_CALL_OPTIONS(.mode = SDBS_PUT_ADD), &err));
    OK(sdbs_table_batch_put(table, &puts[1], 1, NULL, &err));
    assert_in_table("1A", "a=1 a=2");
    assert_in_table("2B", "a=2 b=1");

    OK(sdbs_table_batch_delete(table, deletes, COUNT(deletes), NULL, &err));
    assert_in_table("1A", "a=2");
    assert_in_table("2B", "b=1");
    assert_in_table("3A", "");
}

static void assert_refused(sdbs_batch_item last, sdbs_status wanted, const char *phrase)
{
    const sdbs_batch_item items[] = {SDBS_BATCH_ITEM("1A", &two, 1), SDBS_BATCH_ITEM("2B", &two, 1),
                                     last};

    FAILS(sdbs_table_batch_put(table, items, COUNT(items), NULL, &err), wanted, phrase);
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(count_requests(PUTS, NULL), 0);
}

TEST(one_bad_item_stops_the_batch_unsent)
{
    sdbs_batch_item too_many[FULL_BATCH + 1] = {{0}};

    create_table(2);
    insert(table, "1");
    insert(table, "1");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM("1A", &one, 1), SDBS_ERR_INVALID, "twice");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM("x", &one, 1), SDBS_ERR_BAD_ID, "index 2");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM(NULL, &one, 1), SDBS_ERR_BAD_ID, "index 2");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM("1B", NULL, 0), SDBS_ERR_INVALID, "index 2");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM("1Z", &one, 1), SDBS_ERR_NO_SUCH_TAG, "Z");
    assert_refused((sdbs_batch_item)SDBS_BATCH_ITEM("999A", &one, 1), SDBS_ERR_BAD_ID, "counter");

    FAILS(sdbs_table_batch_put(table, too_many, COUNT(too_many), NULL, &err), SDBS_ERR_TOO_LONG,
          "limit of 25");
    FAILS(sdbs_table_batch_delete(table, NULL, 1, NULL, &err), SDBS_ERR_INVALID, "at least one");
    FAILS(put_three(SDBS_CALL_OPTIONS(.condition = &one)), SDBS_ERR_INVALID, "condition");
    FAILS(sdbs_table_batch_put(NULL, three_items, 1, NULL, &err), SDBS_ERR_INVALID, "");
}

TEST(the_limit_on_size_is_for_the_whole_batch_as_it_is_encoded)
{
    static char value[1001];
    static char names[30][4];
    sdbs_attr attrs[COUNT(names)];
    named_items batch;

    create_hashed_table(4);
    for (size_t i = 0; i < COUNT(attrs); i++) {
        snprintf(names[i], sizeof(names[i]), "%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR(names[i], value);
    }
    name_items(&batch, 0, attrs, COUNT(attrs));
    memset(value, '%', sizeof(value) - 1);
    FAILS(sdbs_table_batch_put(table, batch.items, FULL_BATCH, NULL, &err), SDBS_ERR_TOO_LONG,
          "once encoded");
    assert_int_equal(count_requests(PUTS, NULL), 0);

    memset(value, 'x', sizeof(value) - 1);
    OK(sdbs_table_batch_put(table, batch.items, FULL_BATCH, NULL, &err));
}

TEST(a_batch_keeps_the_key_of_a_table_that_is_hashed_by_one)
{
    const sdbs_attr key = SDBS_ATTR("a", "other");

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "a", .domains = 2});

    const sdbs_id id = insert(table, "k");
    const sdbs_batch_item item = SDBS_BATCH_ITEM(id.text, &key, 1);
    FAILS(sdbs_table_batch_put(table, &item, 1, NULL, &err), SDBS_ERR_INVALID, "the table's key");
}

TEST(a_full_domain_refuses_its_share_whole_and_retires_its_tag)
{
    create_tagged_table();
    fill_domain(TABLE "_A");
    FAILS(put_three(NULL), SDBS_ERR_DOMAIN_FULL, "1 of the batch's 3 items were written");
    assert_true(sdbs_error_may_have_applied(err));
    assert_int_equal(count_requests(NULL, TABLE "_A"), 1);
    assert_int_equal(domain_item_count(TABLE "_A"), 0);
    assert_in_table("2B", "a=1");
    assert_active("B,C");
}

TEST(a_batch_that_every_domain_refuses_fails_cleanly_with_their_code)
{
    create_tagged_table();
    fill_domain(TABLE "_A");
    fill_domain(TABLE "_B");
    FAILS(put_three(NULL), SDBS_ERR_DOMAIN_FULL, "is full");
    assert_false(sdbs_error_may_have_applied(err));
    assert_string_equal(sdbs_error_code(err), "NumberDomainBytesExceeded");
    assert_active("C,D");
}

TEST(a_dead_domain_does_not_stop_the_other_shares)
{
    create_tagged_table();
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .times = SIZE_MAX);
    FAILS(put_three(SDBS_CALL_OPTIONS(.timeout_ms = 5000)), SDBS_ERR_TIMEOUT, "2 of the batch's 3");
    assert_true(sdbs_error_may_have_applied(err));
    assert_int_equal(domain_item_count(TABLE "_A"), 2);
}

TEST(a_lost_reply_leaves_a_refused_batch_in_doubt)
{
    create_tagged_table();
    fill_domain(TABLE "_A");
    fill_domain(TABLE "_B");
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = TABLE "_B", .action = PUTS);
    FAILS(put_three(NULL), SDBS_ERR_DOMAIN_FULL, "may have been applied");
    assert_true(sdbs_error_may_have_applied(err));
}

static void keep_result(sdbs_result *result, void *data)
{
    *(sdbs_result *)data = *result;
}

static bool leaves_unsettled(const sdbs_op *op)
{
    sdbs_loop *loop = NULL;
    sdbs_result result = {SDBS_ERR_CANCELLED};

    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, op, keep_result, &result, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(result.status, SDBS_OK);
    return result.unsettled;
}

TEST(a_result_says_whether_a_lost_attempt_may_yet_apply)
{
    create_tagged_table();

    const sdbs_call_options *settle = SDBS_CALL_OPTIONS(.settle = true);
    sdbs_op ops[] = {
        *SDBS_OP(SDBS_OP_TABLE_BATCH_PUT, table, .items = three_items, .item_count = 3),
        *SDBS_OP(SDBS_OP_TABLE_BATCH_DELETE, table, .items = three_items, .item_count = 3),
        *SDBS_OP(SDBS_OP_TABLE_PUT, table, .item = "2B", .attrs = &one, .attr_count = 1)};

    for (sdbs_op *op = ops; op < ops + COUNT(ops); op++) {
        SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B");
        assert_false(leaves_unsettled(op));
        SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = TABLE "_B");
        assert_true(leaves_unsettled(op));
        op->options = settle;
        SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = TABLE "_B");
        assert_false(leaves_unsettled(op));
    }
}

TEST(a_settled_batch_cannot_undo_a_later_write)
{
    create_tagged_table();
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .action = PUTS, .delay_ms = 1000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_B", .action = PUTS, .delay_ms = 1200);
    OK(put_three(SDBS_CALL_OPTIONS(.settle = true)));
    assert_int_equal(count_requests("GetAttributes", TABLE "_A"), 1); /* the check of E3 */
    for (size_t i = 0; i < COUNT(three_items); i++)
        OK(sdbs_table_put(table, three_items[i].name, &two, 1, NULL, &err));
    wait_for_late_requests();
    for (size_t i = 0; i < COUNT(three_items); i++)
        assert_in_table(three_items[i].name, "a=2");
}

static struct {
    sdbs_table *table;
    int batches;
    bool must_stop;
} writer;

/* It puts each batch, and then deletes the first five of its items. */
static void write_batches(void *data)
{
    const sdbs_call_options *settle = SDBS_CALL_OPTIONS(.settle = true, .timeout_ms = 60000);
    named_items batch;

    (void)data;
    for (writer.batches = 0; !writer.must_stop; writer.batches++) {
        name_items(&batch, writer.batches * FULL_BATCH, &one, 1);
        assert_int_equal(sdbs_table_batch_put(writer.table, batch.items, FULL_BATCH, settle, NULL),
                         SDBS_OK);
        assert_int_equal(sdbs_table_batch_delete(writer.table, batch.items, 5, NULL, NULL),
                         SDBS_OK);
        sleep_ms(300);
    }
}

TEST(batches_go_on_through_reshards_on_a_bad_day)
{
    create_hashed_table(1);
    set_mock("latency-ms=10");
    set_mock("fault=503=0.1");
    set_mock("fault=drop-reply=0.02");
    writer.table = open_table();
    writer.must_stop = false;

    test_thread *thread = start_thread(write_batches, NULL);
    OK(sdbs_table_reshard(table, 4, NULL, &err));
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    writer.must_stop = true;
    join_thread(thread);
    sdbs_table_close(writer.table);

    size_t notes = 0;
    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        notes +=
            strstr(log->requests[i]->domain, ".log") && !strcmp(log->requests[i]->action, PUTS);
    assert_true(notes > 0);
    for (int i = 0; i < writer.batches * FULL_BATCH; i++) {
        char name[16];

        snprintf(name, sizeof(name), "item-%d", i);
        assert_in_table(name, i % FULL_BATCH < 5 ? "" : "a=1");
    }
}

static void reshard_to_four(void *data)
{
    assert_int_equal(sdbs_table_reshard(data, 4, NULL, NULL), SDBS_OK);
}

TEST(a_share_that_outlasts_its_layout_is_divided_again)
{
    named_items batch;

    create_hashed_table(1);
    name_items(&batch, 0, &one, 1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .action = PUTS, .times = SIZE_MAX);

    test_thread *thread = start_thread(reshard_to_four, table);
    OK(sdbs_table_batch_put(table, batch.items, FULL_BATCH, SDBS_CALL_OPTIONS(.timeout_ms = 60000),
                            &err));
    join_thread(thread);
    assert_true(count_requests(PUTS, TABLE "_A") > 0);
    for (size_t i = 0; i < FULL_BATCH; i++)
        assert_in_table(batch.names[i], "a=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_batch_takes_one_request_for_each_domain_and_they_go_together),
        CASE(puts_replace_or_add_and_deletes_take_pairs_names_or_items),
        CASE(one_bad_item_stops_the_batch_unsent),
        CASE(the_limit_on_size_is_for_the_whole_batch_as_it_is_encoded),
        CASE(a_batch_keeps_the_key_of_a_table_that_is_hashed_by_one),
        CASE(a_full_domain_refuses_its_share_whole_and_retires_its_tag),
        CASE(a_batch_that_every_domain_refuses_fails_cleanly_with_their_code),
        CASE(a_dead_domain_does_not_stop_the_other_shares),
        CASE(a_lost_reply_leaves_a_refused_batch_in_doubt),
        CASE(a_result_says_whether_a_lost_attempt_may_yet_apply),
        CASE(a_settled_batch_cannot_undo_a_later_write),
        CASE(batches_go_on_through_reshards_on_a_bad_day),
        CASE(a_share_that_outlasts_its_layout_is_divided_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
