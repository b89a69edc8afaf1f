/* Resharding, merging and moving. It runs on virtual time only. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

enum {
    ITEMS = 300
};

static sdbs_mock *far_mock;
static char plan_text[1024];

static void put_numbered(int number, const char *value)
{
    char id[16];

    snprintf(id, sizeof(id), "k%d", number);
    OK(sdbs_table_put(table, id, PAIR("a", value), NULL, &err));
}

static void prepare_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
    for (int i = 0; i < ITEMS; i++)
        put_numbered(i, "1");
}

/* Tags A and B are retired, and C and D active. */
static void prepare_tagged(uint64_t capacity)
{
    create_table_with((sdbs_table_options){.domains = 2, .capacity = capacity});
    for (int i = 0; i < 20; i++)
        insert(table, "1");
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    OK(sdbs_table_rotate(table, "B", NULL, &err));
}

static int by_name(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* The table's domains at one server, in order and without the table's name. */
static void assert_domains(sdbs_client *of, const char *wanted)
{
    sdbs_names *names = NULL;
    const char *found[100];
    size_t count = 0;
    char text[1024] = "";

    OK(sdbs_domain_list(&names, of, 0, NULL, NULL, &err));
    for (size_t i = 0; i < sdbs_names_count(names); i++) {
        if (strncmp(sdbs_names_at(names, i), TABLE "_", strlen(TABLE "_")) == 0)
            found[count++] = sdbs_names_at(names, i) + strlen(TABLE "_");
    }
    qsort((void *)found, count, sizeof(*found), by_name);
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i > 0 ? " " : "",
                 found[i]);
    sdbs_names_free(names);
    assert_string_equal(text, wanted);
}

static void assert_whole(uint64_t item_count)
{
    uint64_t fault_count = 0;
    char count[24];

    snprintf(count, sizeof(count), "%d", (int)item_count);
    assert_answer(SDBS_QUERY("select count(*) from " TABLE), "Count", count);
    assert_int_equal(table_item_count(), item_count);
    OK(sdbs_table_verify(&fault_count, table, NULL, &err));
    assert_int_equal(fault_count, 0);
}

static void assert_unchanged(const char *domains)
{
    sdbs_table *fresh = open_table();

    assert_int_equal(sdbs_table_format(fresh), 1);
    sdbs_table_close(fresh);
    assert_domains(client, domains);
}

TEST(a_hashed_table_goes_to_any_count_and_back)
{
    prepare_hashed(1);
    OK(sdbs_table_reshard(table, 4, NULL, &err));
    assert_domains(client, "A.3-1 A.3-2 A.3-3 A.3-4");
    assert_int_equal(sdbs_table_format(table), 2);
    assert_whole(ITEMS);

    OK(sdbs_table_reshard(table, 3, NULL, &err));
    assert_domains(client, "A.10-1 A.10-2 A.10-3");
    assert_in_range(domain_item_count(TABLE "_A.10-2"), 80, 120);
    OK(sdbs_table_split(table, "A.10-2", NULL, &err));
    assert_in_range(domain_item_count(TABLE "_A.10-2"), 35, 65);
    assert_whole(ITEMS);

    OK(sdbs_table_reshard(table, 1, NULL, &err));
    assert_whole(ITEMS);
    assert_in_table("k7", "a=1");
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_domains(client, "");
}

/* They are made 32 at a time, so all of them take longer than one deadline. */
TEST(each_new_domain_has_a_deadline_of_its_own)
{
    prepare_hashed(1);
    set_mock("create-ms=2000");
    OK(sdbs_table_reshard(table, 70, SDBS_MIGRATION_OPTIONS(.timeout_ms = 5000), &err));
    assert_int_equal(table_item_count(), ITEMS);
}

TEST(a_domain_that_is_already_right_stays)
{
    prepare_hashed(2);
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    assert_unchanged("A B");
    OK(sdbs_table_split(table, "B", NULL, &err));
    OK(sdbs_table_reshard(table, 4, NULL, &err));
    assert_domains(client, "A.9-1 A.9-2 B B.3");
    assert_whole(ITEMS);
}

