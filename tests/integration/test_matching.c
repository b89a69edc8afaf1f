/* Deletes and puts by query. */
#include <stdio.h>
#include <string.h>

#include "fixture.h"

#define EXPIRED "expires < ?", SDBS_ARGUMENTS("5")

static sdbs_matching_totals totals;

static void put(const char *id, const sdbs_attr *attrs, size_t attr_count)
{
    assert_int_equal(sdbs_table_put(table, id, attrs, attr_count, NULL, NULL), SDBS_OK);
}

static void delete_item(const char *id)
{
    assert_int_equal(sdbs_table_delete_item(table, id, NULL, NULL), SDBS_OK);
}

/* Items s000, s001 and so on, of which the even ones have expired. */
static void create_sessions(unsigned count)
{
    sdbs_bulk *bulk = NULL;

    create_table_with((sdbs_table_options){.domains = 2, .kind = SDBS_TABLE_HASHED});
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (unsigned i = 0; i < count; i++) {
        char id[16];

        snprintf(id, sizeof(id), "s%03u", i);
        OK(sdbs_bulk_put(bulk, id, PAIR("expires", i % 2 ? "9" : "1"), &err));
    }
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    sdbs_mock_clear_log(mock);
}

static uint64_t count_where(const char *condition)
{
    char expression[128];
    uint64_t count = 0;

    snprintf(expression, sizeof(expression), "select count(*) from " TABLE " where %s", condition);
    OK(sdbs_table_count(&count, table, SDBS_QUERY(expression), NULL, &err));
    return count;
}

#define assert_totals(counted_, written_, spared_, refused_) \
    do {                                                     \
        assert_int_equal(totals.counted, counted_);          \
        assert_int_equal(totals.written, written_);          \
        assert_int_equal(totals.spared, spared_);            \
        assert_int_equal(totals.refused, refused_);          \
    } while (0)

#define DELETE(...) sdbs_table_delete_matching(&totals, table, SDBS_MATCHING(__VA_ARGS__), &err)
#define MARK(...) \
    sdbs_table_put_matching(&totals, table, SDBS_MATCHING(__VA_ARGS__), PAIR("mark", "x"), &err)

TEST(a_delete_goes_in_batches)
{
    create_sessions(500);
    OK(DELETE(EXPIRED));
    assert_totals(250, 250, 0, 0);
    assert_int_equal(count_requests("DeleteAttributes", NULL), 0);
    assert_in_range(count_requests("BatchDeleteAttributes", NULL), 10, 12);
    assert_int_equal(count_where("expires = '9'"), 250);
    assert_int_equal(table_item_count(), 250);

    OK(sdbs_table_delete_matching(NULL, table, SDBS_MATCHING(EXPIRED), &err));
    assert_int_equal(table_item_count(), 250);
}

TEST(a_put_replaces_or_adds)
{
    create_sessions(4);
    OK(sdbs_table_put_matching(&totals, table, SDBS_MATCHING(EXPIRED), PAIR("expires", "2"), &err));
    assert_totals(2, 2, 0, 0);
    assert_in_table("s000", "expires=2");
    for (int recheck = 0; recheck < 2; recheck++)
        OK(sdbs_table_put_matching(&totals, table,
                                   SDBS_MATCHING(EXPIRED, .recheck = recheck, .mode = SDBS_PUT_ADD),
                                   PAIR("tag", recheck ? "b" : "a"), &err));
    assert_in_table("s002", "expires=2 tag=a tag=b");
    assert_in_table("s001", "expires=9");
}

static void note_id(const char *id, void *data)
{
    char *ids = data;

    snprintf(ids + strlen(ids), 64 - strlen(ids), "%s ", id);
}

TEST(a_dry_run_lists_the_items_and_only_reads)
{
    create_sessions(5);
    for (int recheck = 0; recheck < 2; recheck++) {
        char ids[64] = "";

        OK(DELETE(EXPIRED, .recheck = recheck, .dry_run = true, .on_written = note_id,
                  .data = ids));
        assert_totals(3, 3, 0, 0);
        assert_string_equal(ids, "s000 s002 s004 ");
        OK(MARK(EXPIRED, .recheck = recheck, .dry_run = true));
    }
    assert_int_equal(count_requests(NULL, NULL),
                     count_requests("Select", NULL) + count_requests("GetAttributes", NULL));
}

