/* Every kind of write keeps a unique index, on good days and bad ones (U1-U4). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/seeded.h"

enum {
    TERM_MS = 3000, /* of a claim */
    MOST_WRITES = 1000
};

typedef struct text {
    char of[SDBS_MAX_TEXT_BYTES + 1];
} text;

typedef struct outcome {
    sdbs_status status;
    bool may_have_applied;
    text holder;
} outcome;

static text index_table;
static text index_domain;
static outcome outcomes[MOST_WRITES];

static text numbered(const char *prefix, size_t number)
{
    text made;

    snprintf(made.of, sizeof(made.of), "%s%zu", prefix, number);
    return made;
}

/* Indexes "a", in one domain. */
static void start_with(sdbs_table_options options)
{
    sdbs_table_info *info = NULL;

    create_table_with(options);
    OK(sdbs_table_create_index(table, "a", SDBS_INDEX_OPTIONS(.domain_count = 1), &err));
    OK(sdbs_table_status(&info, table, NULL, &err));
    snprintf(index_table.of, sizeof(index_table.of), "%s", info->indexes[0]->table);
    snprintf(index_domain.of, sizeof(index_domain.of), "%s_A", info->indexes[0]->table);
    sdbs_table_info_free(info);
    sdbs_mock_clear_log(mock);
}

static void start_hashed(size_t domains)
{
    start_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
}

static sdbs_status put(const char *id, const char *value)
{
    return sdbs_table_put(table, id, PAIR("a", value), NULL, &err);
}

static sdbs_status put_quickly(const char *id, const char *value)
{
    return sdbs_table_put(table, id, PAIR("a", value), SDBS_CALL_OPTIONS(.timeout_ms = 500), &err);
}

/* A NULL `id` means that no item has the value. */
static void assert_holder(const char *value, const char *id)
{
    sdbs_item *item = NULL;

    FAILS(sdbs_table_look_up(&item, table, "a", value, NULL, &err),
          id ? SDBS_OK : SDBS_ERR_NOT_FOUND, "");
    if (id)
        assert_string_equal(sdbs_item_name(item), id);
    sdbs_item_free(item);
}

#define IS_DUPLICATE(call, holder)                 \
    (FAILS(call, SDBS_ERR_DUPLICATE, "is unique"), \
     assert_string_equal(sdbs_error_holder(err), holder))

/* A look-up has one answer, so this also shows that no two items share a value. */
static size_t check_every_value(void)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    size_t count = 0;

    OK(sdbs_table_query(&cursor, table, SDBS_QUERY(.expression = "select * from " TABLE), NULL,
                        &err));
    while (sdbs_cursor_next(&item, cursor, &err) == SDBS_OK) {
        for (const sdbs_attr *pair = NULL; (pair = sdbs_item_find(item, "a", pair)); count++)
            assert_holder(pair->value, sdbs_item_name(item));
    }
    assert_null(err);
    sdbs_cursor_close(cursor);
    return count;
}

static size_t count_in_domains(void)
{
    return count_requests(NULL, NULL) - count_requests(NULL, "sdbshard");
}

static size_t count_claims_written(void)
{
    const sdbs_mock_log *log = read_log();
    size_t count = 0;

    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        count += strcmp(request->domain, index_domain.of) == 0 &&
                 strcmp(request->action, "PutAttributes") == 0 && request->http_status == 200;
    }
    return count;
}

/* One attribute of the claim that names an item. */
static text claim_field(const char *id, const char *name)
{
    text expression;
    text value;
    sdbs_page *page = NULL;

    snprintf(expression.of, sizeof(expression.of), "select * from `%s` where id = '%s'",
             index_domain.of, id);
    OK(sdbs_domain_select(&page, client, expression.of, NULL, NULL, &err));
    assert_int_equal(sdbs_page_count(page), 1);
    snprintf(value.of, sizeof(value.of), "%s", sdbs_item_value(sdbs_page_item(page, 0), name));
    sdbs_page_free(page);
    return value;
}

static uint64_t claim_end(const char *id)
{
    return strtoull(claim_field(id, "end").of, NULL, 10);
}

