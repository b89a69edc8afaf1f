/* Opening tables, reading many items and bulk writes, all on a loop. It runs on virtual time. */
#include <stdio.h>

#include "fixture.h"
#include "support/memory_file.h"

enum {
    MOST_WRITES = 1500,
    LINGER_MS = 500
};

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    bool may_have_applied;
    char text[400];        /* a write's ID, or an operation's error */
    size_t results_before; /* of the writer, when this came */
} outcome;

static sdbs_loop *loop;
static sdbs_bulk *bulk;
static outcome results[MOST_WRITES];
static size_t result_count;
static size_t rows_added;

static void note(sdbs_result *result, void *data)
{
    outcome *out = data;

    *out = (outcome){out->calls + 1, result->status, .results_before = result_count};
    snprintf(out->text, sizeof(out->text), "%s",
             result->error ? sdbs_error_message(result->error) : "");
}

static void assert_outcome(const outcome *got, sdbs_status status, const char *phrase)
{
    assert_int_equal(got->calls, 1);
    assert_int_equal(got->status, status);
    assert_non_null(strstr(got->text, phrase));
}

static void run_one(const sdbs_op *op, sdbs_result_fn *callback, void *data)
{
    sdbs_loop *own = NULL;

    assert_int_equal(sdbs_loop_open(&own, client, NULL), SDBS_OK);
    assert_int_equal(sdbs_loop_submit(own, op, callback, data, NULL), SDBS_OK);
    assert_int_equal(sdbs_loop_run(own, NULL), SDBS_OK);
    sdbs_loop_close(own);
}

static void assert_opening(const char *name, sdbs_status status, const char *phrase)
{
    outcome opened = {0};

    run_one(SDBS_OP(SDBS_OP_TABLE_OPEN, .table_name = name), note, &opened);
    assert_outcome(&opened, status, phrase);
}

static void take_table(sdbs_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    *(sdbs_table **)data = result->table;
    result->table = NULL;
}

static void have_a_bad_day(void)
{
    set_mock("fault=503=0.15");
    set_mock("fault=drop-reply=0.05");
}

TEST(an_opened_table_is_the_callbacks_to_take)
{
    char name[] = TABLE;
    sdbs_table *taken = NULL;

    create_table(2);
    have_a_bad_day();
    assert_opening(TABLE, SDBS_OK, "");
    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_TABLE_OPEN, .table_name = name), take_table, &taken,
                        &err));
    name[0] = '?';
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_in_table(insert(taken, "x").text, "a=x");
    sdbs_table_close(taken);
}

TEST(only_a_whole_table_opens)
{
    assert_opening(TABLE, SDBS_ERR_NO_SUCH_TABLE, TABLE);
    set_mock("max-domains=3");
    FAILS(sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true, .domains = 3),
                          &err),
          SDBS_ERR_DOMAIN_QUOTA, "half created");
    set_mock("max-domains=5");
    assert_opening(TABLE, SDBS_ERR_NO_SUCH_TABLE, "half created");
    assert_false(domain_exists(TABLE "_C"));

    table = open_table();
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "DeleteDomain", .http_status = 403,
           .body = "<Response><Errors><Error><Code>AuthFailure</Code></Error></Errors></Response>");
    FAILS(sdbs_table_drop(client, TABLE, NULL, &err), SDBS_ERR_AUTH, "drop it again");
    assert_opening(TABLE, SDBS_ERR_NO_SUCH_TABLE, "being dropped");
}

TEST(a_table_opens_before_its_restore_is_over)
{
    static memory_file file;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_put(table, "x", PAIR("a", "1"), NULL, &err));

    sdbs_status status =
        sdbs_table_backup(NULL, client, TABLE, memory_file_write, &file, NULL, NULL);
    if (status == SDBS_ERR_CONFIG)
        skip(); /* a build without jansson */
    assert_int_equal(status, SDBS_OK);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "BatchPutAttributes", .http_status = 403,
           .body = "<Response><Errors><Error><Code>AuthFailure</Code></Error></Errors></Response>");
    FAILS(sdbs_table_restore(NULL, client, "copy", memory_file_read, &file, NULL, &err),
          SDBS_ERR_AUTH, "");
    assert_opening("copy", SDBS_OK, "");
}