static bool change_items_once_copied(const sdbs_split_progress *progress, void *data)
{
    sdbs_table **writer = data;

    if (!*writer || progress->split->round != 2)
        return true;
    assert_int_equal(sdbs_table_put(*writer, "k1", PAIR("a", "2"), NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_put(*writer, "k2", PAIR("b", "2"), NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_delete_attrs(*writer, "k2", PAIR("a", NULL), NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_delete_item(*writer, "k3", NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_put(*writer, "new", PAIR("a", "3"), NULL, NULL), SDBS_OK);
    sdbs_table_close(*writer);
    *writer = NULL;
    return true;
}

TEST(changes_through_the_library_arrive_and_raise_no_alarm)
{
    prepare_hashed(4);
    set_mock("fault=503=0.1");

    sdbs_table *writer = open_table();
    OK(sdbs_table_reshard(
        table, 2, SDBS_MIGRATION_OPTIONS(.on_progress = change_items_once_copied, .data = &writer),
        &err));
    assert_null(writer);
    assert_in_table("k1", "a=2");
    assert_in_table("k2", "b=2");
    assert_in_table("k3", "");
    assert_in_table("new", "a=3");
    assert_whole(ITEMS);
}

static void put_all_pairs(sdbs_table *writer, const char *value)
{
    static char names[SDBS_MAX_PAIRS][8];
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    for (int i = 0; i < SDBS_MAX_PAIRS; i++) {
        snprintf(names[i], sizeof(names[i]), "%s%d", value, i);
        attrs[i] = (sdbs_attr)SDBS_ATTR(names[i], value);
    }
    assert_int_equal(sdbs_table_delete_item(writer, "full", NULL, NULL), SDBS_OK);
    assert_int_equal(sdbs_table_put(writer, "full", attrs, SDBS_MAX_PAIRS, NULL, NULL), SDBS_OK);
}

static bool replace_pairs_once_copied(const sdbs_split_progress *progress, void *data)
{
    bool *is_done = data;

    if (!*is_done && progress->split->round == 2) {
        put_all_pairs(table, "y");
        SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "DeleteAttributes", .times = 2);
        *is_done = true;
    }
    return true;
}

TEST(an_item_at_the_limit_of_pairs_can_have_them_all_replaced)
{
    sdbs_item *item = NULL;
    bool is_done = false;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    put_all_pairs(table, "x");
    OK(sdbs_table_reshard(
        table, 2,
        SDBS_MIGRATION_OPTIONS(.on_progress = replace_pairs_once_copied, .data = &is_done), &err));
    OK(sdbs_table_get(&item, table, "full", NULL, &err));
    assert_int_equal(sdbs_item_attr_count(item), SDBS_MAX_PAIRS);
    assert_string_equal(sdbs_item_value(item, "y255"), "y");
    sdbs_item_free(item);
}

static bool write_around_the_library(const sdbs_split_progress *progress, void *data)
{
    const sdbs_split_phase *phase = data;

    if (progress->split->phase == *phase && progress->split->round >= 2)
        assert_int_equal(
            sdbs_domain_put(client, TABLE "_A", "k5", PAIR("b", "foreign"), NULL, NULL), SDBS_OK);
    return true;
}

TEST(a_write_around_the_library_aborts_it_even_during_the_freeze)
{
    sdbs_split_phase phases[] = {SDBS_SPLIT_COPYING, SDBS_SPLIT_FROZEN};

    prepare_hashed(1);
    for (size_t i = 0; i < COUNT(phases); i++) {
        FAILS(sdbs_table_reshard(table, 8,
                                 SDBS_MIGRATION_OPTIONS(.on_progress = write_around_the_library,
                                                        .data = &phases[i]),
                                 &err),
              SDBS_ERR_ABORTED, "item \"k5\" of domain " TABLE "_A was changed");
        assert_domains(client, "A");
        assert_in_table("k5", "a=1 b=foreign");
        OK(sdbs_table_delete_attrs(table, "k5", PAIR("b", NULL), NULL, &err));
    }
}

TEST(short_pages_are_read_in_ranges)
{
    prepare_hashed(1);
    set_mock("page-items=40");
    sdbs_mock_clear_log(mock);
    OK(sdbs_table_reshard(table, 2, NULL, &err));

    const sdbs_mock_log *log = read_log();
    size_t range_count = 0;
    for (size_t i = 0; i < log->count; i++)
        range_count += strstr(log->requests[i]->expression, "itemName() <= ") != NULL;
    assert_true(range_count >= ITEMS / 40 - 1);
    assert_whole(ITEMS);
}

TEST(retired_tags_merge_and_keep_their_ids)
{
    sdbs_place place;

    prepare_tagged(0);
    OK(sdbs_table_merge(table, (const char *[]){"B", TABLE "_A"}, 2, NULL, &err));
    assert_domains(client, "A.5 C D");
    assert_in_table("1B", "a=1");
    assert_in_table("2A", "a=1");
    OK(sdbs_table_locate(&place, table, "1B", NULL, &err));
    assert_string_equal(place.domain, TABLE "_A.5");

    OK(sdbs_table_split(table, "A.5", NULL, &err));
    OK(sdbs_table_rotate(table, "C", NULL, &err));
    insert(table, "1");
    assert_active("D,E");
    assert_whole(21);
}

TEST(a_tagged_table_gains_tags_or_retires_its_fullest)
{
    create_table(3);
    OK(sdbs_table_put(table, insert(table, "1").text, PAIR("b", "more"), NULL, &err));
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    assert_active("A,C");
    OK(sdbs_table_reshard(table, 4, NULL, &err));
    assert_active("A,C,D,E");
    assert_unchanged("A B C D E");
    assert_in_table("1B", "a=1 b=more");
}

static void grow_meanwhile(const sdbs_migration_plan *plan, void *data)
{
    (void)plan;
    assert_int_equal(sdbs_table_grow(data, 2, NULL, NULL), SDBS_OK);
}

TEST(tags_that_another_adds_meanwhile_count_towards_the_number)
{
    create_table(1);

    sdbs_table *rival = open_table();
    OK(sdbs_table_reshard(table, 4,
                          SDBS_MIGRATION_OPTIONS(.on_plan = grow_meanwhile, .data = rival), &err));
    assert_active("A,B,C,D");
    sdbs_table_close(rival);
}

/* Returns a client whose own endpoint is the far location. */
static sdbs_client *start_far_location(void)
{
    sdbs_client *far_client = NULL;

    assert_true(sdbs_mock_start(&far_mock, SDBS_MOCK_SETTINGS("credentials=far:other"), NULL));

    const sdbs_location far = {"far", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(far_mock),
                                                          .proxy = "", .access_key_id = "far",
                                                          .secret_access_key = "other")};
    OK(sdbs_client_open(&far_client, far.options, &err));
    replace_client((sdbs_client_options){.locations = &far, .location_count = 1});
    return far_client;
}

TEST(a_table_moves_whole_and_then_grows_there)
{
    sdbs_client *far_client = start_far_location();

    prepare_tagged(0);
    OK(sdbs_table_move(table, (const char *[]){"C"}, 1, SDBS_MIGRATION_OPTIONS(.location = "far"),
                       &err));
    assert_domains(client, "A B D");
    OK(sdbs_table_move(table, NULL, 0, SDBS_MIGRATION_OPTIONS(.location = "far"), &err));
    OK(sdbs_table_grow(table, 1, NULL, &err));
    assert_domains(client, "");
    assert_domains(far_client, "A.12-1 B.12-2 C.5 D.12-3 E");
    assert_whole(20);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    assert_domains(far_client, "");
    sdbs_client_close(far_client);
    sdbs_mock_stop(far_mock);
}

/* No `maintain` looks there afterwards. Only what it would have deleted goes. */
TEST(a_table_that_leaves_a_location_deletes_its_empty_leftovers)
{
    static const char *const others[] = {TABLE "_A.1", TABLE "_A.1.log", TABLE "_A.99",
                                         TABLE "_BAK.1"};
    sdbs_client *far_client = start_far_location();

    create_table(2);
    for (size_t i = 0; i < COUNT(others); i++)
        OK(sdbs_domain_create(client, others[i], NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A.1", "theirs", PAIR("a", "1"), NULL, &err));
    OK(sdbs_table_move(table, (const char *[]){"A"}, 1, SDBS_MIGRATION_OPTIONS(.location = "far"),
                       &err));
    assert_domains(client, "A.1 A.1.log A.99 B BAK.1");
    OK(sdbs_table_move(table, NULL, 0, SDBS_MIGRATION_OPTIONS(.location = "far"), &err));
    assert_domains(client, "A.1 A.99 BAK.1");
    sdbs_client_close(far_client);
    sdbs_mock_stop(far_mock);
}

TEST(it_leaves_even_if_it_may_not_list_them)
{
    sdbs_client *far_client = start_far_location();

    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .action = "ListDomains", .http_status = 403,
           .times = SIZE_MAX,
           .body = "<Response><Errors><Error><Code>AuthorizationFailure</Code></Error></Errors>"
                   "</Response>");
    OK(sdbs_table_move(table, NULL, 0, SDBS_MIGRATION_OPTIONS(.location = "far"), &err));
    assert_false(domain_exists(TABLE "_A"));
    sdbs_client_close(far_client);
    sdbs_mock_stop(far_mock);
}

static void note_number(const sdbs_bulk_result *result, void *data)
{
    uint64_t *highest = data;

    assert_int_equal(result->status, SDBS_OK);
    if (result->id->number > *highest)
        *highest = result->id->number;
}

/* The migrator stalls here, so the writer ends the freeze by aborting. */
static bool insert_while_frozen(const sdbs_split_progress *progress, void *data)
{
    sdbs_bulk *bulk = NULL;

    if (progress->split->phase != SDBS_SPLIT_FROZEN || *(uint64_t *)data > 0)
        return true;
    assert_int_equal(
        sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(note_number, data, .max_pending = 4), NULL),
        SDBS_OK);
    for (int i = 0; i < 20; i++)
        assert_int_equal(sdbs_bulk_insert(bulk, PAIR("a", "1"), NULL), SDBS_OK);
    assert_int_equal(sdbs_bulk_flush(bulk, NULL), SDBS_OK);
    sdbs_bulk_close(bulk);
    return true;
}

/* The frozen domains' own queues are empty, which is no room for another number to find. */
TEST(bulk_inserts_wait_out_a_freeze_of_every_active_tag)
{
    const sdbs_location alias = {"alias", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock),
                                                              .proxy = "", .access_key_id = KEY,
                                                              .secret_access_key = SECRET,
                                                              .session_token = TOKEN)};
    uint64_t highest = 0;

    replace_client((sdbs_client_options){.locations = &alias, .location_count = 1});
    create_table(2);
    FAILS(sdbs_table_move(table, NULL, 0,
                          SDBS_MIGRATION_OPTIONS(.location = "alias",
                                                 .on_progress = insert_while_frozen,
                                                 .data = &highest),
                          &err),
          SDBS_ERR_ABORTED, "");
    assert_in_range(highest, 20, 40); /* after the freeze, a few skip a full queue */
}