TEST(a_duplicate_is_refused_and_names_its_holder)
{
    sdbs_id id;

    start_with((sdbs_table_options){.domains = 3});
    const sdbs_id ana = insert(table, "ana");
    const sdbs_id bo = insert(table, "bo");

    IS_DUPLICATE(sdbs_table_insert(&id, table, PAIR("a", "ana"), NULL, &err), ana.text);
    assert_false(sdbs_error_may_have_applied(err));
    assert_string_equal(sdbs_error_service_message(err), "");
    assert_int_equal(id.length, 0);
    IS_DUPLICATE(put(bo.text, "ana"), ana.text);
    OK(put(ana.text, "ana"));
    assert_int_equal(check_every_value(), 2);
    FAILS(put("", "ana"), SDBS_ERR_BAD_ID, "");
    assert_string_equal(sdbs_error_holder(err), "");
}

TEST(the_longest_holder_and_any_bytes_in_a_value_are_kept_whole)
{
    const sdbs_attr with_nul[] = {{"a", 1, "x\0y", 3}, {"a", 1, "x\0z", 3}};
    text id = {""};

    memset(id.of, 'i', SDBS_MAX_TEXT_BYTES);
    start_hashed(1);
    OK(sdbs_table_put(table, id.of, &with_nul[0], 1, NULL, &err));
    OK(sdbs_table_put(table, "other", &with_nul[1], 1, NULL, &err));
    IS_DUPLICATE(sdbs_table_put(table, "other", &with_nul[0], 1, NULL, &err), id.of);
    OK(put("empty", ""));
    IS_DUPLICATE(put("other", ""), "empty");
}

TEST(a_look_up_is_two_requests_and_so_is_an_insert)
{
    start_with((sdbs_table_options){.domains = 30});
    insert(table, "first");
    sdbs_mock_clear_log(mock);

    const sdbs_id id = insert(table, "ana");
    assert_int_equal(count_in_domains(), 2);
    sdbs_mock_clear_log(mock);
    assert_holder("ana", id.text);
    assert_int_equal(count_in_domains(), 2);
    if (!has_uneven_time())
        assert_int_equal(count_requests(NULL, NULL), 2);

    sdbs_mock_clear_log(mock);
    OK(sdbs_table_put(table, id.text, PAIR("b", "1"), NULL, &err));
    OK(sdbs_table_delete_attrs(table, id.text, PAIR("a", "ana"), NULL, &err));
    assert_int_equal(count_requests(NULL, index_domain.of), 0);
    assert_holder("ana", NULL);
}

TEST(a_look_up_checks_the_value_whatever_names_it_asks_for)
{
    static const char *const names[] = {"b"};
    const sdbs_call_options *only_b = SDBS_CALL_OPTIONS(.names = names, .name_count = 1);
    sdbs_item *item = NULL;

    start_hashed(1);
    OK(sdbs_table_put(table, "i", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2")), NULL, &err));
    OK(sdbs_table_look_up(&item, table, "a", "1", only_b, &err));
    assert_pairs(item, "b=2");
    sdbs_item_free(item);
    OK(put("i", "other"));
    FAILS(sdbs_table_look_up(&item, table, "a", "1", only_b, &err), SDBS_ERR_NOT_FOUND, "");
    FAILS(sdbs_table_look_up(&item, table, "b", "2", NULL, &err), SDBS_ERR_NO_SUCH_INDEX,
          "no index");
}

TEST(a_value_that_was_given_up_is_taken_when_its_claim_has_ended)
{
    start_hashed(2);
    OK(put("old", "v"));
    OK(sdbs_table_delete_item(table, "old", NULL, &err));

    uint64_t end = claim_end("old");
    FAILS(put_quickly("new", "v"), SDBS_ERR_TIMEOUT, "a recent write to item old");
    assert_false(sdbs_error_may_have_applied(err));
    OK(put("new", "v"));
    assert_holder("v", "new");
    assert_true(claim_end("new") > end + MARGIN_MS + TERM_MS);
}

/* The put fails, but reaches the service later. */
static void put_late(const char *id, const char *value, uint64_t delay_ms)
{
    sdbs_client *hasty = open_client((sdbs_client_options){.max_attempts = 1});
    sdbs_table *own = NULL;

    OK(sdbs_table_open(&own, hasty, TABLE, NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .domain = TABLE "_A", .action = "PutAttributes",
           .delay_ms = delay_ms, .times = SIZE_MAX);
    FAILS(sdbs_table_put(own, id, PAIR("a", value), NULL, &err), SDBS_ERR_NETWORK, "");
    sdbs_mock_clear_script(mock);
    sdbs_table_close(own);
    sdbs_client_close(hasty);
}

TEST(a_write_that_is_still_on_its_way_keeps_its_value)
{
    start_hashed(1);
    put_late("slow", "v", 500);
    IS_DUPLICATE(put("rival", "v"), "slow");
}

TEST(a_long_lease_does_not_let_a_write_outlive_its_claim)
{
    start_hashed(1);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 60000), NULL, &err));
    put_late("slow", "v", 8000);
    OK(put("rival", "v"));
    wait_for_late_requests();
    assert_in_table("slow", "");
}