TEST(faults_in_an_operation_are_refused_at_once)
{
    const char *const ids[] = {"1A", "no ID"};
    outcome cancelled = {0};

    create_table(1);
    OK(sdbs_loop_open(&loop, client, &err));
#define SUBMIT(...) sdbs_loop_submit(loop, SDBS_OP(__VA_ARGS__), note, &cancelled, &err)
    FAILS(SUBMIT(SDBS_OP_TABLE_OPEN), SDBS_ERR_INVALID, "");
    FAILS(SUBMIT(SDBS_OP_TABLE_OPEN, .table_name = "a b"), SDBS_ERR_INVALID, "");
    FAILS(SUBMIT(SDBS_OP_TABLE_GET_MANY, .ids = ids, .id_count = 1), SDBS_ERR_INVALID, "a table");
    FAILS(SUBMIT(SDBS_OP_TABLE_GET_MANY, .table = table, .id_count = 1), SDBS_ERR_INVALID, "NULL");
    FAILS(SUBMIT(SDBS_OP_TABLE_GET_MANY, .table = table, .ids = ids, .id_count = 2),
          SDBS_ERR_BAD_ID, "no ID");
    assert_int_equal(sdbs_loop_pending(loop), 0);

    OK(SUBMIT(SDBS_OP_TABLE_OPEN, .table_name = TABLE));
    OK(SUBMIT(SDBS_OP_TABLE_GET_MANY, .table = table, .ids = ids, .id_count = 1));
#undef SUBMIT
    assert_int_equal(sdbs_loop_cancel(loop, &cancelled), 2);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(cancelled.calls, 2);
    assert_int_equal(cancelled.status, SDBS_ERR_CANCELLED);
    sdbs_loop_close(loop);
}

static void record(const sdbs_bulk_result *result, void *data)
{
    outcome *out = &results[result->index];

    (void)data;
    *out = (outcome){out->calls + 1, result->status, sdbs_error_may_have_applied(result->error)};
    snprintf(out->text, sizeof(out->text), "%s", result->id ? result->id->text : "");
    result_count++;
}

static void open_writer(sdbs_bulk_options options)
{
    memset(results, 0, sizeof(results));
    result_count = rows_added = 0;
    options.size = sizeof(options);
    options.on_result = options.on_result ? options.on_result : record;
    OK(sdbs_bulk_open(&bulk, table, &options, &err));
}

static void open_on_loop(sdbs_bulk_options options)
{
    OK(sdbs_loop_open(&loop, client, &err));
    options.loop = loop;
    open_writer(options);
}

static void close_both(void)
{
    assert_int_equal(sdbs_loop_pending(loop), 0);
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
}

static sdbs_status add_row(void)
{
    char value[24];

    snprintf(value, sizeof(value), "row%zu", rows_added);

    sdbs_status status = sdbs_table_has_own_ids(table)
                             ? sdbs_bulk_put(bulk, value, PAIR("a", value), NULL)
                             : sdbs_bulk_insert(bulk, PAIR("a", value), NULL);
    rows_added += status == SDBS_OK;
    return status;
}

static void add_rows(size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(add_row(), SDBS_OK);
}

/* The IDs are those of all the rows, then an absent one, and then the first again. */
static void check_rows(sdbs_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    assert_int_equal(result->item_count, rows_added + 2);
    assert_true(result->cost.requests >= rows_added / 20);
    for (size_t i = 0; i < rows_added; i++) {
        char pairs[32];

        snprintf(pairs, sizeof(pairs), "a=row%zu", i);
        assert_pairs(result->items[i], pairs);
    }
    assert_null(result->items[rows_added]);
    *(sdbs_item **)data = result->items[rows_added + 1];
    result->items[rows_added + 1] = NULL;
}

