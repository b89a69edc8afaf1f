/* Rebuilding a table's layout from its items (D4). It runs on virtual time only. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "support/seeded.h"

#define CATALOG "sdbshard"
#define LAYOUT "table:" TABLE
#define LIST(...) ((const char *const[]){__VA_ARGS__})
#define HASHED SDBS_TABLE_OPTIONS(.kind = SDBS_TABLE_HASHED)

enum {
    MAX_IDS = 400,
    ID_BYTES = 48
};

static const char *const both_locations[] = {"", "far"};
static sdbs_mock *far_mock;
static char ids[MAX_IDS][ID_BYTES];
static size_t id_count;
static unsigned serial;

static int set_up(void **state)
{
    fixture_set_up(state);
    assert_true(sdbs_mock_start(&far_mock, NULL, NULL));

    const sdbs_location far = {"far", SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(far_mock),
                                                          .proxy = "", .access_key_id = "test",
                                                          .secret_access_key = "test")};
    replace_client((sdbs_client_options){.locations = &far, .location_count = 1});
    id_count = serial = 0;
    return 0;
}

static int tear_down(void **state)
{
    sdbs_mock_stop(far_mock);
    return fixture_tear_down(state);
}

#define FAR_CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void add_items(size_t count)
{
    for (; count > 0; count--) {
        char text[ID_BYTES];
        sdbs_id id;

        assert_true(id_count < MAX_IDS);
        snprintf(text, sizeof(text), "user%u@example.com", serial++);
        if (sdbs_table_kind_of(table) == SDBS_TABLE_HASHED) {
            OK(sdbs_table_put(table, text, PAIR("a", text), NULL, &err));
        } else {
            id = insert(table, text);
            assert_true(id.length < sizeof(text));
            memcpy(text, id.text, id.length + 1);
        }
        for (size_t i = 0; i < id_count; i++)
            assert_string_not_equal(ids[i], text);
        memcpy(ids[id_count++], text, sizeof(text));
    }
}

static void lose_layout(void)
{
    OK(sdbs_domain_delete_item(client, CATALOG, LAYOUT, NULL, &err));
}

static void damage_layout(void)
{
    OK(sdbs_domain_put(client, CATALOG, LAYOUT, PAIR("y", "z"), NULL, &err));
}

static sdbs_status recover(const sdbs_table_options *settings, const sdbs_recover_options *options)
{
    return sdbs_table_recover(client, TABLE, settings, options, &err);
}

/* On a new handle: every item reads back, and nothing else does. */
static void assert_whole(void)
{
    sdbs_table_close(table);
    table = open_table();
    assert_int_equal(sdbs_table_format(table), 2);
    for (size_t i = 0; i < id_count; i++) {
        sdbs_item *item = NULL;

        OK(sdbs_table_get(&item, table, ids[i], NULL, &err));
        sdbs_item_free(item);
    }
    assert_int_equal(table_item_count(), id_count);
}

static sdbs_table_info *status(void)
{
    sdbs_table_info *info = NULL;

    OK(sdbs_table_status(&info, table, NULL, &err));
    return info;
}

static void assert_leaves(const char *wanted)
{
    sdbs_table_info *info = status();
    char text[512] = "";

    for (size_t i = 0; i < info->shard_count; i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i ? " " : "",
                 info->shards[i]->leaves);
    sdbs_table_info_free(info);
    assert_string_equal(text, wanted);
}

static void assert_auto_grow(size_t wanted)
{
    sdbs_table_info *info = status();

    assert_int_equal(info->auto_grow, wanted);
    sdbs_table_info_free(info);
}

static void make_domain(const char *domain, const char *item)
{
    OK(sdbs_domain_create(client, domain, NULL, &err));
    if (item)
        OK(sdbs_domain_put(client, domain, item, PAIR("a", "1"), NULL, &err));
}

