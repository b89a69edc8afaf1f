/* Lack of memory while opening a table, reading many items and writing in bulk, all on a loop. */
#include "sweep.h"

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    sdbs_id id;
    size_t found; /* tables or items */
} outcome;

static void on_result(sdbs_result *result, void *data)
{
    outcome *out = data;

    out->calls++;
    out->status = result->status;
    out->found = result->table != NULL;
    for (size_t i = 0; i < result->item_count; i++)
        out->found += result->items[i] != NULL;
}

static void on_written(const sdbs_bulk_result *result, void *data)
{
    outcome *out = (outcome *)data + result->index;

    out->calls++;
    out->status = result->status;
    if (result->id)
        out->id = *result->id;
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

SWEEP(opening_and_reading_many)
{
    const char *const ids[] = {"1B", "2A", "1B"};
    outcome opened = {0};
    outcome read = {0};
    sdbs_loop *loop = NULL;

    create_table(2);
    insert(table, "1");
    OK(sdbs_loop_open(&loop, client, &err));
    WORKS(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_TABLE_OPEN, .table_name = TABLE), on_result,
                           &opened, &err));
    WORKS(sdbs_loop_submit(
        loop, SDBS_OP(SDBS_OP_TABLE_GET_MANY, .table = table, .ids = ids, .id_count = COUNT(ids)),
        on_result, &read, &err));
    assert_false(RAN_OUT(sdbs_loop_run(loop, &err)));
    WATCHED(sdbs_loop_close(loop));
    assert_int_equal(opened.found, succeeded(&opened));
    assert_int_equal(read.found, succeeded(&read) ? 2 : 0);
}

static sdbs_bulk *start_writes(sdbs_loop *loop, outcome *results, size_t count, outcome *flushed)
{
    sdbs_bulk *bulk = NULL;

    WORKS(sdbs_bulk_open(
        &bulk, table, SDBS_BULK_OPTIONS(on_written, results, .loop = loop, .linger_ms = 10), &err));
    for (size_t i = 0; i < count; i++)
        WORKS(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    WORKS(sdbs_bulk_submit_flush(bulk, on_result, flushed, &err));
    return bulk;
}

SWEEP(a_writer_on_a_loop)
{
    outcome results[4] = {{0}};
    outcome flushed = {0};
    sdbs_loop *loop = NULL;
    size_t successes = 0;

    create_table(2);
    OK(sdbs_loop_open(&loop, client, &err));

    sdbs_bulk *bulk = start_writes(loop, results, COUNT(results), &flushed);
    assert_false(RAN_OUT(sdbs_loop_run(loop, &err)));
    WATCHED(sdbs_bulk_close(bulk));
    WATCHED(sdbs_loop_close(loop));
    for (size_t i = 0; i < COUNT(results); i++) {
        if (succeeded(&results[i])) {
            assert_in_table(results[i].id.text, "a=1");
            successes++;
        }
    }
    assert_int_equal(succeeded(&flushed), successes == COUNT(results));
}

SWEEP(closing_the_loop_under_a_writer)
{
    outcome results[3] = {{0}}; /* the last is the flush's */
    sdbs_loop *loop = NULL;

    create_table(1);
    OK(sdbs_loop_open(&loop, client, &err));

    sdbs_bulk *bulk = start_writes(loop, results, 2, &results[2]);
    assert_false(RAN_OUT(sdbs_loop_poll(loop, 0, &err)));
    WATCHED(sdbs_loop_close(loop));
    WATCHED(sdbs_bulk_close(bulk));
    for (size_t i = 0; i < COUNT(results); i++) {
        assert_int_equal(results[i].calls, 1);
        assert_true(results[i].status == SDBS_ERR_CANCELLED || !succeeded(&results[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(opening_and_reading_many),
        CASE(a_writer_on_a_loop),
        CASE(closing_the_loop_under_a_writer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