static void assert_rows_stored_once(size_t count)
{
    static const char *ids[MOST_WRITES + 2];
    sdbs_item *taken = NULL;

    assert_int_equal(rows_added, count);
    for (size_t i = 0; i < count; i++) {
        assert_outcome(&results[i], SDBS_OK, "");
        ids[i] = results[i].text;
    }
    ids[count] = "999999A";
    ids[count + 1] = ids[0];
    run_one(SDBS_OP(SDBS_OP_TABLE_GET_MANY, .table = table, .ids = ids, .id_count = count + 2),
            check_rows, &taken);
    assert_pairs(taken, "a=row0");
    sdbs_item_free(taken);
    assert_int_equal(table_item_count(), count);
}

static size_t count_batches(void)
{
    return count_requests("BatchPutAttributes", NULL);
}

/* Virtual time passes only while the loop waits, so this gives it at most so much. */
static void poll_for(unsigned milliseconds)
{
    for (unsigned i = 0; i < milliseconds; i++)
        OK(sdbs_loop_poll(loop, 1, &err));
}

TEST(a_part_of_a_batch_leaves_after_its_linger_time)
{
    create_table(1);
    open_on_loop((sdbs_bulk_options){.linger_ms = LINGER_MS});

    size_t requests = count_requests(NULL, NULL);
    add_rows(20);
    assert_int_equal(count_requests(NULL, NULL), requests);
    poll_for(LINGER_MS / 2);
    add_rows(4);
    poll_for(LINGER_MS / 4);
    assert_int_equal(count_batches(), 0);
    assert_int_equal(sdbs_loop_pending(loop), 24);
    poll_for(LINGER_MS / 2); /* the later four do not prolong it */
    assert_int_equal(count_batches(), 1);

    add_rows(26);
    poll_for(LINGER_MS / 2);
    assert_int_equal(count_batches(), 2);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(count_batches(), 3);
    close_both();
    assert_rows_stored_once(50);
}

TEST(with_no_linger_time_writes_leave_when_the_loop_runs)
{
    create_table(3);
    open_on_loop((sdbs_bulk_options){0});
    add_rows(30);
    OK(sdbs_loop_run(loop, &err));
    close_both();
    assert_int_equal(count_batches(), 3);
    assert_string_equal(results[0].text, "1B");
    assert_string_equal(results[29].text, "30A");
    assert_rows_stored_once(30);
}

TEST(with_no_loop_a_later_write_sends_what_has_lingered)
{
    create_table(1);
    open_writer((sdbs_bulk_options){.linger_ms = LINGER_MS});
    add_rows(2);
    sleep_ms(LINGER_MS / 2);
    add_rows(1);
    assert_int_equal(count_batches(), 0);
    sleep_ms(LINGER_MS);
    add_rows(1);
    assert_int_equal(result_count, 4);
    FAILS(sdbs_bulk_submit_flush(bulk, note, NULL, &err), SDBS_ERR_MISUSE, "sdbs_bulk_flush()");
    sdbs_bulk_close(bulk);
    assert_rows_stored_once(4);
}

static void ignore_socket(int fd, unsigned events, void *data)
{
    (void)fd, (void)events, (void)data;
}

static void set_timer(int64_t wait_ms, void *data)
{
    *(int64_t *)data = wait_ms;
}

TEST(a_loop_with_hooks_needs_only_its_timer)
{
    int64_t wait_ms = -1;

    create_table(1);
    OK(sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(ignore_socket, set_timer, &wait_ms),
                             &err));
    open_writer((sdbs_bulk_options){.loop = loop, .linger_ms = LINGER_MS});
    add_rows(24);
    while (wait_ms >= 0) {
        sleep_ms((unsigned)wait_ms);
        wait_ms = -1;
        OK(sdbs_loop_on_timer(loop, &err));
    }
    close_both();
    assert_int_equal(count_batches(), 1);
    assert_rows_stored_once(24);
}