TEST(a_rotated_and_split_table_comes_back_as_it_was)
{
    create_table(3);
    add_items(30);
    OK(sdbs_table_split(table, "A", NULL, &err));
    OK(sdbs_table_rotate(table, "B", NULL, &err));
    add_items(10);
    OK(sdbs_table_grow(table, 1, NULL, &err));
    OK(sdbs_domain_drop(client, CATALOG, NULL, &err));

    OK(recover(NULL, SDBS_RECOVER_OPTIONS(.active = "A,C,D")));
    assert_whole();
    assert_leaves("A/0 A/1 B C D E");
    assert_active("A,C,D");
}

TEST(a_tag_that_was_retired_long_ago_stays_retired)
{
    make_domain(TABLE "_A", "90A");
    make_domain(TABLE "_B", "1B");
    make_domain(TABLE "_C", "91C");
    make_domain(TABLE "_BAK", NULL);
    FAILS(recover(NULL, SDBS_RECOVER_OPTIONS(.next_number = 91)), SDBS_ERR_INVALID, "above 91");
    OK(recover(NULL, NULL));
    table = open_table();
    assert_active("A,C");
    assert_string_equal(insert(table, "1").text, "92A");
}

TEST(a_sound_layout_is_left_alone)
{
    create_table(2);
    add_items(4);
    make_domain(TABLE "_C", NULL);
    make_domain(TABLE "_A", "misplaced");
    sdbs_mock_clear_log(mock);
    FAILS(recover(NULL, NULL), SDBS_ERR_EXISTS, "sound and matches");
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(count_requests("DeleteAttributes", NULL), 0);

    OK(sdbs_domain_delete_attrs(client, CATALOG, LAYOUT, PAIR("format", NULL), NULL, &err));
    OK(sdbs_domain_put(client, CATALOG, LAYOUT, PAIR("format", "3"), NULL, &err));
    FAILS(recover(NULL, NULL), SDBS_ERR_BAD_LAYOUT, "upgrade");
}

static void note_plan(const sdbs_recovery_plan *plan, void *data)
{
    char *text = data;

    for (size_t i = 0; i < plan->domain_count; i++)
        snprintf(text + strlen(text), 256 - strlen(text), "%s %s %s; ", plan->domains[i]->domain,
                 sdbs_domain_fate_name(plan->domains[i]->fate), plan->domains[i]->leaves);
}

TEST(a_dry_run_changes_nothing_and_versions_go_on_above_every_name)
{
    char plan[256] = "";

    make_domain(TABLE "_A", "1A");
    make_domain(TABLE "_A.7", NULL);
    make_domain(TABLE "_A.41.log", "1A");
    make_domain(TABLE "_C", "2C");
    FAILS(recover(NULL, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "tag B");
    OK(recover(NULL, SDBS_RECOVER_OPTIONS(.allow_gaps = true, .dry_run = true, .on_plan = note_plan,
                                          .data = plan)));
    assert_string_equal(plan, TABLE "_A kept A; " TABLE "_A.7 released ; " TABLE "_C kept C; " TABLE
                                    "_B.42 new B; ");
    assert_false(domain_exists(CATALOG) || domain_exists(TABLE "_B.42"));

    OK(recover(NULL, SDBS_RECOVER_OPTIONS(.allow_gaps = true)));
    table = open_table();
    OK(sdbs_table_put(table, "1B", PAIR("a", "1"), NULL, &err));
    assert_stored(TABLE "_B.42", "1B", "a=1");
}

TEST(a_damaged_layout_lends_its_settings)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY,
                                           .key = "a",
                                           .domains = 2,
                                           .capacity = 12345,
                                           .locations = both_locations,
                                           .location_count = 2});
    add_items(20);
    OK(sdbs_table_mark_restoring(table, "half", NULL, &err));
    OK(sdbs_domain_put(client, CATALOG, LAYOUT,
                       ATTRS(SDBS_ATTR("active", "?"), SDBS_ATTR("y", "z")), NULL, &err));
    OK(recover(NULL, NULL));
    assert_whole();
    add_items(1);

    sdbs_table_info *info = status();
    assert_int_equal(info->capacity, 12345);
    assert_int_equal(info->lease_ms, LEASE_MS);
    sdbs_table_info_free(info);
    assert_int_equal(domain_item_count(CATALOG), 2); /* the old counter is gone */

    sdbs_table_shape *shape = NULL;
    OK(sdbs_table_shape_of(&shape, table, NULL, &err));
    assert_string_equal(shape->restoring, "half");
    sdbs_table_shape_free(shape);
}

