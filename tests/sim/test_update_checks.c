/* Each story is allowed until its last step, which the checker must reject. */
#include "check/timeline.h"
#include "story.h"

#define UPDATE(...) BEGIN(SIM_PUT, item("a"), .is_update = true, .amount = 2, __VA_ARGS__)

/* Applies a lost attempt, which writes this sum. */
static void apply(sim_op *update, uint64_t sum)
{
    sim_op_apply(update, update->item, send_attempt())->sum = sum;
}

static void an_update_adds_to_what_the_item_holds(void **state)
{
    sim_op *slow = UPDATE();

    (void)state;
    succeed(UPDATE());
    apply(slow, 4);
    sim_op_end(slow, SDBS_OK, NULL);
    assert_broken("");
    item("a")->effects.at[1].sum = 2;
    assert_broken("lost increment");
}

static void an_update_applies_once_even_across_a_delete(void **state)
{
    sim_op *update = UPDATE();
    sim_attempt *late = send_attempt();

    (void)state;
    apply(update, 2);
    sim_op_end(update, SDBS_OK, NULL);
    succeed(BEGIN(SIM_DELETE_ITEM, item("a")));
    assert_broken("");
    sim_op_apply(update, update->item, late);
    assert_broken("doubled update");
}

static void an_increment_gives_the_sum_that_it_wrote(void **state)
{
    (void)state;
    succeed(UPDATE());

    sim_op *increment = succeed(BEGIN(SIM_INCREMENT, item("a"), .is_update = true, .amount = 3));
    increment->count = 5;
    assert_broken("");
    increment->count = 3;
    assert_broken("wrong sum");
}

static void a_read_shows_the_counter(void **state)
{
    sim_state updated = {succeed(UPDATE())->token, .counter = 2};
    sim_op *read = BEGIN(SIM_GET, item("a"));

    (void)state;
    SIM_PUSH(read->rows, (sim_row){item("a"), updated, read->start, sim_moment_now()});
    sim_op_end(read, SDBS_OK, NULL);
    assert_broken("");
    read->rows.at[0].state.counter = 4;
    assert_broken("wrong value");
}

static void must_exist_is_true_both_ways(void **state)
{
    (void)state;
    sim_op_end(UPDATE(.must_exist = true), SDBS_ERR_NOT_FOUND, NULL);
    assert_broken("");
    succeed(UPDATE(.must_exist = true));
    assert_broken("item revived");
    sim_op_end(UPDATE(.must_exist = true), SDBS_ERR_NOT_FOUND, NULL);
    assert_broken("item revived, false absence");
}

static void only_an_uncertain_update_may_have_applied(void **state)
{
    sim_op *update = UPDATE();

    (void)state;
    apply(update, 2);
    end_in_doubt(update, SDBS_ERR_UNCERTAIN);
    assert_broken("");
    update->status = SDBS_ERR_TIMEOUT;
    assert_broken("doubt under another status");
    update->may_have_applied = false;
    update->status = SDBS_DONE;
    assert_broken("declined update applied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY(an_update_adds_to_what_the_item_holds),
        STORY(an_update_applies_once_even_across_a_delete),
        STORY(an_increment_gives_the_sum_that_it_wrote),
        STORY(a_read_shows_the_counter),
        STORY(must_exist_is_true_both_ways),
        STORY(only_an_uncertain_update_may_have_applied),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