TEST(a_write_that_outlasts_its_claim_renews_it)
{
    start_hashed(1);
    OK(put("i", "v"));

    const text token = claim_field("i", "token");
    uint64_t end = claim_end("i");
    OK(put_quickly("i", "v"));
    assert_string_not_equal(claim_field("i", "token").of, token.of);
    assert_true(claim_end("i") >= end);

    sdbs_mock_clear_log(mock);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .delay_ms = TERM_MS);
    OK(put("i", "v"));
    assert_int_equal(count_claims_written(), 2);
}

TEST(a_duplicate_among_several_values_blocks_none_of_the_others)
{
    start_hashed(2);
    OK(sdbs_table_create_index(table, "b", NULL, &err));
    OK(sdbs_table_put(table, "i",
                      ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("a", "2"), SDBS_ATTR("b", "3")), NULL,
                      &err));
    IS_DUPLICATE(
        sdbs_table_put(table, "j", ATTRS(SDBS_ATTR("a", "3"), SDBS_ATTR("a", "2")), NULL, &err),
        "i");
    IS_DUPLICATE(
        sdbs_table_put(table, "j", ATTRS(SDBS_ATTR("a", "3"), SDBS_ATTR("b", "3")), NULL, &err),
        "i");
    OK(put_quickly("k", "3"));
    assert_int_equal(check_every_value(), 3);
}

TEST(a_failed_condition_holds_its_value_only_for_a_claims_term)
{
    start_hashed(1);
    FAILS(sdbs_table_put(table, "i", PAIR("a", "v"),
                         SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("b", "1")), &err),
          SDBS_ERR_CONDITION, "");
    assert_holder("v", NULL);
    sleep_ms(TERM_MS + MARGIN_MS + 2000);
    OK(put_quickly("j", "v"));
}

TEST(an_insert_that_rotates_claims_for_its_new_id)
{
    start_with((sdbs_table_options){.domains = 1});
    insert(table, "first");
    fill_domain(TABLE "_A");

    const sdbs_id id = insert(table, "second");
    assert_string_equal(id.tag, "B");
    assert_holder("second", id.text);
}

TEST(inserts_that_fail_over_claim_for_their_new_ids)
{
    start_with((sdbs_table_options){.domains = 2, .random_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .action = "PutAttributes",
           .times = SIZE_MAX);
    for (size_t i = 0; i < 20; i++)
        assert_string_equal(insert(table, numbered("v", i).of).tag, "A");
    assert_int_equal(check_every_value(), 20);
}

TEST(an_insert_takes_its_claims_along_when_its_domain_is_dead)
{
    start_with((sdbs_table_options){.domains = 2});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .times = SIZE_MAX);
    for (size_t i = 0; i < 6; i++) {
        const text first = numbered("v", i);
        const text second = numbered("w", i);
        sdbs_id id;

        /* It must know a claim as its own even if it never heard that it was made. */
        SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = index_domain.of,
               .action = "PutAttributes");
        OK(sdbs_table_insert(&id, table, ATTRS(SDBS_ATTR("a", first.of), SDBS_ATTR("a", second.of)),
                             NULL, &err));
        assert_string_equal(id.tag, "A");
    }
    assert_true(count_requests("PutAttributes", TABLE "_B") > 0);
    assert_int_equal(count_requests("GetAttributes", TABLE "_B"), 0);
    sdbs_mock_clear_script(mock);
    assert_int_equal(check_every_value(), 12);
}