static void fill(sdbs_bulk *writer, void *data)
{
    size_t before = rows_added;
    sdbs_status status = SDBS_OK;

    assert_ptr_equal(writer, bulk);
    while (rows_added < *(size_t *)data && status == SDBS_OK)
        status = add_row();
    assert_true(status == SDBS_OK || (status == SDBS_ERR_BUSY && rows_added > before));
}

TEST(a_full_writer_refuses_and_then_says_that_it_has_room)
{
    size_t wanted = MOST_WRITES;

    create_table(3);
    set_mock("domain-bytes=4000");
    have_a_bad_day();
    open_on_loop((sdbs_bulk_options){
        .data = &wanted, .max_pending = 60, .on_room = fill, .linger_ms = UINT32_MAX});
    fill(bulk, &wanted);
    FAILS(sdbs_bulk_delete_item(bulk, "1B", &err), SDBS_ERR_BUSY, "60 writes unfinished");
    assert_int_equal(sdbs_loop_pending(loop), 61);
    while (rows_added < wanted)
        OK(sdbs_loop_poll(loop, 1000, &err));
    OK(sdbs_bulk_submit_flush(bulk, note, &(outcome){0}, &err));
    OK(sdbs_loop_run(loop, &err));
    close_both();
    assert_rows_stored_once(wanted);
}

static bool note_phase(const sdbs_split_progress *progress, void *data)
{
    *(sdbs_split_phase *)data = progress->split->phase;
    return true;
}

static bool has_resharded;

static void reshard(void *phase)
{
    assert_int_equal(
        sdbs_table_reshard(table, 4,
                           SDBS_MIGRATION_OPTIONS(.on_progress = note_phase, .data = phase), NULL),
        SDBS_OK);
    has_resharded = true;
}

TEST(all_three_go_on_through_a_reshard)
{
    sdbs_split_phase phase = SDBS_SPLIT_NONE;
    unsigned phases_seen = 0;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
    have_a_bad_day();
    open_on_loop((sdbs_bulk_options){.linger_ms = 50});

    test_thread *thread = start_thread(reshard, &phase);
    while (!has_resharded) {
        if (rows_added < MOST_WRITES - 5)
            add_rows(5);
        OK(sdbs_loop_run(loop, &err));
        phases_seen |= 1U << phase;
        assert_opening(TABLE, SDBS_OK, "");
        if (rows_added % 50 == 0)
            assert_rows_stored_once(rows_added);
    }
    join_thread(thread);
    close_both();
    assert_true(phases_seen & 1U << SDBS_SPLIT_COPYING);
    assert_rows_stored_once(rows_added);
}

TEST(writes_to_one_item_keep_their_order)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    open_on_loop((sdbs_bulk_options){.linger_ms = LINGER_MS});
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "BatchPutAttributes", .delay_ms = 700);
    OK(sdbs_bulk_put(bulk, "x", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "1")), &err));
    OK(sdbs_bulk_delete_item(bulk, "x", &err));
    OK(sdbs_bulk_put(bulk, "x", PAIR("a", "2"), &err));
    OK(sdbs_loop_run(loop, &err));
    close_both();
    wait_for_late_requests();
    assert_in_table("x", "a=2");
}

TEST(a_flush_answers_for_the_writes_before_it)
{
    outcome flushes[4] = {{0}};

    create_table(1);
    open_on_loop((sdbs_bulk_options){.linger_ms = UINT32_MAX});
    FAILS(sdbs_bulk_flush(bulk, &err), SDBS_ERR_MISUSE, "sdbs_bulk_submit_flush()");
    add_rows(3);
    OK(sdbs_bulk_submit_flush(bulk, note, &flushes[0], &err));
    OK(sdbs_bulk_put(bulk, "99999999A", PAIR("a", "ahead of the counter"), &err));
    OK(sdbs_bulk_submit_flush(bulk, note, &flushes[1], &err));
    OK(sdbs_bulk_submit_flush(bulk, note, &flushes[2], &err));
    assert_int_equal(sdbs_loop_cancel(loop, &flushes[2]), 1);
    OK(sdbs_loop_run(loop, &err));
    OK(sdbs_bulk_submit_flush(bulk, note, &flushes[3], &err));
    OK(sdbs_loop_run(loop, &err));
    close_both();

    assert_outcome(&flushes[0], SDBS_OK, "");
    assert_true(flushes[0].results_before >= 3);
    assert_outcome(&flushes[1], SDBS_ERR_BAD_ID, "99999999");
    assert_int_equal(flushes[1].results_before, 4);
    assert_outcome(&flushes[2], SDBS_ERR_CANCELLED, "");
    assert_outcome(&flushes[3], SDBS_OK, "");
    assert_rows_stored_once(3);
}