TEST(auto_grow_outlives_a_damaged_layout_and_an_old_one)
{
    create_table(1);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.auto_grow = 16), NULL, &err));
    damage_layout();
    OK(recover(NULL, NULL));
    assert_whole();
    assert_auto_grow(16);

    make_domain(TABLE "_B", "0B");
    snprintf(ids[id_count++], ID_BYTES, "0B");
    OK(recover(NULL, NULL));
    assert_whole();
    assert_auto_grow(16);
}

TEST(the_old_throttling_reports_are_removed)
{
    sdbs_item *layout = NULL;
    char reports[64];

    create_table(1);
    OK(sdbs_domain_get(&layout, client, CATALOG, LAYOUT, NULL, &err));
    snprintf(reports, sizeof(reports), "throttling:%.32s", sdbs_item_value(layout, "version"));
    sdbs_item_free(layout);
    make_domain(CATALOG, reports);
    damage_layout();
    OK(recover(NULL, NULL));
    assert_int_equal(domain_item_count(CATALOG), 2); /* the new layout and counter */
}

TEST(a_sound_layout_is_not_replaced_by_one_that_lacks_a_location)
{
    create_table_with((sdbs_table_options){
        .kind = SDBS_TABLE_HASHED, .domains = 2, .locations = both_locations, .location_count = 2});
    add_items(10);
    FAILS(recover(SDBS_TABLE_OPTIONS(.locations = both_locations, .location_count = 1), NULL),
          SDBS_ERR_NO_SUCH_DOMAIN, TABLE "_B at far");
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(table_item_count(), id_count);
}