static bool stop_at_call(const sdbs_matching_totals *so_far, void *data)
{
    unsigned *calls_left = data;

    assert_true(so_far->counted > 0);
    return (*calls_left)-- > 1;
}

TEST(the_count_comes_before_any_write_and_a_stop_leaves_exact_totals)
{
    create_sessions(700);
    for (int recheck = 0; recheck < 2; recheck++) {
        uint64_t before = count_where("expires = '1'");
        unsigned calls = 1;

        FAILS(DELETE(EXPIRED, .recheck = recheck, .on_progress = stop_at_call, .data = &calls),
              SDBS_ERR_CANCELLED, "run it again");
        assert_false(sdbs_error_may_have_applied(err));
        assert_totals(before, 0, 0, 0);

        calls = 2;
        FAILS(DELETE(EXPIRED, .recheck = recheck, .on_progress = stop_at_call, .data = &calls),
              SDBS_ERR_CANCELLED, "run it again");
        assert_true(sdbs_error_may_have_applied(err));
        assert_totals(before, 100, 0, 0);
        assert_int_equal(count_where("expires = '1'"), before - 100);
    }
    OK(DELETE(EXPIRED));
    assert_int_equal(table_item_count(), 350);
}

/* After the first round, the later matches have been read but not written. */
static bool interfere(const sdbs_matching_totals *so_far, void *data)
{
    unsigned *calls = data;

    (void)so_far;
    if (++*calls == 2) {
        put("s200", PAIR("expires", "9"));
        put("s202", PAIR("expires", "2"));
        delete_item("s204");
    }
    return true;
}

#define INTERFERE                                 \
    .on_progress = interfere, .data = &(unsigned) \
    {                                             \
        0                                         \
    }

TEST(a_plain_delete_takes_what_matched_when_it_was_read)
{
    create_sessions(210);
    OK(DELETE(EXPIRED, INTERFERE));
    assert_totals(105, 105, 0, 0);
    assert_in_table("s200", "");
}

TEST(a_rechecked_delete_spares_a_renewed_session)
{
    create_sessions(210);
    OK(DELETE(EXPIRED, .recheck = true, INTERFERE));
    assert_totals(105, 103, 2, 0);
    assert_in_table("s200", "expires=9");
    assert_in_table("s202", "");
    assert_int_equal(table_item_count(), 106);
}

TEST(a_plain_put_revives_a_deleted_item)
{
    create_sessions(210);
    OK(MARK(EXPIRED, INTERFERE));
    assert_in_table("s204", "mark=x");
}

TEST(a_rechecked_put_revives_nothing)
{
    create_sessions(210);
    OK(MARK(EXPIRED, .recheck = true, INTERFERE));
    assert_totals(105, 103, 2, 0);
    assert_in_table("s200", "expires=9");
    assert_in_table("s202", "expires=2 mark=x");
    assert_in_table("s204", "");
}

TEST(nor_does_one_whose_condition_tests_only_the_id)
{
    create_sessions(210);
    OK(MARK("itemName() >= 's100'", .recheck = true, INTERFERE));
    assert_totals(110, 109, 1, 0);
    assert_in_table("s200", "expires=9 mark=x");
    assert_in_table("s204", "");

    sdbs_mock_clear_log(mock);
    OK(DELETE("itemName() >= 's100'", .recheck = true));
    assert_int_equal(count_requests("DeleteAttributes", NULL), 0);
    assert_int_equal(table_item_count(), 100);
}

static bool set_owner(const sdbs_matching_totals *so_far, void *data)
{
    (void)data;
    if (so_far->written == 100)
        put("s100", PAIR("owner", "ada"));
    return true;
}

TEST(a_rechecked_delete_can_rest_on_an_absent_attribute)
{
    create_sessions(102);
    OK(DELETE("owner is null", .recheck = true, .on_progress = set_owner));
    assert_totals(102, 101, 1, 0);
    assert_answer(SDBS_QUERY("select * from " TABLE), NULL, "s100");
}