static void flush_after_a_lost_reply(outcome *flushed)
{
    open_on_loop((sdbs_bulk_options){.settle = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "BatchPutAttributes");
    add_rows(1);
    OK(sdbs_loop_run(loop, &err));
    OK(sdbs_bulk_submit_flush(bulk, note, flushed, &err));
    poll_for(10);
    assert_int_equal(flushed->calls, 0);
}

TEST(a_flush_that_settles_waits_for_lost_attempts)
{
    outcome flushes[3] = {{0}};

    create_table(1);
    flush_after_a_lost_reply(&flushes[0]);
    OK(sdbs_loop_run(loop, &err));
    close_both();
    assert_outcome(&flushes[0], SDBS_OK, "");

    flush_after_a_lost_reply(&flushes[1]);
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
    assert_outcome(&flushes[1], SDBS_ERR_CANCELLED, "lost attempt");

    flush_after_a_lost_reply(&flushes[2]);
    sdbs_loop_close(loop);
    sdbs_bulk_close(bulk);
    assert_outcome(&flushes[2], SDBS_ERR_CANCELLED, "lost attempt");
}

TEST(inserts_that_get_no_number_fail_together)
{
    create_table(1);
    open_on_loop((sdbs_bulk_options){.timeout_ms = 300});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .domain = "sdbshard", .delay_ms = 400);
    add_rows(100);
    OK(sdbs_loop_run(loop, &err));
    for (size_t i = 0; i < 100; i++) {
        assert_outcome(&results[i], SDBS_ERR_TIMEOUT, "");
        assert_string_equal(results[i].text, "");
    }
    add_rows(1);
    OK(sdbs_loop_run(loop, &err));
    close_both();
    assert_in_table(results[100].text, "a=row100");
}

static void record_and_add(const sdbs_bulk_result *result, void *data)
{
    record(result, data);
    if (rows_added < 100)
        add_rows(1);
}

TEST(a_callback_may_add_writes)
{
    create_table(2);
    open_on_loop((sdbs_bulk_options){.on_result = record_and_add, .max_pending = 10});
    add_rows(10);
    OK(sdbs_loop_run(loop, &err));
    close_both();
    assert_rows_stored_once(100);
}

static void close_writer_then_loop(void)
{
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
}

static void close_writer_and_go_on(void)
{
    sdbs_bulk_close(bulk);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(result_count, rows_added);
    sdbs_loop_close(loop);
}

static void close_loop_then_writer(void)
{
    sdbs_loop_close(loop);
    FAILS(sdbs_bulk_delete_item(bulk, "1A", &err), SDBS_ERR_CANCELLED, "loop is closed");
    FAILS(sdbs_bulk_submit_flush(bulk, note, NULL, &err), SDBS_ERR_CANCELLED, "loop is closed");
    sdbs_bulk_close(bulk);
}

static void ignore_room(sdbs_bulk *writer, void *data)
{
    (void)writer, (void)data;
}

/* The results must be true of the table, which held `before` items. */
static void assert_all_ended(uint64_t before)
{
    uint64_t least = before;
    uint64_t most = before;

    for (const outcome *result = results; result < results + rows_added; result++) {
        assert_outcome(result, result->status == SDBS_OK ? SDBS_OK : SDBS_ERR_CANCELLED, "");
        least += result->status == SDBS_OK;
        most += result->status == SDBS_OK || result->may_have_applied;
    }
    sleep_ms(1000);
    assert_in_range(table_item_count(), least, most);
}

