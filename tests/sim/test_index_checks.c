/* Each story is allowed until its last step, which the checker must reject. */
#include "check/timeline.h"
#include "story.h"

static sim_op *begin_put(const char *id, sim_token extra)
{
    return BEGIN(SIM_PUT, item(id), .sets_extra = true, .extra = extra);
}

static void set(const char *id, sim_token extra)
{
    succeed(begin_put(id, extra));
}

static void refuse(sim_op *call, const char *holder)
{
    for (sim_op *op = call; op; op = op->next_in_batch) {
        sim_op_end(op, SDBS_ERR_DUPLICATE, NULL);
        op->holder = item(holder);
    }
}

static void find(sim_op *look_up, const char *id)
{
    SIM_PUSH(look_up->rows,
             (sim_row){item(id), sim_item_state(item(id)), look_up->start, sim_moment_now()});
    sim_op_end(look_up, SDBS_OK, NULL);
}

static void a_value_may_pass_on_but_not_be_shared_for_a_moment(void **state)
{
    (void)state;
    sim_history_set_ready(history, true);
    set("a", 1);
    set("a", 1);
    set("a", 2);
    set("b", 1);
    assert_broken("");
    set("c", 1);
    set("b", 3);
    assert_broken("value has two items");
}

static void a_value_may_be_shared_until_the_index_is_ready(void **state)
{
    (void)state;
    sim_history_set_ready(history, true);
    set("a", 1);
    sim_history_set_ready(history, false);
    set("b", 1);
    assert_broken("");
    sim_history_set_ready(history, true);
    assert_broken("value has two items");
}

static void a_look_up_finds_an_item_that_kept_the_value(void **state)
{
    sim_op *early = BEGIN(SIM_LOOK_UP, .extra = 1);

    (void)state;
    set("a", 1);
    sim_op_end(early, SDBS_ERR_NOT_FOUND, NULL);
    find(BEGIN(SIM_LOOK_UP, .extra = 1), "a");
    assert_broken("");
    sim_op_end(BEGIN(SIM_LOOK_UP, .extra = 1), SDBS_ERR_NOT_FOUND, NULL);
    assert_broken("value not found");
}

static void a_look_up_gives_no_item_with_another_value(void **state)
{
    (void)state;
    set("a", 2);
    find(BEGIN(SIM_LOOK_UP, .extra = 1), "a");
    assert_broken("unasked row");
}

static void a_ready_index_is_not_denied(void **state)
{
    sim_op *early = BEGIN(SIM_LOOK_UP, .extra = 1);

    (void)state;
    sim_history_set_ready(history, true);
    sim_op_end(early, SDBS_ERR_NO_SUCH_INDEX, NULL);
    assert_broken("");
    sim_op_end(BEGIN(SIM_LOOK_UP, .extra = 1), SDBS_ERR_NO_SUCH_INDEX, NULL);
    assert_broken("needless failure");
}

static void a_holder_had_the_value_during_the_call(void **state)
{
    (void)state;
    set("a", 1);

    sim_op *slow = begin_put("b", 1);
    set("a", 2);
    refuse(slow, "a");
    assert_broken("");
    refuse(begin_put("b", 1), "a");
    assert_broken("false duplicate");
}

static void an_item_is_no_duplicate_of_itself(void **state)
{
    (void)state;
    set("a", 1);
    refuse(begin_put("a", 1), "a");
    assert_broken("false duplicate");
}

static void a_batch_may_hold_its_own_duplicate(void **state)
{
    sim_op *first = begin_put("a", 1);
    sim_op *second = begin_put("b", 1);

    (void)state;
    second->next_in_batch = first;
    refuse(second, "a");
    assert_broken("");
    second->extra = 2;
    assert_broken("false duplicate");
}

static void a_build_lists_only_items_that_had_the_value(void **state)
{
    (void)state;
    set("a", 1);
    set("b", 1);
    set("c", 2);

    sim_op *build = BEGIN(SIM_COMMAND, NULL);
    sim_op_end(build, SDBS_ERR_DUPLICATE, NULL);
    SIM_PUSH(build->duplicates, (sim_duplicate){1, item("a"), item("b")});
    assert_broken("");
    SIM_PUSH(build->duplicates, (sim_duplicate){1, item("a"), item("c")});
    assert_broken("false duplicate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY(a_value_may_pass_on_but_not_be_shared_for_a_moment),
        STORY(a_value_may_be_shared_until_the_index_is_ready),
        STORY(a_look_up_finds_an_item_that_kept_the_value),
        STORY(a_look_up_gives_no_item_with_another_value),
        STORY(a_ready_index_is_not_denied),
        STORY(a_holder_had_the_value_during_the_call),
        STORY(an_item_is_no_duplicate_of_itself),
        STORY(a_batch_may_hold_its_own_duplicate),
        STORY(a_build_lists_only_items_that_had_the_value),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