TEST(a_bulk_writers_inserts_take_their_claims_out_of_a_dead_domain)
{
    sdbs_bulk *bulk = NULL;

    start_with((sdbs_table_options){.domains = 2});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_B", .times = SIZE_MAX);
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 0; i < 100; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", numbered("v", i).of), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_true(count_requests("BatchPutAttributes", TABLE "_B") > 0);
    sdbs_mock_clear_script(mock);
    assert_int_equal(check_every_value(), 100);
}

/* It has a second pair, for which a full domain has no room. */
static sdbs_status insert_as_1(const char *value)
{
    return sdbs_table_insert_numbered(
        NULL, table, 1, ATTRS(SDBS_ATTR("a", value), SDBS_ATTR("b", "more")), NULL, &err);
}

TEST(an_insert_leaves_a_claim_that_named_its_id_before)
{
    start_with((sdbs_table_options){.domains = 1, .own_ids = true});
    OK(put("1A", "v"));
    fill_domain(TABLE "_A");
    IS_DUPLICATE(insert_as_1("v"), "1A");
    assert_active("B");
    assert_int_equal(check_every_value(), 1);
}

static void put_to_1a_meanwhile(void *unused)
{
    (void)unused;
    sleep_ms(300);
    assert_int_equal(sdbs_table_put(table, "1A", PAIR("a", "v"), NULL, NULL), SDBS_OK);
    fill_domain(TABLE "_A");
}

TEST(an_insert_leaves_its_claim_once_another_write_relies_on_it)
{
    start_with((sdbs_table_options){.domains = 1, .own_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .delay_ms = 1000);

    test_thread *rival = start_thread(put_to_1a_meanwhile, NULL);
    IS_DUPLICATE(insert_as_1("v"), "1A");
    join_thread(rival);
    assert_active("B");
    assert_int_equal(check_every_value(), 1);
}

static void shrink_1a_meanwhile(void *unused)
{
    (void)unused;
    sleep_ms(300);
    assert_int_equal(sdbs_table_delete_attrs(table, "1A", PAIR("b", NULL), NULL, NULL), SDBS_OK);
    fill_domain(TABLE "_A");
}

TEST(an_insert_leaves_its_claim_after_an_uncertain_attempt)
{
    start_with((sdbs_table_options){.domains = 1, .own_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .domain = TABLE "_A", .action = "PutAttributes");
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .action = "PutAttributes",
           .delay_ms = 1000);

    test_thread *rival = start_thread(shrink_1a_meanwhile, NULL);
    IS_DUPLICATE(insert_as_1("v"), "1A");
    join_thread(rival);
    assert_int_equal(check_every_value(), 1);
}

TEST(a_full_index_rotates_nothing)
{
    sdbs_id id;

    start_with((sdbs_table_options){.domains = 1});
    insert(table, "first");
    fill_domain(index_domain.of);
    FAILS(sdbs_table_insert(&id, table, PAIR("a", "v"), NULL, &err), SDBS_ERR_DOMAIN_FULL,
          "of an index is full");
    assert_active("A");
}

TEST(a_duplicate_stops_a_whole_batch)
{
    const sdbs_attr pairs[] = {SDBS_ATTR("a", "1"), SDBS_ATTR("a", "2"), SDBS_ATTR("a", "3")};
    sdbs_batch_item items[] = {SDBS_BATCH_ITEM("x", &pairs[0], 1),
                               SDBS_BATCH_ITEM("y", &pairs[1], 1),
                               SDBS_BATCH_ITEM("z", &pairs[0], 1)};

    start_hashed(4);
    OK(put("i", "3"));
    IS_DUPLICATE(sdbs_table_batch_put(table, items, 3, NULL, &err), "x");
    items[2].attrs = &pairs[2];
    IS_DUPLICATE(sdbs_table_batch_put(table, items, 3, NULL, &err), "i");
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(check_every_value(), 1);
    OK(sdbs_table_batch_put(table, items, 2, NULL, &err));
    assert_int_equal(check_every_value(), 3);
}

static sdbs_status set_value(sdbs_changes *changes, const sdbs_item *item, void *value)
{
    (void)item;
    return sdbs_changes_set(changes, "a", ((text *)value)->of);
}

TEST(an_update_keeps_the_index)
{
    start_hashed(2);
    OK(put("i", "1"));
    IS_DUPLICATE(sdbs_table_update(table, "j", set_value, &(text){"1"}, NULL, &err), "i");
    OK(sdbs_table_update(table, "j", set_value, &(text){"0"}, NULL, &err));
    IS_DUPLICATE(sdbs_table_increment(NULL, table, "j", "a", 1, NULL, &err), "i");

    sdbs_item *item = NULL;
    OK(sdbs_table_look_up(&item, table, "a", "0", NULL, &err));
    assert_pairs(item, "a=0");
    sdbs_item_free(item);
}

static void keep(outcome *kept, sdbs_status status, const sdbs_error *error)
{
    kept->status = status;
    kept->may_have_applied = sdbs_error_may_have_applied(error);
    snprintf(kept->holder.of, sizeof(kept->holder.of), "%s", sdbs_error_holder(error));
}

static void keep_bulk_result(const sdbs_bulk_result *result, void *data)
{
    (void)data;
    keep(&outcomes[result->index], result->status, result->error);
}

static void keep_result(sdbs_result *result, void *data)
{
    keep(data, result->status, result->error);
}

static void keep_found(sdbs_result *result, void *data)
{
    outcome *kept = data;

    keep(kept, result->status, result->error);
    if (result->item)
        snprintf(kept->holder.of, sizeof(kept->holder.of), "%s", sdbs_item_name(result->item));
}

TEST(a_look_up_runs_on_a_loop_and_is_counted)
{
    text value;
    sdbs_op op = *SDBS_OP(SDBS_OP_TABLE_LOOK_UP, .attr_name = "a");
    sdbs_loop *loop = NULL;
    char *metrics = NULL;

    start_hashed(2);
    OK(put("i", "v0"));
    OK(sdbs_loop_open(&loop, client, &err));
    op.table = table;
    FAILS(sdbs_loop_submit(loop, &op, keep_found, outcomes, &err), SDBS_ERR_INVALID, "");
    op.attr_value = value.of;
    for (size_t i = 0; i < 2; i++) {
        snprintf(value.of, sizeof(value.of), "v%zu", i); /* so it must have been copied */
        OK(sdbs_loop_submit(loop, &op, keep_found, &outcomes[i], &err));
    }
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_string_equal(outcomes[0].holder.of, "i");
    assert_int_equal(outcomes[1].status, SDBS_ERR_NOT_FOUND);

    assert_holder("v0", "i");
    OK(sdbs_client_metrics(&metrics, client, &err));
    assert_contains(metrics, "operations_total{table=\"" TABLE "\",action=\"GetAttributes\"} 3\n");
    free(metrics);
}

static size_t count_outcomes(size_t count, sdbs_status status)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        found += outcomes[i].status == status;
    return found;
}

