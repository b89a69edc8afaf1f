/* Each story is allowed until its last step, which the checker must reject. */
#include "story.h"

static void an_acknowledged_write_has_applied(void **state)
{
    (void)state;
    put("a");
    assert_broken("");

    sim_op *op = BEGIN(SIM_PUT, item("a"));
    sim_attempt *attempt = send_attempt();
    sim_op_end(op, SDBS_OK, NULL);
    sim_op_apply(op, op->item, attempt);
    assert_broken("write never applied");
}

static void a_failed_write_applies_only_if_it_says_so(void **state)
{
    sim_op *op = BEGIN(SIM_PUT, item("a"));

    (void)state;
    sim_op_apply(op, op->item, send_attempt());
    end_in_doubt(op, SDBS_ERR_TIMEOUT);
    assert_broken("");
    op->may_have_applied = false;
    assert_broken("denied write applied");
}

static void only_a_lost_attempt_is_repeated(void **state)
{
    sim_op *op = BEGIN(SIM_PUT, item("a"));
    sim_attempt *first = send_attempt();

    (void)state;
    sim_op_apply(op, op->item, first);
    succeed(op);
    assert_broken("");
    first->heard = true;
    assert_broken("write applied twice");
}

static void a_lost_attempt_applies_within_the_lease_and_margin(void **state)
{
    sim_op *op = BEGIN(SIM_PUT, item("a"));
    sim_attempt *lost[] = {send_attempt(), send_attempt()};

    (void)state;
    succeed(op);
    sim_sleep(SIM_SECONDS(LATENESS_S - 1));
    sim_op_apply(op, op->item, lost[0]);
    assert_broken("");
    sim_sleep(SIM_SECONDS(2));
    sim_op_apply(op, op->item, lost[1]);
    assert_broken("late write");
}

static void nothing_applies_after_a_write_has_settled(void **state)
{
    sim_op *op = BEGIN(SIM_PUT, item("a"), .settles = true);
    sim_attempt *lost = send_attempt();

    (void)state;
    succeed(op);
    assert_broken("");
    sim_op_apply(op, op->item, lost);
    assert_broken("write after its call");
}

static void nothing_is_sent_after_a_write_has_ended(void **state)
{
    sim_op *op = put("a");

    (void)state;
    sim_op_apply(op, op->item, send_attempt());
    assert_broken("write after its call");
}

static void nothing_applies_after_the_drop(void **state)
{
    (void)state;
    put("a");
    history->dropped_at = sim_moment_now();
    assert_broken("");
    put("a");
    assert_broken("write after the drop");
}

static void an_insert_has_one_id(void **state)
{
    sim_op *op = BEGIN(SIM_INSERT, item("1B"));
    sim_attempt *lost = send_attempt();

    (void)state;
    succeed(op);
    assert_broken("");
    sim_op_apply(op, item("1A"), lost);
    assert_broken("stored under another ID");
}

static void an_uncertain_insert_tells_its_id(void **state)
{
    sim_op *op = BEGIN(SIM_INSERT, item("1A"));

    (void)state;
    sim_op_apply(op, op->item, send_attempt());
    end_in_doubt(op, SDBS_ERR_TIMEOUT);
    assert_broken("");
    op->item = NULL;
    assert_broken("insert without its ID");
}

static void no_number_is_given_twice(void **state)
{
    (void)state;
    succeed(BEGIN(SIM_INSERT, item("1A")));
    succeed(BEGIN(SIM_INSERT, item("12A")));
    assert_broken("");
    succeed(BEGIN(SIM_INSERT, item("1B")));
    assert_broken("number given twice");
}

static void a_condition_has_one_winner(void **state)
{
    sim_token first = put("a")->token;

    (void)state;
    succeed(BEGIN(SIM_PUT, item("a"), .conditional = true, .expected = first));
    assert_broken("");
    succeed(BEGIN(SIM_PUT, item("a"), .conditional = true, .expected = first));
    assert_broken("broken condition");
}

static void a_conflict_needs_another_value(void **state)
{
    sim_op *loser = BEGIN(SIM_PUT, item("a"), .conditional = true);
    sim_token winner = put("a")->token;

    (void)state;
    sim_op_end(loser, SDBS_ERR_CONDITION, NULL);
    assert_broken("");
    sim_op_end(BEGIN(SIM_PUT, item("a"), .conditional = true, .expected = winner),
               SDBS_ERR_CONDITION, NULL);
    assert_broken("false conflict");
}

static void a_lost_reply_is_no_conflict(void **state)
{
    sim_op *op = BEGIN(SIM_PUT, item("a"), .conditional = true);

    (void)state;
    sim_op_apply(op, op->item, send_attempt());
    end_in_doubt(op, SDBS_ERR_UNCERTAIN);
    assert_broken("");
    op->status = SDBS_ERR_CONDITION;
    assert_broken("false conflict");
}

static void a_bulk_writer_keeps_an_items_order(void **state)
{
    sim_op *first = BEGIN(SIM_PUT, item("a"), .bulk_writer = 1);
    sim_op *second = BEGIN(SIM_DELETE_ITEM, item("a"), .bulk_writer = 2);

    (void)state;
    succeed(second);
    succeed(first);
    assert_broken("");
    second->bulk_writer = 1;
    assert_broken("bulk writes out of order");
}