static void describe_plan(const sdbs_migration_plan *plan, void *data)
{
    int used =
        snprintf(plan_text, sizeof(plan_text), "%zu needed, %d to copy%s:", plan->domains_needed,
                 (int)plan->items_to_copy, plan->changes_format ? ", format 2" : "");

    for (size_t i = 0; i < plan->domain_count; i++) {
        const sdbs_planned_domain *domain = plan->domains[i];

        used += snprintf(plan_text + used, sizeof(plan_text) - (size_t)used, " %s %s %s %d;",
                         domain->domain + strlen(TABLE "_"), sdbs_domain_fate_name(domain->fate),
                         domain->leaves, (int)domain->items);
    }
    *(uint64_t *)data = plan->seconds;
}

TEST(a_dry_run_only_reads)
{
    uint64_t seconds = 0;
    const sdbs_migration_options *dry =
        SDBS_MIGRATION_OPTIONS(.dry_run = true, .on_plan = describe_plan, .data = &seconds);

    prepare_hashed(1);
    sdbs_mock_clear_log(mock);
    OK(sdbs_table_reshard(table, 2, dry, &err));
    assert_string_equal(plan_text, "3 needed, 300 to copy, format 2: A deleted / 300; "
                                   "A.3-1 new /0 150; A.3-2 new /1 150;");
    assert_in_range(seconds, 10, 12);
    OK(sdbs_table_split(table, "A", dry, &err));
    assert_string_equal(plan_text, "2 needed, 150 to copy: A shrunk /0 150; A.3 new /1 150;");
    assert_int_equal(count_requests("PutAttributes", NULL) + count_requests("CreateDomain", NULL) +
                         count_requests("DeleteDomain", NULL),
                     0);
}