TEST(either_may_be_closed_first_at_any_moment)
{
    void (*const ways[])(void) = {close_writer_then_loop, close_writer_and_go_on,
                                  close_loop_then_writer};

    create_table(2);
    for (size_t i = 0; i < 12 * COUNT(ways); i++) {
        uint64_t before = table_item_count();
        outcome flushed = {0};

        sdbs_table_close(table);
        table = open_table(); /* with no numbers in hand */
        open_on_loop((sdbs_bulk_options){.max_pending = 260, .on_room = ignore_room});
        add_rows(260);
        assert_int_equal(add_row(), SDBS_ERR_BUSY);
        OK(sdbs_bulk_submit_flush(bulk, note, &flushed, &err));
        for (size_t turns = i / COUNT(ways); turns > 0; turns--)
            OK(sdbs_loop_poll(loop, 1000, &err));
        ways[i % COUNT(ways)]();
        assert_int_equal(flushed.calls, 1);
        assert_int_equal(flushed.results_before, 260);
        assert_all_ended(before);
    }
}

static void record_and_close(const sdbs_bulk_result *result, void *data)
{
    record(result, data);
    if (result_count > 1)
        return;
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
}

TEST(a_callback_may_close_both)
{
    create_table(2);
    open_on_loop((sdbs_bulk_options){.on_result = record_and_close});
    add_rows(500);
    OK(sdbs_loop_run(loop, &err));
    assert_all_ended(0);
}

TEST(options_that_do_not_fit_are_refused)
{
    sdbs_client *other = open_client((sdbs_client_options){0});

    create_table(1);
    OK(sdbs_loop_open(&loop, other, &err));
    FAILS(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.loop = loop), &err), SDBS_ERR_INVALID,
          "own client");
    FAILS(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_room = fill), &err), SDBS_ERR_INVALID,
          "needs a loop");
    sdbs_loop_close(loop);
    sdbs_client_close(other);
}

static void count_wake(sdbs_loop *woken, void *data)
{
    (void)woken;
    ++*(size_t *)data;
}

static void wake_later(void *data)
{
    sleep_ms(1000);
    sdbs_loop_wake(data);
}

TEST(the_simulator_has_wakes_too)
{
    size_t wakes = 0;

    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_accept_wakes(loop, count_wake, &wakes, &err));

    test_thread *thread = start_thread(wake_later, loop);
    OK(sdbs_loop_poll(loop, 500, &err));
    assert_int_equal(wakes, 0);
    OK(sdbs_loop_poll(loop, UINT32_MAX, &err));
    assert_int_equal(wakes, 1);
    join_thread(thread);
    sdbs_loop_close(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_opened_table_is_the_callbacks_to_take),
        CASE(only_a_whole_table_opens),
        CASE(a_table_opens_before_its_restore_is_over),
        CASE(faults_in_an_operation_are_refused_at_once),
        CASE(a_part_of_a_batch_leaves_after_its_linger_time),
        CASE(with_no_linger_time_writes_leave_when_the_loop_runs),
        CASE(with_no_loop_a_later_write_sends_what_has_lingered),
        CASE(a_loop_with_hooks_needs_only_its_timer),
        CASE(a_full_writer_refuses_and_then_says_that_it_has_room),
        CASE(all_three_go_on_through_a_reshard),
        CASE(writes_to_one_item_keep_their_order),
        CASE(a_flush_answers_for_the_writes_before_it),
        CASE(a_flush_that_settles_waits_for_lost_attempts),
        CASE(inserts_that_get_no_number_fail_together),
        CASE(a_callback_may_add_writes),
        CASE(either_may_be_closed_first_at_any_moment),
        CASE(a_callback_may_close_both),
        CASE(options_that_do_not_fit_are_refused),
        CASE(the_simulator_has_wakes_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
