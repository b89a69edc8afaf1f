/* What clients do in each phase of a split. The tests play the splitter, so nothing waits for
 * leases. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

/* By md5sum, the hashes of "1" and "3" are odd, and those of "2" and "42" even. */
#define MOVING "1"
#define STAYING "2"
#define SOURCE TABLE "_A"
#define DESTINATION TABLE "_A.2"
#define JOURNAL DESTINATION ".log"
#define BRANCH "A.2=1"
#define ALL "select * from " TABLE
#define SORTED ALL " where a is not null order by a"

static void record(const char *phase_and_round)
{
    sdbs_item *layout = NULL;
    char version[64];
    char split[64];

    OK(sdbs_domain_get(&layout, client, "sdbshard", "table:" TABLE, NULL, &err));
    snprintf(version, sizeof(version), "%.33s%llu", sdbs_item_value(layout, "version"),
             strtoull(sdbs_item_value(layout, "version") + 33, NULL, 10) + 1);
    snprintf(split, sizeof(split), "%s:7:" BRANCH, phase_and_round);
    sdbs_item_free(layout);

    const sdbs_attr fields[] = {SDBS_ATTR("version", version), SDBS_ATTR("split", split),
                                SDBS_ATTR("branches", "1/1:" BRANCH)};
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, fields,
                       strstr(split, "switched") ? 3 : 2,
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
}

/* A status reads the layout afresh. */
static sdbs_split_phase learn_phase(void)
{
    sdbs_table_info *info = NULL;

    OK(sdbs_table_status(&info, table, NULL, &err));
    sdbs_split_phase phase = info->split ? info->split->phase : SDBS_SPLIT_NONE;
    sdbs_table_info_free(info);
    return phase;
}

static void publish(const char *phase_and_round)
{
    record(phase_and_round);
    learn_phase();
    sdbs_mock_clear_log(mock);
}

static void prepare(void)
{
    static const char *const ids[] = {"1", "2", "3", "42"};

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_domain_create(client, DESTINATION, NULL, &err));
    OK(sdbs_domain_create(client, JOURNAL, NULL, &err));
    for (size_t i = 0; i < COUNT(ids); i++)
        OK(sdbs_table_put(table, ids[i], PAIR("a", ids[i]), NULL, &err));
}

/* As if it had been copied, and "1" then changed. The source still has the old copies. */
static void fill_destination(void)
{
    OK(sdbs_domain_put(client, DESTINATION, "1", PAIR("a", "new"), NULL, &err));
    OK(sdbs_domain_put(client, DESTINATION, "3", PAIR("a", "3"), NULL, &err));
}

TEST(a_moving_write_is_noted_first_under_each_round)
{
    prepare();
    publish("copying:1");
    OK(sdbs_table_put(table, STAYING, PAIR("a", "x"), NULL, &err));
    OK(sdbs_table_put(table, MOVING, PAIR("a", "x"), NULL, &err));
    assert_int_equal(count_requests(NULL, JOURNAL), 1);
    publish("copying:2");
    OK(sdbs_table_delete_item(table, MOVING, NULL, &err));
    assert_stored(JOURNAL, MOVING, "round=1 round=2");
    assert_stored(JOURNAL, STAYING, "");

    SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = JOURNAL, .times = 1000);
    FAILS(sdbs_table_put(table, "3", PAIR("a", "x"), SDBS_CALL_OPTIONS(.timeout_ms = 200), &err),
          SDBS_ERR_TIMEOUT, "");
    assert_false(sdbs_error_may_have_applied(err));
    assert_stored(SOURCE, "3", "a=3");
}

