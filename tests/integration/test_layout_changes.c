/* Whatever changes a layout says, when it fails, whether the change may have been made. */
#include "fixture.h"

#define CATALOG "sdbshard"

static size_t earlier_puts; /* to the catalog, before the change under test */

static void meet_fault(sdbs_mock_fault_kind kind)
{
    SCRIPT(.kind = kind, .action = "PutAttributes", .domain = CATALOG, .skip = earlier_puts);
}

static void start(void)
{
    earlier_puts = 0;
    replace_client((sdbs_client_options){.max_attempts = 1});
    create_table(1);
}

static void assert_field(const char *name, const char *wanted)
{
    sdbs_item *item = NULL;

    assert_int_equal(sdbs_domain_get(&item, client, CATALOG, "table:" TABLE,
                                     SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), NULL),
                     SDBS_OK);
    assert_string_equal(sdbs_item_value(item, name), wanted);
    sdbs_item_free(item);
}

static sdbs_status set_capacity(void)
{
    return sdbs_table_set(table, SDBS_TABLE_SETTINGS(.capacity = 777), NULL, &err);
}

static sdbs_status drop(void)
{
    return sdbs_table_drop(client, TABLE, NULL, &err);
}

static sdbs_status rotate(void)
{
    return sdbs_table_rotate(table, "A", NULL, &err);
}

static sdbs_status grow(void)
{
    return sdbs_table_grow(table, 2, NULL, &err);
}

static void check_change(sdbs_status (*change)(void), const char *field, const char *after)
{
    meet_fault(SDBS_MOCK_FAULT_503);
    FAILS(change(), SDBS_ERR_THROTTLED, "");
    assert_false(sdbs_error_may_have_applied(err));

    meet_fault(SDBS_MOCK_FAULT_TRUNCATE);
    FAILS(change(), SDBS_ERR_BAD_REPLY, "may have been made");
    assert_true(sdbs_error_may_have_applied(err));
    assert_field(field, after);
}

TEST(every_change_admits_a_lost_reply)
{
    start();
    check_change(set_capacity, "capacity", "777");
    check_change(rotate, "next_tag", "C");
    check_change(grow, "next_tag", "E");
    check_change(drop, "state", "dropping");
}

static sdbs_status create(void)
{
    return sdbs_table_open(&table, client, TABLE, SDBS_TABLE_OPTIONS(.create = true), &err);
}

TEST(so_does_each_step_of_a_creation)
{
    replace_client((sdbs_client_options){.max_attempts = 1});
    earlier_puts = 0;
    check_change(create, "state", "creating");
    earlier_puts = 1; /* the counter */
    check_change(create, "state", "stable");
}

static sdbs_status adopt(void)
{
    return sdbs_table_adopt(client, TABLE, "A", 1, NULL, &err);
}

TEST(so_does_an_adoption)
{
    replace_client((sdbs_client_options){.max_attempts = 1});
    OK(sdbs_domain_create(client, TABLE "_A", NULL, &err));
    earlier_puts = 1; /* the counter */
    check_change(adopt, "state", "stable");
}

TEST(a_rotation_in_doubt_leaves_no_doubt_about_the_insert)
{
    sdbs_id id;

    start();
    insert(table, "1");
    insert(table, "so that a number is at hand");
    fill_domain(TABLE "_A");
    meet_fault(SDBS_MOCK_FAULT_TRUNCATE);
    FAILS(sdbs_table_insert(&id, table, PAIR("a", "2"), NULL, &err), SDBS_ERR_BAD_REPLY,
          "could not be rotated out");
    assert_false(sdbs_error_may_have_applied(err));
    assert_string_equal(id.text, "");
}

static bool saw_route;
static bool saw_rotation;

static void look_for_steps(const sdbs_log_event *event, void *data)
{
    (void)data;
    saw_route = saw_route || strcmp(event->message, "step send_task.route") == 0;
    saw_rotation =
        saw_rotation ||
        strcmp(event->message, "step send_task.on_answer after SDBS_ERR_DOMAIN_FULL") == 0;
}

TEST(the_debug_log_names_the_steps_of_a_rotation)
{
    replace_client((sdbs_client_options){.log = look_for_steps, .log_level = SDBS_LOG_DEBUG});
    create_table(1);
    insert(table, "1");
    assert_true(saw_route);
    assert_false(saw_rotation);
    fill_domain(TABLE "_A");
    insert(table, "2");
    assert_true(saw_rotation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_change_admits_a_lost_reply),
        CASE(so_does_each_step_of_a_creation),
        CASE(so_does_an_adoption),
        CASE(a_rotation_in_doubt_leaves_no_doubt_about_the_insert),
        CASE(the_debug_log_names_the_steps_of_a_rotation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
