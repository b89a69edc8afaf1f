#include "scenarios/stage.h"

uint64_t sim_stage_grace_ms;

sim_table *sim_stage_table(sim_plan plan)
{
    plan.tolerance_ms = (int64_t)sim_stage_grace_ms;
    plan.lease_ms = 10000;
    plan.margin_ms = 3000;
    plan.latency = (sim_latency){SIM_MS(9), SIM_MS(11)};
    sim_world_start(&plan);
    return sim_create_table();
}

void sim_expect_no_failure(sim_table *table)
{
    table->history->healthy_from = sim_moment_now();
}

sim_measures sim_watch(const sim_table *table, sim_op_kind kind, int seconds)
{
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(seconds));
    return sim_measure(table->history, (sim_sample){.kind = kind, from, sim_now()});
}

uint64_t sim_count_requests(const sim_actor *actor)
{
    sdbs_stats *stats = NULL;
    uint64_t requests = 0;

    if (sdbs_client_stats(&stats, actor->client, NULL) < 0)
        sim_panic("out of memory");
    for (size_t i = 0; i < sdbs_stats_count(stats); i++)
        requests += sdbs_stats_at(stats, i)->requests;
    sdbs_stats_free(stats);
    return requests;
}

void sim_stage_finish(void)
{
    sim_calm_down();
    sim_conclude();
}