TEST(several_attributes_need_a_named_guard)
{
    const char *condition = "expires < '5' and pinned is null";

    create_sessions(210);
    put("s208", PAIR("pinned", "yes"));
    FAILS(DELETE(condition, .recheck = true), SDBS_ERR_INVALID, "\"expires\" and \"pinned\"");
    OK(DELETE(condition, .guard = "expires", INTERFERE));
    assert_totals(104, 102, 2, 0);
    assert_in_table("s208", "expires=1 pinned=yes");
    assert_in_table("s200", "expires=9");
}

TEST(the_key_of_a_table_needs_no_guard_and_takes_no_put)
{
    sdbs_id id;

    create_table_with((sdbs_table_options){.domains = 2, .kind = SDBS_TABLE_HASHED_BY, .key = "k"});
    OK(sdbs_table_insert(&id, table, ATTRS(SDBS_ATTR("k", "a"), SDBS_ATTR("n", "1")), NULL, &err));
    OK(sdbs_table_insert(NULL, table, ATTRS(SDBS_ATTR("k", "b"), SDBS_ATTR("n", "1")), NULL, &err));
    OK(MARK("k = 'a'", .recheck = true));
    assert_in_table(id.text, "k=a mark=x n=1");
    FAILS(sdbs_table_put_matching(NULL, table, SDBS_MATCHING("n = '1'"), PAIR("k", "a"), &err),
          SDBS_ERR_INVALID, "the table's key");
    OK(DELETE("k = 'b' and n = '1'", .recheck = true));
    assert_answer(SDBS_QUERY("select * from " TABLE), "k", "a");
}

TEST(what_no_guard_can_cover_is_refused)
{
    create_sessions(6);
    FAILS(MARK("mark is null", .recheck = true), SDBS_ERR_INVALID, "reviving");
    FAILS(MARK("expires = '1' or itemName() = 'x'", .recheck = true), SDBS_ERR_INVALID, "reviving");
    assert_int_equal(count_requests(NULL, NULL), 0);

    FAILS(MARK(EXPIRED, .guard = "revision"), SDBS_ERR_CONDITION,
          "\"s000\", as it lacks the guard");
    assert_false(sdbs_error_may_have_applied(err));
    assert_totals(3, 0, 0, 3);

    put("s002", ATTRS(SDBS_ATTR("expires", "1"), SDBS_ATTR("expires", "2")));
    FAILS(DELETE(EXPIRED, .recheck = true, .dry_run = true), SDBS_ERR_CONDITION, "several values");
    assert_false(sdbs_error_may_have_applied(err));
    FAILS(DELETE(EXPIRED, .recheck = true), SDBS_ERR_CONDITION,
          "\"s002\", as its guard has several");
    assert_totals(3, 2, 0, 1);
    assert_answer(SDBS_QUERY("select * from " TABLE), NULL, "s001 s002 s003 s005");
}

TEST(an_item_whose_guard_never_holds_is_given_up)
{
    create_sessions(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "DeleteAttributes", .times = 1000,
           .http_status = 409,
           .body = "<Response><Errors><Error><Code>ConditionalCheckFailed</Code><Message>no"
                   "</Message></Error></Errors></Response>");
    FAILS(DELETE(EXPIRED, .recheck = true), SDBS_ERR_CONDITION, "changes faster");
    assert_int_equal(count_requests("DeleteAttributes", NULL), 10);
}

TEST(a_name_that_is_no_id_never_leads_to_another_item)
{
    create_table(1);
    insert(table, "keep");
    insert(table, "drop");
    OK(sdbs_domain_put(client, TABLE "_A", "1a", PAIR("a", "drop"), NULL, &err));
    FAILS(DELETE("a = 'drop'"), SDBS_ERR_CONDITION, "\"1a\", as its name is no ID");
    assert_totals(2, 1, 0, 1);
    assert_in_table("1A", "a=keep");
}

