/* Operations submitted to a loop. */
#include "fixture.h"

typedef struct outcome {
    size_t calls;
    sdbs_status status;
    sdbs_result kept;
    uint64_t item_count;
    uint64_t number;
} outcome;

static sdbs_loop *loop;

static void record(sdbs_result *result, void *data)
{
    outcome *out = data;

    *out =
        (outcome){out->calls + 1, result->status, *result,
                  result->info ? result->info->item_count : 0, result->id ? result->id->number : 0};
    result->item = NULL;
    result->page = NULL;
    result->names = NULL;
}

static sdbs_result run(const sdbs_op *op)
{
    outcome out = {0};

    OK(sdbs_loop_submit(loop, op, record, &out, &err));
    assert_int_equal(out.calls, 0);
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(out.calls, 1);
    assert_int_equal(out.status, SDBS_OK);
    return out.kept;
}

TEST(every_action_can_be_submitted)
{
    const sdbs_attr attrs[] = {SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2")};
    const sdbs_batch_item full = SDBS_BATCH_ITEM("y", attrs, 2);
    const sdbs_batch_item part = SDBS_BATCH_ITEM("y", attrs + 1, 1);
    const sdbs_batch_item whole = SDBS_BATCH_ITEM("y", NULL, 0);

    OK(sdbs_loop_open(&loop, client, &err));
    run(SDBS_OP(SDBS_OP_DOMAIN_CREATE, .domain = "new"));
    run(SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = "new", .item = "x", .attrs = attrs, .attr_count = 2));
    run(SDBS_OP(SDBS_OP_DOMAIN_DELETE_ATTRS, .domain = "new", .item = "x", .attrs = attrs,
                .attr_count = 1));
    sdbs_item *item = run(SDBS_OP(SDBS_OP_DOMAIN_GET, .domain = "new", .item = "x")).item;
    assert_pairs(item, "b=2");
    sdbs_item_free(item);

    run(SDBS_OP(SDBS_OP_DOMAIN_DELETE_ITEM, .domain = "new", .item = "x"));
    run(SDBS_OP(SDBS_OP_DOMAIN_BATCH_PUT, .domain = "new", .items = &full, .item_count = 1));
    run(SDBS_OP(SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS, .domain = "new", .items = &part,
                .item_count = 1));
    sdbs_page *page = run(SDBS_OP(SDBS_OP_DOMAIN_SELECT, .expression = "select * from new")).page;
    assert_int_equal(sdbs_page_count(page), 1);
    assert_pairs(sdbs_page_item(page, 0), "a=1");
    sdbs_page_free(page);

    outcome metadata = {0};
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_METADATA, .domain = "new"), record, &metadata,
                        &err));
    OK(sdbs_loop_run(loop, &err));
    assert_int_equal(metadata.item_count, 1);
    run(SDBS_OP(SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS, .domain = "new", .items = &whole,
                .item_count = 1));
    assert_int_equal(domain_item_count("new"), 0);

    run(SDBS_OP(SDBS_OP_DOMAIN_DROP, .domain = "new"));
    sdbs_names *names = run(SDBS_OP(SDBS_OP_DOMAIN_LIST)).names;
    assert_int_equal(sdbs_names_count(names), 1);
    sdbs_names_free(names);
    sdbs_loop_close(loop);
}

static void submit_inserts(outcome *outcomes, size_t count)
{
    const sdbs_attr attr = SDBS_ATTR("a", "1");

    for (size_t i = 0; i < count; i++)
        OK(sdbs_loop_submit(
            loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &attr, .attr_count = 1),
            record, &outcomes[i], &err));
    assert_int_equal(sdbs_loop_pending(loop), count);
}

TEST(hundreds_of_sockets_are_watched_again_and_again)
{
    create_table(3);
    set_mock("latency-ms=50");
    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t round = 0; round < 3; round++) {
        outcome outcomes[200] = {0};

        submit_inserts(outcomes, COUNT(outcomes));
        OK(sdbs_loop_run(loop, &err));
        for (size_t i = 0; i < COUNT(outcomes); i++)
            assert_int_equal(outcomes[i].status, SDBS_OK);
    }
    sdbs_loop_close(loop);

    /* A socket that went unwatched would have timed out, and its write been sent twice. A slow mock
     * also gets probes, which it refuses. */
    const sdbs_mock_log *log = read_log();
    size_t stored = 0;

    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        stored += strcmp(request->action, "PutAttributes") == 0 && request->http_status == 200 &&
                  strncmp(request->domain, TABLE "_", strlen(TABLE "_")) == 0;
    }
    assert_int_equal(stored, 600);
}