TEST(a_damaged_layout_shows_that_the_last_tag_is_missing)
{
    create_table(3);
    add_items(6);
    damage_layout();
    OK(sdbs_domain_drop(client, TABLE "_C", NULL, &err));
    FAILS(recover(NULL, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "tag C");
    OK(recover(NULL, SDBS_RECOVER_OPTIONS(.allow_gaps = true)));
}

TEST(an_old_copy_of_the_layout_may_name_domains_that_have_gone)
{
    sdbs_item *copy = NULL;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
    add_items(20);
    OK(sdbs_domain_get(&copy, client, CATALOG, LAYOUT, NULL, &err));
    OK(sdbs_table_reshard(table, 3, NULL, &err));
    lose_layout();
    OK(sdbs_domain_put(client, CATALOG, LAYOUT, sdbs_item_attrs(copy), sdbs_item_attr_count(copy),
                       NULL, &err));
    sdbs_item_free(copy);
    OK(recover(NULL, NULL));
    assert_whole();
}

TEST(an_adopted_domain_that_has_left_does_not_make_a_layout_unsound)
{
    make_domain(TABLE "_A", NULL);
    OK(sdbs_table_adopt_hashed(client, TABLE, LIST(TABLE "_A"), 1, NULL, NULL, &err));
    table = open_table();
    add_items(20);
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    FAILS(recover(NULL, NULL), SDBS_ERR_EXISTS, "sound and matches");
}

static void insert_until_refused(void *data)
{
    sdbs_id id;

    while (id_count < MAX_IDS &&
           sdbs_table_insert(&id, data, PAIR("a", "1"), NULL, NULL) == SDBS_OK) {
        snprintf(ids[id_count++], ID_BYTES, "%.40s", id.text);
        sleep_ms(100);
    }
}

/* Its layout is sound, but does not know tag B. */
TEST(old_handles_stop_before_the_items_are_counted)
{
    create_table(1);
    add_items(8); /* so that the handle has numbers left */
    make_domain(TABLE "_B", "0B");
    snprintf(ids[id_count++], ID_BYTES, "0B");

    test_thread *writer = start_thread(insert_until_refused, table);
    OK(recover(NULL, NULL));
    join_thread(writer);
    assert_in_range(id_count, 11, MAX_IDS / 2);
    FAILS(sdbs_table_put(table, ids[0], PAIR("a", "2"), NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "");
    assert_whole();
    add_items(30);
}

TEST(so_do_they_when_the_layout_is_lost)
{
    create_table(1);
    add_items(8); /* so that the handle has numbers left */
    lose_layout();

    test_thread *writer = start_thread(insert_until_refused, table);
    OK(recover(NULL, NULL));
    join_thread(writer);
    assert_true(id_count > 9);
    assert_whole();
    add_items(30);
}

TEST(a_lost_counter_is_rebuilt)
{
    sdbs_item *layout = NULL;
    char counter[64];

    create_table(2);
    add_items(5);
    OK(sdbs_domain_get(&layout, client, CATALOG, LAYOUT, NULL, &err));
    snprintf(counter, sizeof(counter), "counter:%.32s", sdbs_item_value(layout, "version"));
    sdbs_item_free(layout);
    OK(sdbs_domain_delete_item(client, CATALOG, counter, NULL, &err));
    OK(recover(NULL, NULL));
    assert_whole();
    add_items(5);
}

TEST(two_domains_with_items_of_one_leaf_are_refused)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    add_items(20);
    lose_layout();
    make_domain(TABLE "_A.5", ids[0]);
    FAILS(recover(HASHED, NULL), SDBS_ERR_BAD_LAYOUT, TABLE "_A is the older");
    assert_contains(sdbs_error_message(err), ids[0]);
    make_domain(TABLE "_A.5.log", NULL);
    FAILS(recover(HASHED, NULL), SDBS_ERR_BAD_LAYOUT, "never switched");

    OK(sdbs_domain_delete_item(client, TABLE "_A", ids[0], NULL, &err)); /* no name is in both */
    FAILS(recover(HASHED, NULL), SDBS_ERR_BAD_LAYOUT, "hold items of one leaf");
    make_domain(TABLE "_A", ids[0]);
    OK(recover(HASHED, SDBS_RECOVER_OPTIONS(.ignored = LIST(TABLE "_A.5"), .ignored_count = 1)));
    assert_whole();
}

TEST(empty_domains_get_their_leaves_back)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 4});
    add_items(1);
    make_domain(TABLE "_BAK", NULL);
    lose_layout();
    OK(recover(HASHED, NULL));
    assert_whole();
    assert_leaves("/00 /01 /10 /11");

    lose_layout();
    make_domain(TABLE "_D", "1");
    OK(sdbs_domain_drop(client, TABLE "_C", NULL, &err));
    FAILS(recover(HASHED, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "only 3 of the first 4");
}

static bool lose_layout_when_frozen(const sdbs_split_progress *progress, void *data)
{
    bool *is_lost = data;

    if (progress->split->phase == SDBS_SPLIT_FROZEN && !*is_lost) {
        sdbs_client *other = open_client((sdbs_client_options){0});

        *is_lost = sdbs_domain_delete_item(other, CATALOG, LAYOUT, NULL, NULL) == SDBS_OK;
        sdbs_client_close(other);
    }
    return true;
}

TEST(a_migration_that_lost_its_layout_is_left_out)
{
    bool is_lost = false;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    add_items(20);
    FAILS(sdbs_table_split(
              table, "A",
              SDBS_SPLIT_OPTIONS(.on_progress = lose_layout_when_frozen, .data = &is_lost), &err),
          SDBS_ERR_NO_SUCH_TABLE, "");
    FAILS(recover(HASHED, NULL), SDBS_ERR_BAD_LAYOUT, "made " TABLE "_A.3 still has a journal");
    OK(recover(HASHED, SDBS_RECOVER_OPTIONS(.ignored = LIST(TABLE "_A.3"), .ignored_count = 1)));
    assert_whole();
    OK(sdbs_table_split(table, "A", NULL, &err));
    assert_whole();
}