TEST(a_condition_is_only_a_condition)
{
    static const char *const bad[] = {
        "",
        "expires = '1' limit 1",
        "expires = '1' order by expires",
        "expires = '0') or (expires = '9'",
        "expires = '1' or",
        "expires = ?",
        "select * from other",
    };
    char many[512] = "a = ''";

    create_sessions(4);
    for (size_t i = 0; i < COUNT(bad); i++)
        FAILS(DELETE(bad[i]), SDBS_ERR_INVALID, "the condition is not valid");
    FAILS(DELETE("a = 1"), SDBS_ERR_INVALID, "at character 5");
    FAILS(DELETE(NULL), SDBS_ERR_INVALID, "itemName() is not null");
    FAILS(DELETE("a = '1'", SDBS_ARGUMENTS("x")), SDBS_ERR_INVALID, "more arguments");
    FAILS(DELETE("a = '1'", .guard = ""), SDBS_ERR_INVALID, "guard");
    FAILS(DELETE("a = '1'", .guard = SDBS_VERSION_ATTR), SDBS_ERR_INVALID, "cannot be the guard");
    FAILS(DELETE("`" SDBS_VERSION_ATTR "` > ''", .recheck = true), SDBS_ERR_INVALID, "the guard");
    for (int i = 1; i < 20; i++)
        snprintf(many + strlen(many), sizeof(many) - strlen(many), " or a > '%d'", i);
    FAILS(DELETE(many), SDBS_ERR_INVALID, "at most 19");
    FAILS(sdbs_table_delete_matching(&totals, table, NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_table_put_matching(&totals, table, SDBS_MATCHING(EXPIRED), NULL, 0, &err),
          SDBS_ERR_INVALID, "nothing to store");
    FAILS(sdbs_table_put_matching(&totals, table, SDBS_MATCHING(EXPIRED, .dry_run = true),
                                  PAIR(SDBS_VERSION_ATTR, "1"), &err),
          SDBS_ERR_INVALID, SDBS_VERSION_ATTR);
    assert_int_equal(count_requests(NULL, NULL), 0);
}

TEST(an_argument_stays_text)
{
    static const char sly[] = "x' or expires != '\0?";

    create_sessions(4);
    put("sly", ATTRS(SDBS_ATTR_BYTES("expires", sly, sizeof(sly) - 1)));
    OK(DELETE("expires = ?", SDBS_ARGUMENTS(sly), &(size_t){sizeof(sly) - 1}, .recheck = true));
    assert_totals(1, 1, 0, 0);
    assert_int_equal(table_item_count(), 4);
}

/* Without parentheses, the test of one item would find another through the `or`. */
TEST(the_second_test_of_an_item_is_of_that_item_alone)
{
    create_sessions(210);
    OK(MARK("expires = '1' or expires = '2'", .recheck = true, INTERFERE));
    assert_totals(105, 103, 2, 0);
    assert_in_table("s200", "expires=9");
}

/* Each # in the pattern becomes the list of the first `count` even IDs. */
static const char *with_ids(const char *pattern, unsigned count)
{
    static char text[4096];
    size_t used = 0;

    for (; *pattern; pattern++) {
        if (*pattern != '#')
            text[used++] = *pattern;
        for (unsigned i = 0; *pattern == '#' && i < count; i++)
            used += (size_t)snprintf(text + used, sizeof(text) - used, "%s's%03u'%s", i ? "," : "(",
                                     2 * i, i + 1 == count ? ")" : "");
    }
    text[used] = '\0';
    return text;
}

TEST(a_long_list_of_ids_is_divided)
{
    create_sessions(210);
    OK(DELETE(with_ids("itemName() in # and expires in ('1', '2')", 105), .recheck = true,
              INTERFERE));
    assert_totals(105, 103, 2, 0);
    assert_int_equal(table_item_count(), 106);
    OK(DELETE(with_ids("itemName() in # or expires in ('8', '9') or a = ''", 30)));
    assert_int_equal(table_item_count(), 0);
}

TEST(a_write_whose_reply_is_lost_counts_once)
{
    create_sessions(4);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes");
    OK(sdbs_table_put_matching(&totals, table, SDBS_MATCHING(EXPIRED, .recheck = true),
                               PAIR("expires", "7"), &err));
    assert_totals(2, 2, 0, 0);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "DeleteAttributes");
    OK(DELETE("expires = '7'", .recheck = true));
    assert_totals(2, 2, 0, 0);
    assert_int_equal(table_item_count(), 2);
}

TEST(settling_keeps_a_late_batch_from_a_later_write)
{
    create_sessions(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_LATE, .action = "BatchDeleteAttributes", .delay_ms = 1000);
    OK(DELETE(EXPIRED, .settle = true));
    put("s000", PAIR("expires", "9"));
    wait_for_late_requests();
    assert_in_table("s000", "expires=9");
}