TEST(the_bulk_writer_notes_a_batch_in_one_request)
{
    sdbs_bulk *bulk = NULL;

    prepare();
    publish("copying:1");
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    OK(sdbs_bulk_put(bulk, "1", PAIR("a", "x"), &err));
    OK(sdbs_bulk_put(bulk, "2", PAIR("a", "x"), &err));
    OK(sdbs_bulk_put(bulk, "3", PAIR("a", "x"), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_int_equal(count_requests(NULL, JOURNAL), 1);
    assert_int_equal(domain_item_count(JOURNAL), 2);
    assert_answer(SDBS_QUERY(ALL), "a", "x x x 42");
}

static void count_stored(sdbs_result *result, void *data)
{
    *(size_t *)data += result->status == SDBS_OK;
}

static uint64_t last_request_ms(void)
{
    const sdbs_mock_log *log = read_log();

    return log->requests[log->count - 1]->time_ms;
}

/* The queue is longer than a lease, so every write finds a new round when its turn comes. */
TEST(a_new_round_costs_a_throttled_write_no_place_in_its_queue)
{
    const sdbs_attr attr = SDBS_ATTR("a", "x");
    sdbs_loop *loop = NULL;
    size_t stored = 0;
    unsigned round = 1;
    char text[32];

    prepare();
    record("copying:1");
    learn_phase();
    set_mock("write-rate=20");
    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < 300; i++) {
        snprintf(text, sizeof(text), "item%zu", i);
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_PUT, .table = table, .item = text, .attrs = &attr,
                                    .attr_count = 1),
                            count_stored, &stored, &err));
    }
    for (uint64_t round_began_ms = last_request_ms(); sdbs_loop_pending(loop) > 0;) {
        OK(sdbs_loop_poll(loop, 100, &err));
        if (last_request_ms() > round_began_ms + LEASE_MS + MARGIN_MS) {
            round_began_ms = last_request_ms();
            snprintf(text, sizeof(text), "copying:%u", ++round);
            record(text);
        }
    }
    sdbs_loop_close(loop);
    assert_int_equal(stored, 300);
#ifdef VIRTUAL_TIME /* at that rate they need 8 rounds, which a busy machine could not promise */
    assert_in_range(round, 2, 10);
#endif
}

TEST(a_full_journal_aborts_the_split_and_the_write_goes_on)
{
    prepare();
    fill_domain(JOURNAL);
    publish("copying:1");
    OK(sdbs_table_put(table, MOVING, PAIR("a", "x"), NULL, &err));
    assert_int_equal(learn_phase(), SDBS_SPLIT_ABORTING);
    assert_stored(SOURCE, MOVING, "a=x");
}

TEST(a_freeze_holds_only_moving_writes_until_the_split_is_found_dead)
{
    prepare();
    publish("frozen:2");
    OK(sdbs_table_put(table, STAYING, PAIR("a", "x"), NULL, &err));
    assert_in_table(MOVING, "a=1");
    FAILS(sdbs_table_put(table, MOVING, PAIR("a", "x"), SDBS_CALL_OPTIONS(.timeout_ms = 500), &err),
          SDBS_ERR_TIMEOUT, "");
    assert_int_equal(learn_phase(), SDBS_SPLIT_FROZEN);
    assert_stored(SOURCE, MOVING, "a=1");

    OK(sdbs_table_put(table, MOVING, PAIR("a", "y"), NULL, &err));
    assert_int_equal(learn_phase(), SDBS_SPLIT_ABORTING);
    assert_int_equal(count_requests("DeleteDomain", NULL), 0);
    assert_stored(SOURCE, MOVING, "a=y");

    OK(sdbs_table_abort_split(table, NULL, &err));
    assert_int_equal(learn_phase(), SDBS_SPLIT_NONE);
    assert_false(domain_exists(DESTINATION) || domain_exists(JOURNAL));
}

static void note_order(const sdbs_bulk_result *result, void *data)
{
    char *order = data;

    order[strlen(order)] = result->status == SDBS_OK ? 'y' : 'n';
    order[strlen(order)] = result->id->text[0];
}

TEST(frozen_bulk_writes_hold_up_no_others_and_follow_the_switch)
{
    sdbs_bulk *bulk = NULL;
    char order[16] = "";

    prepare();
    publish("frozen:2");
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(note_order, order, .timeout_ms = 1500),
                      &err));
    OK(sdbs_bulk_put(bulk, MOVING, PAIR("a", "x"), &err));
    OK(sdbs_bulk_put(bulk, STAYING, PAIR("a", "x"), &err));
    FAILS(sdbs_bulk_flush(bulk, &err), SDBS_ERR_TIMEOUT, "");
    assert_string_equal(order, "y2n1");

    OK(sdbs_bulk_put(bulk, MOVING, PAIR("a", "y"), &err));
    record("switched:2");
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_stored(DESTINATION, MOVING, "a=y");
    assert_stored(SOURCE, MOVING, "a=1");
}