TEST(many_inserts_share_one_rotation_and_few_connections)
{
    outcome outcomes[300] = {0};

    replace_client((sdbs_client_options){.max_connections = 8});
    create_table(3);
    fill_domain(TABLE "_B");
    OK(sdbs_loop_open(&loop, client, &err));
    submit_inserts(outcomes, COUNT(outcomes));
    while (sdbs_loop_pending(loop) > 0)
        OK(sdbs_loop_poll(loop, 100, &err));
    sdbs_loop_close(loop);

    for (size_t i = 0; i < COUNT(outcomes); i++) {
        assert_int_equal(outcomes[i].calls, 1);
        assert_int_equal(outcomes[i].status, SDBS_OK);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(outcomes[i].number, outcomes[j].number);
    }
    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        assert_true(log->requests[i]->connection <= log->requests[0]->connection + 8);
    assert_int_equal(count_requests("CreateDomain", NULL), 1);
    assert_active("A,C,D");
    assert_int_equal(table_item_count(), COUNT(outcomes));
}

TEST(closing_completes_each_operation_once_wherever_it_is)
{
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = SIZE_MAX);
    for (int turns = 0; turns < 12; turns++) {
        outcome outcomes[20] = {0};

        OK(sdbs_loop_open(&loop, client, &err));
        submit_inserts(outcomes, COUNT(outcomes));
        for (int turn = 0; turn < turns; turn++)
            OK(sdbs_loop_poll(loop, 5, &err));
        sdbs_loop_close(loop);
        for (size_t i = 0; i < COUNT(outcomes); i++) {
            assert_int_equal(outcomes[i].calls, 1);
            assert_int_equal(outcomes[i].status, SDBS_ERR_CANCELLED);
        }
    }
}

static void block_then_submit(sdbs_result *result, void *data)
{
    assert_int_equal(result->status, SDBS_OK);
    FAILS(sdbs_domain_drop(client, DOMAIN, NULL, &err), SDBS_ERR_MISUSE, "callback");
    FAILS(sdbs_loop_run(loop, &err), SDBS_ERR_MISUSE, "callback");
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_CREATE, .domain = "new"), record, data, &err));
}

TEST(a_callback_may_submit_but_not_block)
{
    outcome out = {0};

    OK(sdbs_loop_open(&loop, client, &err));
    OK(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_LIST), block_then_submit, &out, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(out.calls, 1);
    assert_true(domain_exists("new") && domain_exists(DOMAIN));
}

TEST(a_refused_operation_gets_no_callback)
{
    outcome out = {0};

    OK(sdbs_loop_open(&loop, client, &err));
    FAILS(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_GET, .domain = DOMAIN), record, &out, &err),
          SDBS_ERR_INVALID, "item name");
    FAILS(sdbs_loop_submit(loop, SDBS_OP(.domain = DOMAIN), record, &out, &err), SDBS_ERR_INVALID,
          "kind");
    sdbs_loop_close(loop);
    assert_int_equal(out.calls, 0);
}

static void submit_again(sdbs_result *result, void *data)
{
    size_t *left = data;

    (void)result;
    if (--*left > 0)
        sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_TABLE_GET, .table = table, .item = "1A"),
                         submit_again, left, NULL);
}

TEST(a_poll_returns_though_callbacks_make_work_without_end)
{
    size_t left = 100000;

    create_table(1);
    OK(sdbs_domain_drop(client, "sdbshard", NULL, &err));
    FAILS(sdbs_table_grow(table, 1, NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "dropped");
    OK(sdbs_loop_open(&loop, client, &err));
    submit_again(NULL, &left);
    OK(sdbs_loop_poll(loop, 0, &err));
    assert_in_range(left, 90000, 99998);
    sdbs_loop_close(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_action_can_be_submitted),
        CASE(hundreds_of_sockets_are_watched_again_and_again),
        CASE(many_inserts_share_one_rotation_and_few_connections),
        CASE(closing_completes_each_operation_once_wherever_it_is),
        CASE(a_callback_may_submit_but_not_block),
        CASE(a_refused_operation_gets_no_callback),
        CASE(a_poll_returns_though_callbacks_make_work_without_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