static void a_loop_keeps_an_items_order_but_for_lost_attempts(void **state)
{
    sim_op *first = BEGIN(SIM_PUT, item("a"), .ordered_loop = 1);
    sim_op *second = BEGIN(SIM_PUT, item("a"), .ordered_loop = 1);
    sim_op *third = BEGIN(SIM_PUT, item("a"), .ordered_loop = 1);
    sim_attempt *lost = send_attempt();

    (void)state;
    succeed(first);
    succeed(third);
    sim_op_apply(first, first->item, lost);
    sim_op_end(second, SDBS_ERR_THROTTLED, NULL);
    assert_broken("");
    second->completions = 0;
    second->end = SIM_NO_MOMENT;
    succeed(second);
    assert_broken("loop's writes out of order");
}

static void a_batch_that_a_write_has_left_is_sent_in_good_time(void **state)
{
    sim_op *op =
        BEGIN(SIM_PUT, item("a"), .ordered_loop = 1, .excuses = SIM_FAILURE(SDBS_ERR_CANCELLED));

    (void)state;
    end_in_doubt(op, SDBS_ERR_CANCELLED);
    sim_op_apply(op, op->item, send_attempt());
    assert_broken("");
    sim_sleep(SIM_SECONDS(LATENESS_S + 1));
    sim_op_apply(op, op->item, send_attempt());
    assert_broken("write after its call");
}

static void a_confirmed_full_holds_for_earlier_sendings(void **state)
{
    sim_op *first = BEGIN(SIM_PUT, item("a"), .confirms_full = true);
    sim_attempt *lost = send_attempt();

    (void)state;
    history->can_fill = true;
    end_in_doubt(first, SDBS_ERR_TIMEOUT);
    sim_op_end(BEGIN(SIM_PUT, item("a"), .confirms_full = true, .repeats = first),
               SDBS_ERR_DOMAIN_FULL, NULL);
    assert_broken("");
    sim_op_apply(first, first->item, lost);
    assert_broken("full, but stored");
}

static void only_a_put_that_confirms_succeeds_by_an_earlier_sending(void **state)
{
    sim_op *again = BEGIN(SIM_PUT, item("a"), .confirms_full = true, .repeats = put("a"));

    (void)state;
    sim_op_end(again, SDBS_OK, NULL);
    assert_broken("");
    again->confirms_full = false;
    assert_broken("write never applied");
}

static void a_call_ends_once(void **state)
{
    sim_op *op = BEGIN(SIM_GET, item("a"));

    (void)state;
    assert_broken("unfinished call");
    sim_op_end(op, SDBS_ERR_NOT_FOUND, NULL);
    assert_broken("");
    sim_op_end(op, SDBS_ERR_NOT_FOUND, NULL);
    assert_broken("repeated result");
}

static void a_healthy_service_excuses_no_failure(void **state)
{
    (void)state;
    sim_op_end(BEGIN(SIM_GET, item("a")), SDBS_ERR_TIMEOUT, NULL);
    history->healthy_from = sim_moment_now();
    assert_broken("");
    sim_op_end(BEGIN(SIM_GET, item("a")), SDBS_ERR_TIMEOUT, NULL);
    assert_broken("needless failure");
}

static void a_failure_needs_its_cause(void **state)
{
    static const sdbs_status causeless[] = {
        SDBS_ERR_NO_SUCH_DOMAIN, SDBS_ERR_NO_SUCH_TABLE, SDBS_ERR_DOMAIN_FULL,
        SDBS_ERR_UNCERTAIN,      SDBS_ERR_CANCELLED,     SDBS_ERR_NOT_FOUND,
    };

    for (size_t i = 0; i < COUNT(causeless); i++) {
        start_story(state);
        sim_op_end(BEGIN(SIM_PUT, item("a")), causeless[i], NULL);
        assert_broken("needless failure");
    }
}

static void only_a_rival_may_abort_a_migration_of_honest_writers(void **state)
{
    const sim_op move = {SIM_COMMAND, "move", .excuses = SIM_FAILURE(SDBS_ERR_ABORTED)};
    sim_op *op = sim_op_begin(history, move);

    (void)state;
    sim_op_end(op, SDBS_ERR_ABORTED, NULL);
    assert_broken("");
    op->message = "a was changed by something that " SIM_OUTSIDER_PHRASE;
    assert_broken("false alarm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY(an_acknowledged_write_has_applied),
        STORY(a_failed_write_applies_only_if_it_says_so),
        STORY(only_a_lost_attempt_is_repeated),
        STORY(a_lost_attempt_applies_within_the_lease_and_margin),
        STORY(nothing_applies_after_a_write_has_settled),
        STORY(nothing_is_sent_after_a_write_has_ended),
        STORY(nothing_applies_after_the_drop),
        STORY(an_insert_has_one_id),
        STORY(an_uncertain_insert_tells_its_id),
        STORY(no_number_is_given_twice),
        STORY(a_condition_has_one_winner),
        STORY(a_conflict_needs_another_value),
        STORY(a_lost_reply_is_no_conflict),
        STORY(a_bulk_writer_keeps_an_items_order),
        STORY(a_loop_keeps_an_items_order_but_for_lost_attempts),
        STORY(a_batch_that_a_write_has_left_is_sent_in_good_time),
        STORY(a_confirmed_full_holds_for_earlier_sendings),
        STORY(only_a_put_that_confirms_succeeds_by_an_earlier_sending),
        STORY(a_call_ends_once),
        STORY(a_healthy_service_excuses_no_failure),
        STORY(a_failure_needs_its_cause),
        STORY(only_a_rival_may_abort_a_migration_of_honest_writers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