TEST(it_says_what_to_pass)
{
    FAILS(recover(NULL, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "--from");
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY,
                                           .key = "a",
                                           .domains = 2,
                                           .random_ids = true,
                                           .locations = both_locations,
                                           .location_count = 2});
    add_items(160);
    lose_layout();

    sdbs_table_options settings = {sizeof(settings)};
    FAILS(recover(&settings, NULL), SDBS_ERR_BAD_ID, "--hash or --hash-by");
    settings.kind = SDBS_TABLE_HASHED_BY;
    settings.key = "b";
    FAILS(recover(&settings, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "--locations");
    settings.locations = both_locations;
    settings.location_count = 2;
    FAILS(recover(&settings, NULL), SDBS_ERR_INVALID, "--random-ids");
    settings.random_ids = true;
    FAILS(recover(&settings, NULL), SDBS_ERR_INVALID, "the attribute whose value follows the @");
    settings.key = "a";
    OK(recover(&settings, NULL));
    assert_whole();
}

TEST(an_adopted_domain_is_named_or_remembered)
{
    const sdbs_recover_options *from =
        SDBS_RECOVER_OPTIONS(.adopted = LIST(DOMAIN), .adopted_count = 1);

    OK(sdbs_table_adopt_hashed(client, TABLE, from->adopted, 1, NULL, NULL, &err));
    table = open_table();
    add_items(160);
    OK(sdbs_table_split(table, DOMAIN, NULL, &err));
    OK(sdbs_domain_delete_attrs(client, CATALOG, LAYOUT, PAIR("version", NULL), NULL, &err));
    OK(recover(NULL, NULL));
    assert_whole();

    lose_layout();
    FAILS(recover(HASHED, NULL), SDBS_ERR_NO_SUCH_DOMAIN, "leaf /0");
    FAILS(recover(NULL, from), SDBS_ERR_INVALID, "add --hash");
    OK(recover(HASHED, from));
    assert_whole();
    assert_leaves("/0 /1");

    OK(sdbs_table_reshard(table, 3, NULL, &err));
    assert_true(domain_exists(DOMAIN));
    lose_layout();
    FAILS(recover(HASHED, from), SDBS_ERR_BAD_LAYOUT, DOMAIN " is the older");
}

static void delete_some(uint64_t *seed)
{
    size_t one_kept_in = 1 + draw_below(seed, 8);

    for (size_t i = id_count; i-- > 0;) {
        if (draw_below(seed, one_kept_in) == 0)
            continue;
        OK(sdbs_table_delete_item(table, ids[i], NULL, &err));
        memmove(ids[i], ids[--id_count], ID_BYTES);
    }
}

static void reshape(uint64_t *seed)
{
    sdbs_table_info *info = status();
    const sdbs_shard_info *one = info->shards[draw_below(seed, info->shard_count)];
    const sdbs_shard_info *other = info->shards[draw_below(seed, info->shard_count)];
    bool is_tagged = sdbs_table_kind_of(table) == SDBS_TABLE_TAGGED;
    size_t choice = draw_below(seed, 6);

    if (choice >= 4 && one != other && !(is_tagged && (one->active || other->active)))
        OK(sdbs_table_merge(table, LIST(one->domain, other->domain), 2, NULL, &err));
    else if (choice >= 3 && is_tagged)
        OK(sdbs_table_rotate(table, one->tag, NULL, &err));
    else if (choice >= 2)
        OK(sdbs_table_reshard(table, 1 + draw_below(seed, 7), NULL, &err));
    else if (choice == 1)
        OK(sdbs_table_move(table, &one->domain, 1,
                           SDBS_MIGRATION_OPTIONS(.location = *one->location ? "" : "far"), &err));
    else
        OK(sdbs_table_split(table, one->domain, NULL, &err));
    sdbs_table_info_free(info);
}

