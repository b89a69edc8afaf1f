/* Lack of memory in loops and bulk writers: what was accepted gets one callback, which is true. */
#include "sweep.h"

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    bool may_have_applied;
    sdbs_id id;
    size_t size; /* pairs of an item, or items of a page */
} outcome;

static void note(outcome *out, sdbs_status status, const sdbs_error *error, const sdbs_id *id)
{
    out->calls++;
    out->status = status;
    out->may_have_applied = sdbs_error_may_have_applied(error);
    if (id)
        out->id = *id;
}

static void on_result(sdbs_result *result, void *data)
{
    outcome *out = data;

    note(out, result->status, result->error, result->id);
    if (result->item)
        out->size = sdbs_item_attr_count(result->item);
    if (result->page)
        out->size = sdbs_page_count(result->page);
}

static void on_bulk_result(const sdbs_bulk_result *result, void *data)
{
    note((outcome *)data + result->index, result->status, result->error, result->id);
}

static bool succeeded(const outcome *result)
{
    assert_int_equal(result->calls, 1);
    if (result->status != SDBS_OK) {
        assert_int_equal(result->status, SDBS_ERR_NO_MEMORY);
        assert_true(failure_has_come());
    }
    return result->status == SDBS_OK;
}

/* The table holds the inserts that succeeded, and no other unless its error allows for that. */
static void assert_inserts(const outcome *results, size_t count, uint64_t other_items)
{
    uint64_t least = other_items;
    uint64_t most = other_items;

    for (const outcome *result = results; result < results + count; result++) {
        if (succeeded(result)) {
            assert_in_table(result->id.text, "a=1");
            least++;
        }
        most += result->status == SDBS_OK || result->may_have_applied;
    }
    assert_in_range(table_item_count(), least, most);
}

SWEEP(loop)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    const sdbs_op *ops[] = {
        SDBS_OP(SDBS_OP_TABLE_INSERT, .attrs = &pair, .attr_count = 1),
        SDBS_OP(SDBS_OP_TABLE_INSERT, .attrs = &pair, .attr_count = 1),
        SDBS_OP(SDBS_OP_TABLE_GET, .item = "1A"),
        SDBS_OP(SDBS_OP_TABLE_SELECT, .query = SDBS_QUERY("select * from " TABLE " where a = '0'")),
        SDBS_OP(SDBS_OP_DOMAIN_GET, .domain = TABLE "_A", .item = "1A"),
    };
    outcome results[COUNT(ops)] = {{0}};
    sdbs_loop *loop = NULL;

    create_table(1);
    insert(table, "0");
    WORKS(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < COUNT(ops); i++) {
        sdbs_op op = *ops[i];

        op.table = op.domain ? NULL : table;
        WORKS(sdbs_loop_submit(loop, &op, on_result, &results[i], &err));
    }
    assert_false(RAN_OUT(sdbs_loop_run(loop, &err)));
    assert_int_equal(sdbs_loop_pending(loop), 0);
    WATCHED(sdbs_loop_close(loop));
    assert_inserts(results, 2, 1);
    for (size_t i = 2; i < COUNT(ops); i++)
        assert_int_equal(results[i].size, succeeded(&results[i]));
}

SWEEP(cancelling_and_closing)
{
    const sdbs_op *op = SDBS_OP(SDBS_OP_DOMAIN_LIST);
    outcome results[2] = {{0}};
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < COUNT(results); i++)
        WORKS(sdbs_loop_submit(loop, op, on_result, &results[i], &err));
    WATCHED(sdbs_loop_cancel(loop, &results[0]));
    WATCHED(sdbs_loop_close(loop));
    for (size_t i = 0; i < COUNT(results); i++) {
        assert_int_equal(results[i].calls, 1);
        assert_true(results[i].status == SDBS_ERR_CANCELLED || !succeeded(&results[i]));
    }
}

static sdbs_bulk *open_writer(outcome *results)
{
    sdbs_bulk *bulk = NULL;

    WORKS(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(on_bulk_result, results), &err));
    return bulk;
}

static void finish_writer(sdbs_bulk *bulk, const outcome *results, size_t count)
{
    bool ran_out = RAN_OUT(sdbs_bulk_flush(bulk, &err));
    size_t successes = 0;

    for (size_t i = 0; i < count; i++)
        successes += succeeded(&results[i]);
    assert_int_equal(ran_out, successes < count);
    WATCHED(sdbs_bulk_close(bulk));
}

SWEEP(bulk_inserts_with_a_rotation)
{
    outcome results[4] = {{0}};

    create_table(2);
    insert(table, "0");
    fill_domain(TABLE "_B");

    sdbs_bulk *bulk = open_writer(results);
    for (size_t i = 0; i < COUNT(results); i++)
        WORKS(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    finish_writer(bulk, results, COUNT(results));
    assert_inserts(results, COUNT(results), 1);
}

SWEEP(bulk_writes_to_one_item)
{
    outcome results[4] = {{0}};

    create_table_with((sdbs_table_options){.own_ids = true});

    sdbs_bulk *bulk = open_writer(results);
    WORKS(sdbs_bulk_delete_item(bulk, "1A", &err));
    WORKS(sdbs_bulk_insert_numbered(bulk, 1, PAIR("a", "1"), &err));
    WORKS(sdbs_bulk_delete_attrs(bulk, "1A", PAIR("a", NULL), &err));
    WORKS(sdbs_bulk_put(bulk, "1A", PAIR("b", "2"), &err));
    finish_writer(bulk, results, COUNT(results));
    if (succeeded(&results[2]) && succeeded(&results[3]))
        assert_in_table("1A", "b=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(loop),
        CASE(cancelling_and_closing),
        CASE(bulk_inserts_with_a_rotation),
        CASE(bulk_writes_to_one_item),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