TEST(a_get_under_a_frozen_lease_finds_the_switch)
{
    prepare();
    publish("frozen:2");
    fill_destination();
    record("switched:2");
    assert_in_table(MOVING, "a=new");
}

TEST(so_does_a_select)
{
    prepare();
    publish("frozen:2");
    fill_destination();
    record("switched:2");
    assert_answer(SDBS_QUERY(ALL), "a", "new 2 3 42");
}

TEST(old_copies_are_neither_listed_nor_counted)
{
    uint64_t count = 0;

    prepare();
    fill_destination();
    publish("switched:2");
    set_mock("page-items=1");
    assert_answer(SDBS_QUERY(SORTED), "a", "2 3 42 new");
    OK(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from " TABLE), NULL, &err));
    assert_int_equal(count, 4);
    OK(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from " TABLE " where a < '3'"),
                        NULL, &err));
    assert_int_equal(count, 1);
    OK(sdbs_table_verify(&count, table, NULL, &err));
    assert_int_equal(count, 0);
}

TEST(an_eventual_read_sees_no_half_copied_destination)
{
    const sdbs_call_options *eventual = SDBS_CALL_OPTIONS(.consistency = SDBS_READ_EVENTUAL);
    sdbs_item *item = NULL;
    uint64_t count = 0;

    prepare();
    publish("switched:2");
    set_mock("stale-ms=600000");
    fill_destination();
    OK(sdbs_table_get(&item, table, MOVING, eventual, &err));
    sdbs_item_free(item);
    OK(sdbs_table_count(&count, table, SDBS_QUERY("select count(*) from " TABLE), eventual, &err));
    assert_int_equal(count, 4);
}

TEST(across_a_switch_a_saved_cursor_goes_on)
{
    sdbs_page *by_name = NULL;
    sdbs_page *sorted = NULL;

    prepare();
    OK(sdbs_table_select(&by_name, table, SDBS_QUERY(ALL, .page_size = 2), NULL, &err));
    OK(sdbs_table_select(&sorted, table, SDBS_QUERY(SORTED, .page_size = 2), NULL, &err));
    fill_destination();
    publish("switched:2");
    assert_answer(SDBS_QUERY(ALL, .resume = sdbs_page_next_token(by_name)), NULL, "3 42");
    /* "1" has been given a later key. */
    assert_answer(SDBS_QUERY(SORTED, .resume = sdbs_page_next_token(sorted)), NULL, "3 42 1");
    sdbs_page_free(by_name);
    sdbs_page_free(sorted);
}

TEST(a_split_that_does_not_fit_the_layout_is_refused)
{
    static const char *const splits[] = {
        "copying",         "copying:1:7",        "thawing:1:7:A.2=1",      "copying:x:7:A.2=1",
        "copying:1:7:A.2", "copying:1:7:B.2=1",  "copying:1:7:A.2=11",     "copying:1:7:A.9=1",
        "none:1:7:A.2=1",  "switched:1:7:A.2=1", "copying:1:7:A.2=1,A.2=1"};
    sdbs_table *other = NULL;

    prepare();
    for (size_t i = 0; i < COUNT(splits); i++) {
        OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, PAIR("split", splits[i]),
                           SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
        FAILS(sdbs_table_open(&other, client, TABLE, NULL, &err), SDBS_ERR_BAD_LAYOUT, "\"split\"");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_moving_write_is_noted_first_under_each_round),
        CASE(the_bulk_writer_notes_a_batch_in_one_request),
        CASE(a_new_round_costs_a_throttled_write_no_place_in_its_queue),
        CASE(a_full_journal_aborts_the_split_and_the_write_goes_on),
        CASE(a_freeze_holds_only_moving_writes_until_the_split_is_found_dead),
        CASE(frozen_bulk_writes_hold_up_no_others_and_follow_the_switch),
        CASE(a_get_under_a_frozen_lease_finds_the_switch),
        CASE(so_does_a_select),
        CASE(old_copies_are_neither_listed_nor_counted),
        CASE(an_eventual_read_sees_no_half_copied_destination),
        CASE(across_a_switch_a_saved_cursor_goes_on),
        CASE(a_split_that_does_not_fit_the_layout_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