/* Only a tag that was merged away, and then lost every item, leaves a doubt. */
static void recover_at_random(uint64_t *seed, const sdbs_table_options *settings)
{
    lose_layout();
    set_mock(draw_below(seed, 2) ? "fault=503=0.2" : "fault=503=0");
    set_mock(draw_below(seed, 2) ? "fault=drop-reply=0.1" : "fault=drop-reply=0");
    forget_error();
    if (recover(settings, NULL) < 0) {
        assert_contains(sdbs_error_message(err), "has neither items nor a domain");
        OK(recover(settings, SDBS_RECOVER_OPTIONS(.allow_gaps = true)));
    }
    set_mock("fault=503=0");
    set_mock("fault=drop-reply=0");
}

/* It is recovered twice, so a recovered table must take every kind of change, and recover again. */
static void check_seed(uint64_t seed)
{
    const sdbs_table_kind kind = (sdbs_table_kind)(seed % 4 % 3);
    const sdbs_table_options settings = {sizeof(settings),
                                         .lease_ms = LEASE_MS,
                                         .margin_ms = MARGIN_MS,
                                         .kind = kind,
                                         .key = kind == SDBS_TABLE_HASHED_BY ? "a" : NULL,
                                         .locations = both_locations,
                                         .location_count = 2,
                                         .random_ids = kind != SDBS_TABLE_HASHED && seed % 5 == 0};
    sdbs_table_options first = settings;

    first.domains = (size_t)1 << draw_below(&seed, 3);
    create_table_with(first);
    for (unsigned life = 0; life < 2; life++) {
        for (size_t steps = draw_below(&seed, 7); steps > 0; steps--) {
            add_items(draw_below(&seed, 20));
            reshape(&seed);
        }
        delete_some(&seed);
        recover_at_random(&seed, &settings);
        assert_whole();
        add_items(10);
    }
    assert_whole();
}

/* RECOVERY_SEEDS asks for more of them. */
static void any_table_comes_back_whole(void **state)
{
    const char *wanted = getenv("RECOVERY_SEEDS");
    const uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 16;

    for (uint64_t seed = 1; seed <= count; seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        check_seed(seed);
        tear_down(state);
        set_up(state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAR_CASE(a_rotated_and_split_table_comes_back_as_it_was),
        FAR_CASE(a_tag_that_was_retired_long_ago_stays_retired),
        FAR_CASE(a_sound_layout_is_left_alone),
        FAR_CASE(a_dry_run_changes_nothing_and_versions_go_on_above_every_name),
        FAR_CASE(a_damaged_layout_lends_its_settings),
        FAR_CASE(auto_grow_outlives_a_damaged_layout_and_an_old_one),
        FAR_CASE(the_old_throttling_reports_are_removed),
        FAR_CASE(a_sound_layout_is_not_replaced_by_one_that_lacks_a_location),
        FAR_CASE(a_damaged_layout_shows_that_the_last_tag_is_missing),
        FAR_CASE(an_old_copy_of_the_layout_may_name_domains_that_have_gone),
        FAR_CASE(an_adopted_domain_that_has_left_does_not_make_a_layout_unsound),
        FAR_CASE(old_handles_stop_before_the_items_are_counted),
        FAR_CASE(so_do_they_when_the_layout_is_lost),
        FAR_CASE(a_lost_counter_is_rebuilt),
        FAR_CASE(two_domains_with_items_of_one_leaf_are_refused),
        FAR_CASE(empty_domains_get_their_leaves_back),
        FAR_CASE(a_migration_that_lost_its_layout_is_left_out),
        FAR_CASE(it_says_what_to_pass),
        FAR_CASE(an_adopted_domain_is_named_or_remembered),
        FAR_CASE(any_table_comes_back_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
