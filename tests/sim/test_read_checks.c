/* Each story is allowed until its last step, which the checker must reject. */
#include "check/timeline.h"
#include "story.h"

static void give(sim_op *read, const char *id, sim_state state)
{
    SIM_PUSH(read->rows, (sim_row){item(id), state, read->start, sim_moment_now()});
}

static void give_current(sim_op *read, const char *id)
{
    give(read, id, sim_item_state(item(id)));
}

static sim_op *get(const char *id, sim_state state)
{
    sim_op *read = BEGIN(SIM_GET, item(id));

    give(read, id, state);
    sim_op_end(read, SDBS_OK, NULL);
    return read;
}

static void delete_item(const char *id)
{
    succeed(BEGIN(SIM_DELETE_ITEM, item(id)));
}

/* The items a, b and c, whose ranks go the other way. */
static void put_three(void)
{
    static const char *const ids[] = {"c", "b", "a"};

    for (unsigned rank = 0; rank < COUNT(ids); rank++)
        put(ids[rank])->item->rank = rank;
}

/* Each letter is an ID. */
static sim_op *select_letters(sim_order order, const char *letters, sdbs_status status)
{
    sim_op *select = BEGIN(SIM_SELECT, .order = order);

    for (; *letters; letters++)
        give_current(select, sim_format("%c", *letters));
    sim_op_end(select, status, NULL);
    return select;
}

static void a_lost_write_shows(void **state)
{
    sim_state first = {put("a")->token};

    (void)state;
    get("a", first);
    assert_broken("");
    get("a", (sim_state){0});
    assert_broken("wrong value");
}

static void a_read_may_see_either_side_of_a_write_during_it(void **state)
{
    sim_state first = {put("a")->token};
    sim_op *read = BEGIN(SIM_GET, item("a"));

    (void)state;
    put("a");
    give(read, "a", first);
    give_current(read, "a");
    sim_op_end(read, SDBS_OK, NULL);
    assert_broken("");
    get("a", first);
    assert_broken("wrong value");
}

static void a_deleted_attribute_stays_deleted(void **state)
{
    sim_token token = succeed(BEGIN(SIM_PUT, item("a"), .sets_extra = true))->token;
    sim_token later = put("a")->token;

    (void)state;
    get("a", (sim_state){later, token});
    succeed(BEGIN(SIM_DELETE_EXTRA, item("a")));
    get("a", (sim_state){later});
    assert_broken("");
    get("a", (sim_state){later, token});
    assert_broken("wrong value");
}

static void an_eventual_read_may_be_old_but_not_invented(void **state)
{
    sim_state first = {put("a")->token};

    (void)state;
    delete_item("a");
    get("a", first)->eventual = true;
    assert_broken("");
    get("a", (sim_state){put("b")->token})->eventual = true;
    assert_broken("wrong value");
}

static void a_malformed_row_shows(void **state)
{
    (void)state;
    get("a", (sim_state){put("a")->token})->rows.at[0].malformed = true;
    assert_broken("malformed row");
}

static void a_select_keeps_its_order(void **state)
{
    (void)state;
    put_three();
    select_letters(SIM_BY_ID, "abc", SDBS_DONE);
    select_letters(SIM_BY_RANK, "cba", SDBS_DONE);
    select_letters(SIM_BY_RANK_DESCENDING, "abc", SDBS_DONE);
    select_letters(SIM_UNORDERED, "bac", SDBS_DONE);
    assert_broken("");
    select_letters(SIM_BY_RANK, "cab", SDBS_DONE);
    assert_broken("row out of order");
}

static void a_finished_select_skips_nothing(void **state)
{
    (void)state;
    put_three();
    select_letters(SIM_BY_RANK, "cb", SDBS_ERR_TIMEOUT);
    assert_broken("");
    select_letters(SIM_BY_RANK, "cb", SDBS_DONE);
    assert_broken("skipped row");
}

static void an_unfinished_select_skips_nothing_that_it_has_passed(void **state)
{
    (void)state;
    put_three();
    select_letters(SIM_BY_ID, "ac", SDBS_ERR_TIMEOUT);
    assert_broken("skipped row");
}

static void ties_go_by_id_in_the_same_direction(void **state)
{
    (void)state;
    put("a");
    put("b");
    select_letters(SIM_BY_RANK, "ab", SDBS_DONE);
    select_letters(SIM_BY_RANK_DESCENDING, "ba", SDBS_DONE);
    assert_broken("");
    select_letters(SIM_BY_RANK_DESCENDING, "ab", SDBS_DONE);
    assert_broken("row out of order");
}

static void a_select_is_never_stale(void **state)
{
    (void)state;
    select_letters(SIM_BY_ID, "", SDBS_ERR_STALE_CURSOR);
    select_letters(SIM_BY_RANK, "", SDBS_ERR_STALE_CURSOR);
    assert_broken("needless failure, needless failure");
}

static void a_select_may_miss_an_item_that_was_away(void **state)
{
    (void)state;
    put("a");

    sim_op *select = BEGIN(SIM_SELECT, .order = SIM_BY_ID);
    delete_item("a");
    put("a");
    sim_op_end(select, SDBS_DONE, NULL);
    assert_broken("");

    select = BEGIN(SIM_SELECT, .order = SIM_BY_ID);
    put("a");
    sim_op_end(select, SDBS_DONE, NULL);
    assert_broken("skipped row");
}

static void not_even_an_item_that_was_put_anew_comes_again(void **state)
{
    (void)state;
    put("a");

    sim_op *select = BEGIN(SIM_SELECT, .order = SIM_BY_RANK);
    give_current(select, "a");
    delete_item("a");
    put("a");
    sim_op_end(select, SDBS_DONE, NULL);
    assert_broken("");
    give_current(select, "a");
    assert_broken("repeated row");
}

static void a_select_keeps_to_its_scope(void **state)
{
    (void)state;
    put_three();
    select_letters(SIM_BY_ID, "ab", SDBS_DONE)->scope.least_rank = 1;
    select_letters(SIM_BY_ID, "b", SDBS_DONE)->scope = (sim_scope){.has_owner = true, .owner = 1};
    assert_broken("");
    select_letters(SIM_BY_ID, "abc", SDBS_DONE)->scope.least_rank = 1;
    assert_broken("unasked row");
}

static void a_count_lies_between_what_stayed_and_what_was_there(void **state)
{
    (void)state;
    put_three();

    sim_op *count = BEGIN(SIM_COUNT, .order = SIM_BY_ID);
    delete_item("a");
    put("d");
    sim_op_end(count, SDBS_OK, NULL);
    for (count->count = 1; count->count <= 5; count->count++)
        assert_broken(count->count >= 2 && count->count <= 4 ? "" : "wrong count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY(a_lost_write_shows),
        STORY(a_read_may_see_either_side_of_a_write_during_it),
        STORY(a_deleted_attribute_stays_deleted),
        STORY(an_eventual_read_may_be_old_but_not_invented),
        STORY(a_malformed_row_shows),
        STORY(a_select_keeps_its_order),
        STORY(a_finished_select_skips_nothing),
        STORY(an_unfinished_select_skips_nothing_that_it_has_passed),
        STORY(ties_go_by_id_in_the_same_direction),
        STORY(a_select_is_never_stale),
        STORY(a_select_may_miss_an_item_that_was_away),
        STORY(not_even_an_item_that_was_put_anew_comes_again),
        STORY(a_select_keeps_to_its_scope),
        STORY(a_count_lies_between_what_stayed_and_what_was_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