/* Of each hundred values, the last ten repeat the ten before. */
static size_t value_of_row(size_t row)
{
    return row % 100 < 90 ? row : row - 10;
}

static void load_rows(size_t count)
{
    sdbs_bulk *bulk = NULL;

    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = keep_bulk_result), &err));
    for (size_t i = 0; i < count; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", numbered("v", value_of_row(i)).of), &err));
    FAILS(sdbs_bulk_flush(bulk, &err), SDBS_ERR_DUPLICATE, "is unique");
    sdbs_bulk_close(bulk);

    assert_int_equal(count_outcomes(count, SDBS_ERR_DUPLICATE), count / 10);
    assert_int_equal(count_outcomes(count, SDBS_OK), count / 10 * 9);
    for (size_t i = 0; i < count; i++) {
        if (outcomes[i].status == SDBS_ERR_DUPLICATE)
            assert_holder(numbered("v", value_of_row(i)).of, outcomes[i].holder.of);
    }
    assert_int_equal(check_every_value(), count / 10 * 9);
}

TEST(in_a_bulk_writer_a_duplicate_fails_alone)
{
    start_with((sdbs_table_options){.domains = 2});
    load_rows(200);
    assert_in_range(count_requests("BatchPutAttributes", NULL), 8, 12);
}

TEST(a_bulk_writer_gets_through_a_throttled_index_and_a_rotation)
{
    start_with((sdbs_table_options){.domains = 8});
    assert_true(sdbs_mock_set_domain_bytes(mock, TABLE "_A", 400, NULL));
    set_mock("write-rate=25");
    load_rows(1000);
    assert_true(domain_exists(TABLE "_I"));
    assert_in_range(count_claims_written(), 900, 1200);
}

