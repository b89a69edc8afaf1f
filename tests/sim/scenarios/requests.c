#include "scenarios/requests.h"

#include "scenarios/figure.h"
#include "scenarios/report.h"
#include "workload/director.h"

enum {
    WRITE_RATE = 25
};

/* The default lease and margin, and 20 ms for a round trip. */
static sim_table *start_table(size_t domains, int64_t write_rate)
{
    const sim_plan plan = {
        .kind = SDBS_TABLE_TAGGED,
        .domains = domains,
        .lease_ms = 10000,
        .margin_ms = 3000,
        .latency = {SIM_MS(9), SIM_MS(11)},
        .write_rate = write_rate,
    };

    sim_world_start(&plan);
    return sim_create_table();
}

/* One process, whose threads share a client. */
static sim_actor *start_callers(sim_table *table, sim_activity_fn *call, size_t threads,
                                sim_time think_time)
{
    sim_role *role = sim_role_new("worker", call);

    role->think_time = think_time;
    return sim_actor_start(role, table, threads);
}

/* Lets the callers work for a while, and measures the calls that ended meanwhile. */
static sim_measures watch(const sim_table *table, sim_op_kind kind, int seconds)
{
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(seconds));
    return sim_measure(table->history, (sim_sample){.kind = kind, from, sim_now()});
}

static void finish(void)
{
    sim_calm_down();
    sim_conclude();
}

void sim_scenario_scaling(void)
{
    const size_t domains = 8;
    const double limit = (double)(domains * WRITE_RATE);
    sim_table *table = start_table(domains, WRITE_RATE);

    table->history->healthy_from = sim_moment_now();
    start_callers(table, sim_insert, 8 * domains, 0);
    sim_sleep(SIM_SECONDS(10));
    sim_figure_report((sim_figure){"Inserts a second, against the limit", limit,
                                   watch(table, SIM_INSERT, 30).rate, SIM_AT_LEAST_TIMES, 0.95});
    finish();
}
