#include "story.h"

sim_history *history;

int start_story(void **state)
{
    (void)state;
    history = sim_history_new();
    history->lateness = SIM_MOMENTS(SIM_SECONDS(LATENESS_S));
    return 0;
}

sim_item *item(const char *id)
{
    return sim_history_item(history, id);
}

sim_attempt *send_attempt(void)
{
    sim_attempt *attempt = SIM_NEW(sim_attempt);

    *attempt = (sim_attempt){.sender = sim_self(), .sent_at = sim_moment_now()};
    return attempt;
}

sim_op *succeed(sim_op *write)
{
    sim_attempt *attempt = send_attempt();

    sim_op_apply(write, write->item, attempt);
    attempt->heard = true;
    sim_op_end(write, SDBS_OK, NULL);
    return write;
}

sim_op *put(const char *id)
{
    return succeed(BEGIN(SIM_PUT, item(id)));
}

void end_in_doubt(sim_op *write, sdbs_status status)
{
    sim_op_end(write, status, NULL);
    write->may_have_applied = true;
}

const char *broken_rules(void)
{
    sim_violations found = {0};
    const char *rules = "";

    sim_check(&found, history);
    for (size_t i = 0; i < found.count; i++)
        rules = sim_format("%s%s%s", rules, i > 0 ? ", " : "", found.at[i].rule);
    return rules;
}