TEST(a_dead_index_fails_a_bulk_writers_rows_cleanly)
{
    sdbs_bulk *bulk = NULL;

    start_with((sdbs_table_options){.domains = 4});
    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = index_domain.of, .times = SIZE_MAX);
    OK(sdbs_bulk_open(&bulk, table,
                      SDBS_BULK_OPTIONS(.on_result = keep_bulk_result, .timeout_ms = 2000), &err));
    for (size_t i = 0; i < 200; i++)
        OK(sdbs_bulk_insert(bulk, PAIR(i % 2 ? "a" : "b", numbered("v", i).of), &err));
    FAILS(sdbs_bulk_flush(bulk, &err), SDBS_ERR_TIMEOUT, "");
    sdbs_bulk_close(bulk);
    sdbs_mock_clear_script(mock);
    for (size_t i = 0; i < 200; i++)
        assert_false(outcomes[i].may_have_applied || (i % 2 && outcomes[i].status == SDBS_OK));
    assert_int_equal(table_item_count(), count_outcomes(200, SDBS_OK));
}

/* The items are i0, i1 and so on. One in `period` gets its own ID as an indexed value. */
static void put_together(size_t count, size_t period, uint32_t timeout_ms)
{
    sdbs_loop *loop = NULL;

    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < count; i++) {
        const text id = numbered("i", i);
        const sdbs_attr pair = SDBS_ATTR(i % period == period - 1 ? "a" : "b", id.of);

        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_PUT, .table = table, .item = id.of,
                                    .attrs = &pair, .attr_count = 1,
                                    .options = SDBS_CALL_OPTIONS(.timeout_ms = timeout_ms)),
                            keep_result, &outcomes[i], &err));
    }
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
}

TEST(a_combined_batch_ends_by_its_passengers_claims)
{
    replace_client((sdbs_client_options){.combine_writes = true});
    start_hashed(1);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.lease_ms = 60000), NULL, &err));
    set_mock("write-rate=25");
    put_together(100, SIZE_MAX, 0);

    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "BatchPutAttributes", .delay_ms = 8000,
           .times = SIZE_MAX);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .domain = TABLE "_A",
           .times = SIZE_MAX);
    put_together(40, 40, 1500);
    assert_true(outcomes[39].may_have_applied);
    sdbs_mock_clear_script(mock);
    OK(put("rival", "i39"));
    wait_for_late_requests();
    assert_in_table("i39", "b=i39");
}

TEST(writes_that_queue_for_longer_than_a_claim_get_through)
{
    for (int combines = 0; combines < 2; combines++) {
        sdbs_table_close(table);
        assert_true(sdbs_mock_reset(mock, NULL));
        replace_client((sdbs_client_options){.combine_writes = combines});
        start_hashed(1);
        set_mock("write-rate=25");
        put_together(300, 2, 60000);
        assert_int_equal(count_outcomes(300, SDBS_OK), 300);
        assert_in_range(count_claims_written(), 150, 300);
    }
}

static void write_at_random(void *data)
{
    uint64_t random = *(const uint64_t *)data;

    for (size_t i = 0; i < 40; i++) {
        const text id = numbered("i", draw_below(&random, 8));
        const text first = numbered("v", draw_below(&random, 12));
        const text second = numbered("v", draw_below(&random, 12));
        const sdbs_attr pairs[] = {SDBS_ATTR("a", first.of), SDBS_ATTR("a", second.of)};
        size_t count = draw_below(&random, 3);
        sdbs_status status = count > 0 ? sdbs_table_put(table, id.of, pairs, count, NULL, NULL)
                                       : sdbs_table_delete_item(table, id.of, NULL, NULL);

        if (status != SDBS_ERR_DUPLICATE && status != SDBS_ERR_TIMEOUT)
            assert_int_equal(status, SDBS_OK);
    }
}