TEST(both_forms_finish_on_a_bad_day)
{
    create_sessions(240);
    set_mock("seed=7");
    set_mock("fault=503=0.1");
    set_mock("fault=drop-reply=0.1");
    OK(MARK(EXPIRED));
    assert_totals(120, 120, 0, 0);
    OK(DELETE("mark = 'x'", .recheck = true));
    assert_totals(120, 120, 0, 0);
    assert_int_equal(count_where("expires = '9'"), 120);
    assert_int_equal(table_item_count(), 120);
}

TEST(a_dead_domain_stops_it_and_a_second_call_does_the_rest)
{
    create_sessions(40);
    for (int recheck = 0; recheck < 2; recheck++) {
        const char *condition = recheck ? "expires = '9'" : "expires = '1'";

        SCRIPT(.kind = SDBS_MOCK_FAULT_500, .domain = TABLE "_B", .times = 100000,
               .action = recheck ? "DeleteAttributes" : "BatchDeleteAttributes");
        FAILS(DELETE(condition, .recheck = recheck, .timeout_ms = 1000), SDBS_ERR_TIMEOUT, "");
        assert_true(sdbs_error_may_have_applied(err));
        assert_in_range(totals.written, 1, 19);
        assert_int_equal(count_where(condition), 20 - totals.written);
        sdbs_mock_clear_script(mock);
        OK(DELETE(condition, .recheck = recheck));
    }
    assert_int_equal(table_item_count(), 0);
}

TEST(an_index_is_kept_and_serves_the_condition)
{
    create_table(2);
    OK(sdbs_table_create_index(table, "a", NULL, &err));

    const sdbs_id first = insert(table, "1"), second = insert(table, "2");
    FAILS(sdbs_table_put_matching(&totals, table, SDBS_MATCHING("a > ''"), PAIR("a", "3"), &err),
          SDBS_ERR_INVALID, "2 matching items cannot share");
    for (int recheck = 0; recheck < 2; recheck++) {
        FAILS(sdbs_table_put_matching(&totals, table, SDBS_MATCHING("a = '1'", .recheck = recheck),
                                      PAIR("a", "2"), &err),
              SDBS_ERR_DUPLICATE, "");
        assert_string_equal(sdbs_error_holder(err), second.text);
    }
    assert_in_table(first.text, "a=1");

    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "DeleteAttributes");
    OK(DELETE("a in ('2', '7')", .recheck = true));
    assert_totals(1, 1, 0, 0);
    assert_answer(SDBS_QUERY("select * from " TABLE), NULL, first.text);
}

static bool reshard_once(const sdbs_matching_totals *so_far, void *data)
{
    (void)data;
    if (so_far->written == 100)
        assert_int_equal(sdbs_table_reshard(table, 3, NULL, NULL), SDBS_OK);
    return true;
}

TEST(it_goes_on_across_a_migration)
{
    create_sessions(300);
    OK(DELETE(EXPIRED, .recheck = true, .on_progress = reshard_once));
    assert_totals(150, 150, 0, 0);
    assert_int_equal(sdbs_table_format(table), 2);
    assert_int_equal(table_item_count(), 150);
}

static void expire(void *written)
{
    sdbs_matching_totals own;

    assert_int_equal(
        sdbs_table_delete_matching(&own, table, SDBS_MATCHING(EXPIRED, .recheck = true), NULL),
        SDBS_OK);
    *(uint64_t *)written = own.written;
}

TEST(rivals_delete_each_item_once)
{
    uint64_t written[3];
    test_thread *threads[COUNT(written)];

    create_sessions(120);
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(expire, &written[i]);
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
    assert_int_equal(written[0] + written[1] + written[2], 60);
    assert_int_equal(table_item_count(), 60);
}

TEST(no_division_may_let_an_item_slip_between_parts)
{
    create_table_with((sdbs_table_options){.domains = 2, .kind = SDBS_TABLE_HASHED_BY, .key = "k"});
    sdbs_mock_clear_log(mock);
    FAILS(DELETE(with_ids("s in #", 20)), SDBS_ERR_INVALID, "at most 19");
    FAILS(DELETE(with_ids("s in #", 19), .recheck = true), SDBS_ERR_INVALID, "18 with a recheck");
    FAILS(DELETE(with_ids("(k in # and s = '1') or s = '2'", 30)), SDBS_ERR_INVALID, "at most 19");
    assert_int_equal(count_requests(NULL, NULL), 0);

    OK(sdbs_table_insert(NULL, table, PAIR("k", "s058"), NULL, &err));
    OK(DELETE(with_ids("s in #", 19)));
    OK(DELETE(with_ids("s in #", 18), .recheck = true));
    OK(DELETE(with_ids("k in #", 30)));
    assert_totals(1, 1, 0, 0);
}

