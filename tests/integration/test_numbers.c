/* Where the numbers of new items come from. */
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

TEST(one_shot_handles_leave_no_gaps)
{
    static const char *const ids[] = {"1B", "2C", "3A", "4B", "5C"};

    create_table(3);
    for (size_t i = 0; i < COUNT(ids); i++) {
        sdbs_table *handle = open_table();

        assert_string_equal(insert(handle, "x").text, ids[i]);
        sdbs_table_close(handle);
    }
}

TEST(a_busy_handle_seldom_asks_the_counter)
{
    create_table(3);
    for (uint64_t number = 1; number <= 500; number++)
        assert_int_equal(insert(table, "x").number, number);
    assert_in_range(count_requests("PutAttributes", "sdbshard"), 2, 6);
}

TEST(a_block_whose_reply_was_lost_is_not_used)
{
    create_table(1);
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .domain = "sdbshard");
    assert_string_equal(insert(table, "x").text, "2A");
}

TEST(a_put_cannot_run_ahead_of_the_counter)
{
    create_table(1);
    FAILS(sdbs_table_put(table, "1A", PAIR("a", "1"), NULL, &err), SDBS_ERR_BAD_ID, "counter");

    sdbs_table *other = open_table();
    insert(other, "x");
    sdbs_table_close(other);
    OK(sdbs_table_put(table, "1A", PAIR("a", "1"), NULL, &err));
}

TEST(own_numbers_and_the_counter_do_not_mix)
{
    sdbs_table *own = NULL;
    sdbs_id id;

    create_table(3);
    FAILS(sdbs_table_insert_numbered(&id, table, 7, PAIR("a", "1"), NULL, &err), SDBS_ERR_INVALID,
          "counter");
    OK(sdbs_table_open(&own, client, "own",
                       SDBS_TABLE_OPTIONS(.create = true, .domains = 3, .own_ids = true), &err));
    FAILS(sdbs_table_insert(&id, own, PAIR("a", "1"), NULL, &err), SDBS_ERR_INVALID, "own IDs");
    OK(sdbs_table_insert_numbered(&id, own, UINT64_MAX, PAIR("a", "1"), NULL, &err));
    assert_stored("own_A", "18446744073709551615A", "a=1");
    OK(sdbs_table_insert_numbered(&id, own, 0, PAIR("a", "2"), NULL, &err));
    assert_stored("own_A", "0A", "a=2");
    sdbs_table_close(own);
}

/* The mock's thread does not survive the fork, but the parent's goes on serving the child. */
TEST(the_child_of_a_fork_takes_numbers_of_its_own)
{
    uint64_t childs = 0;
    int ends[2];

    create_table(1);
    for (int i = 0; i < 2; i++)
        insert(table, "before");
    assert_int_equal(pipe(ends), 0);
    sleep_ms(300); /* for that thread to leave the allocator, which ASan does not lock for a fork */

    pid_t child = fork();
    if (child == 0) {
        sdbs_id id;

        alarm(60);
        _exit(sdbs_table_insert(&id, table, PAIR("a", "child"), NULL, NULL) < 0 ||
              write(ends[1], &id.number, sizeof(id.number)) < 0);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &childs, sizeof(childs)), sizeof(childs));
    close(ends[0]);
    assert_int_equal(waitpid(child, NULL, 0), child);

    assert_int_equal(insert(table, "after").number, 3);
    assert_true(childs > 3);
    assert_int_equal(table_item_count(), 4);
}

/* The child inherits the handle to the index. */
TEST(the_child_of_a_fork_takes_claims_for_its_own_numbers)
{
    int fate = 0;
    sdbs_id id;

    create_table(1);
    OK(sdbs_table_create_index(table, "a", NULL, &err));
    insert(table, "before");
    sleep_ms(300);

    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(sdbs_table_insert(&id, table, PAIR("a", "child"), NULL, NULL) < 0 ||
              sdbs_table_insert(&id, table, PAIR("a", "before"), NULL, NULL) != SDBS_ERR_DUPLICATE);
    }
    assert_int_equal(waitpid(child, &fate, 0), child);
    assert_int_equal(fate, 0);
    FAILS(sdbs_table_insert(&id, table, PAIR("a", "child"), NULL, &err), SDBS_ERR_DUPLICATE, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(one_shot_handles_leave_no_gaps),
        CASE(a_busy_handle_seldom_asks_the_counter),
        CASE(a_block_whose_reply_was_lost_is_not_used),
        CASE(the_child_of_a_fork_takes_claims_for_its_own_numbers),
        CASE(a_put_cannot_run_ahead_of_the_counter),
        CASE(own_numbers_and_the_counter_do_not_mix),
        CASE(the_child_of_a_fork_takes_numbers_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