TEST(bad_input_is_refused_before_anything_changes)
{
    const char *const retired[] = {"A", "B"};

    prepare_tagged(50);
    FAILS(sdbs_table_merge(table, (const char *[]){"A", "Z"}, 2, NULL, &err), SDBS_ERR_INVALID,
          "has no domain \"Z\"");
    FAILS(sdbs_table_merge(table, (const char *[]){"A", "A"}, 2, NULL, &err), SDBS_ERR_INVALID,
          "named twice");
    FAILS(sdbs_table_merge(table, retired, 1, NULL, &err), SDBS_ERR_INVALID, "two domains or more");
    FAILS(sdbs_table_merge(table, (const char *[]){"A", "C"}, 2, NULL, &err), SDBS_ERR_INVALID,
          "tag C is active");
    FAILS(sdbs_table_merge(table, retired, 2, NULL, &err), SDBS_ERR_DOMAIN_FULL, "would not fit");
    FAILS(sdbs_table_move(table, NULL, 0, NULL, &err), SDBS_ERR_INVALID, "needs a location");
    FAILS(sdbs_table_move(table, NULL, 0, SDBS_MIGRATION_OPTIONS(.location = "nowhere"), &err),
          SDBS_ERR_CONFIG, "nowhere");
    FAILS(sdbs_table_reshard(table, 0, NULL, &err), SDBS_ERR_INVALID, "from 1 to");

    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.capacity = 5000), NULL, &err));
    set_mock("max-domains=7");
    FAILS(sdbs_table_merge(table, retired, 2, NULL, &err), SDBS_ERR_DOMAIN_QUOTA,
          "needs 2 more domains");
    set_mock("max-domains=250");
    OK(sdbs_domain_put(client, TABLE "_B", "notes", PAIR("a", "1"), NULL, &err));
    FAILS(sdbs_table_merge(table, retired, 2, NULL, &err), SDBS_ERR_BAD_ID,
          "\"notes\", which is no ID");
    OK(sdbs_domain_put(client, TABLE "_B", "2A", PAIR("a", "2"), NULL, &err));
    FAILS(sdbs_table_merge(table, retired, 2, NULL, &err), SDBS_ERR_BAD_ID,
          "belongs in " TABLE "_A");
    assert_unchanged("A B C D");
}