TEST(a_second_test_that_would_not_fit_is_refused_at_once)
{
    char pattern[512] = "itemName() in #";

    create_sessions(1);
    for (int i = 0; i < 18; i++)
        snprintf(pattern + strlen(pattern), sizeof(pattern) - strlen(pattern), " and expires > ''");
    FAILS(DELETE(with_ids(pattern, 21), .recheck = true), SDBS_ERR_INVALID, "cannot be divided");
    assert_int_equal(count_requests(NULL, NULL), 0);
    OK(DELETE(with_ids(pattern, 21)));
    assert_totals(1, 1, 0, 0);
}

TEST(an_item_with_only_a_version_is_no_match)
{
    const sdbs_attr version = SDBS_ATTR(SDBS_VERSION_ATTR, "1");

    create_table(1);

    const sdbs_id live = insert(table, "1"), gone = insert(table, "2");
    delete_item(gone.text);
    OK(sdbs_domain_put(client, TABLE "_A", gone.text, &version, 1, NULL, &err));
    OK(MARK("plan is null"));
    assert_int_equal(totals.written, 1);
    OK(MARK("itemName() is not null", .guard = "mark"));
    assert_int_equal(totals.written, 1);
    assert_in_table(live.text, "a=1 mark=x");
    assert_answer(SDBS_QUERY("select * from " TABLE), NULL, live.text);
}

TEST(a_misplaced_twin_never_leads_to_the_item_at_home)
{
    create_table(2);

    const sdbs_id home = insert(table, "keep");
    const char *other = strchr(home.text, 'A') ? TABLE "_B" : TABLE "_A";
    OK(sdbs_domain_put(client, other, home.text, PAIR("a", "drop"), NULL, &err));
    FAILS(DELETE("a = 'drop'"), SDBS_ERR_CONDITION, "wrong domain");
    assert_totals(1, 0, 0, 1);
    assert_in_table(home.text, "a=keep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_delete_goes_in_batches),
        CASE(a_put_replaces_or_adds),
        CASE(a_dry_run_lists_the_items_and_only_reads),
        CASE(the_count_comes_before_any_write_and_a_stop_leaves_exact_totals),
        CASE(a_plain_delete_takes_what_matched_when_it_was_read),
        CASE(a_rechecked_delete_spares_a_renewed_session),
        CASE(a_plain_put_revives_a_deleted_item),
        CASE(a_rechecked_put_revives_nothing),
        CASE(nor_does_one_whose_condition_tests_only_the_id),
        CASE(a_rechecked_delete_can_rest_on_an_absent_attribute),
        CASE(several_attributes_need_a_named_guard),
        CASE(the_key_of_a_table_needs_no_guard_and_takes_no_put),
        CASE(what_no_guard_can_cover_is_refused),
        CASE(an_item_whose_guard_never_holds_is_given_up),
        CASE(a_name_that_is_no_id_never_leads_to_another_item),
        CASE(a_condition_is_only_a_condition),
        CASE(an_argument_stays_text),
        CASE(the_second_test_of_an_item_is_of_that_item_alone),
        CASE(a_long_list_of_ids_is_divided),
        CASE(a_write_whose_reply_is_lost_counts_once),
        CASE(settling_keeps_a_late_batch_from_a_later_write),
        CASE(both_forms_finish_on_a_bad_day),
        CASE(a_dead_domain_stops_it_and_a_second_call_does_the_rest),
        CASE(an_index_is_kept_and_serves_the_condition),
        CASE(it_goes_on_across_a_migration),
        CASE(rivals_delete_each_item_once),
        CASE(no_division_may_let_an_item_slip_between_parts),
        CASE(a_second_test_that_would_not_fit_is_refused_at_once),
        CASE(an_item_with_only_a_version_is_no_match),
        CASE(a_misplaced_twin_never_leads_to_the_item_at_home),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