TEST(rivals_share_no_value_on_a_bad_day_while_both_tables_migrate)
{
    static uint64_t seeds[] = {1, 2, 3, 4, 5, 6};
    test_thread *threads[COUNT(seeds)];
    sdbs_table *claims = NULL;

    start_hashed(2);
    OK(sdbs_table_open(&claims, client, index_table.of, NULL, &err));
    FAILS(sdbs_table_put(claims, "i", PAIR("id", "i"), NULL, &err), SDBS_ERR_INVALID, "an index");
    set_mock("fault=503=0.05");
    set_mock("fault=drop-reply=0.03");
    set_mock("fault=late=0.02");
    for (size_t i = 0; i < COUNT(seeds); i++)
        threads[i] = start_thread(write_at_random, &seeds[i]);
    OK(sdbs_table_reshard(claims, 3, NULL, &err));
    OK(sdbs_table_reshard(table, 3, NULL, &err));
    for (size_t i = 0; i < COUNT(seeds); i++)
        join_thread(threads[i]);
    set_mock("fault=late=0");
    wait_for_late_requests();
    assert_true(check_every_value() > 0);
    sdbs_table_close(claims);
}

static void keep_writing(void *data)
{
    for (size_t i = 0; !*(const bool *)data; i++) {
        const text value = numbered("v", i);

        assert_int_equal(sdbs_table_put(table, value.of, PAIR("a", value.of), NULL, NULL), SDBS_OK);
        sleep_ms(200);
    }
}

TEST(writes_go_on_while_an_index_is_dropped_and_made_again)
{
    bool is_over = false;

    start_hashed(1);
    sdbs_table *other = open_table();
    test_thread *writer = start_thread(keep_writing, &is_over);

    for (size_t i = 0; i < 2; i++) {
        OK(sdbs_table_drop_index(other, "a", NULL, &err));
        OK(sdbs_table_create_index(other, "a", NULL, &err));
    }
    is_over = true;
    join_thread(writer);
    assert_int_equal(check_every_value(), table_item_count());
    sdbs_table_close(other);
}

TEST(an_index_that_has_lost_its_table_stops_its_writes)
{
    text layout;

    start_hashed(1);
    OK(put("i", "1"));
    snprintf(layout.of, sizeof(layout.of), "table:%s", index_table.of);
    OK(sdbs_domain_delete_item(client, "sdbshard", layout.of, NULL, &err));
    sleep_ms(LEASE_MS);
    FAILS(put("j", "1"), SDBS_ERR_BAD_LAYOUT, "drop that index");
    OK(sdbs_table_put(table, "j", PAIR("b", "1"), NULL, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_duplicate_is_refused_and_names_its_holder),
        CASE(the_longest_holder_and_any_bytes_in_a_value_are_kept_whole),
        CASE(a_look_up_is_two_requests_and_so_is_an_insert),
        CASE(a_look_up_checks_the_value_whatever_names_it_asks_for),
        CASE(a_value_that_was_given_up_is_taken_when_its_claim_has_ended),
        CASE(a_write_that_is_still_on_its_way_keeps_its_value),
        CASE(a_long_lease_does_not_let_a_write_outlive_its_claim),
        CASE(a_write_that_outlasts_its_claim_renews_it),
        CASE(a_duplicate_among_several_values_blocks_none_of_the_others),
        CASE(a_failed_condition_holds_its_value_only_for_a_claims_term),
        CASE(an_insert_that_rotates_claims_for_its_new_id),
        CASE(inserts_that_fail_over_claim_for_their_new_ids),
        CASE(an_insert_takes_its_claims_along_when_its_domain_is_dead),
        CASE(a_bulk_writers_inserts_take_their_claims_out_of_a_dead_domain),
        CASE(an_insert_leaves_a_claim_that_named_its_id_before),
        CASE(an_insert_leaves_its_claim_once_another_write_relies_on_it),
        CASE(an_insert_leaves_its_claim_after_an_uncertain_attempt),
        CASE(a_look_up_runs_on_a_loop_and_is_counted),
        CASE(a_full_index_rotates_nothing),
        CASE(a_duplicate_stops_a_whole_batch),
        CASE(an_update_keeps_the_index),
        CASE(in_a_bulk_writer_a_duplicate_fails_alone),
        CASE(a_bulk_writer_gets_through_a_throttled_index_and_a_rotation),
        CASE(a_dead_index_fails_a_bulk_writers_rows_cleanly),
        CASE(a_combined_batch_ends_by_its_passengers_claims),
        CASE(writes_that_queue_for_longer_than_a_claim_get_through),
        CASE(rivals_share_no_value_on_a_bad_day_while_both_tables_migrate),
        CASE(writes_go_on_while_an_index_is_dropped_and_made_again),
        CASE(an_index_that_has_lost_its_table_stops_its_writes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