TEST(a_cursor_in_name_order_goes_on_across_it)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    sdbs_status status = SDBS_OK;
    int count = 0;

    prepare_hashed(4);
    set_mock("page-items=10");
    OK(sdbs_table_scan(&cursor, table, NULL, &err));
    while ((status = sdbs_cursor_next(&item, cursor, &err)) == SDBS_OK) {
        if (++count == 50)
            OK(sdbs_table_reshard(table, 3, NULL, &err));
    }
    assert_int_equal(status, SDBS_DONE);
    assert_int_equal(count, ITEMS);
    sdbs_cursor_close(cursor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_hashed_table_goes_to_any_count_and_back),
        CASE(each_new_domain_has_a_deadline_of_its_own),
        CASE(a_domain_that_is_already_right_stays),
        CASE(changes_through_the_library_arrive_and_raise_no_alarm),
        CASE(an_item_at_the_limit_of_pairs_can_have_them_all_replaced),
        CASE(a_write_around_the_library_aborts_it_even_during_the_freeze),
        CASE(short_pages_are_read_in_ranges),
        CASE(retired_tags_merge_and_keep_their_ids),
        CASE(a_tagged_table_gains_tags_or_retires_its_fullest),
        CASE(tags_that_another_adds_meanwhile_count_towards_the_number),
        CASE(a_table_moves_whole_and_then_grows_there),
        CASE(a_table_that_leaves_a_location_deletes_its_empty_leftovers),
        CASE(it_leaves_even_if_it_may_not_list_them),
        CASE(bulk_inserts_wait_out_a_freeze_of_every_active_tag),
        CASE(a_dry_run_only_reads),
        CASE(bad_input_is_refused_before_anything_changes),
        CASE(a_cursor_in_name_order_goes_on_across_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
