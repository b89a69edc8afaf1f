#include "scenarios/requests.h"

#include "scenarios/figure.h"
#include "scenarios/stage.h"
#include "workload/outages.h"

static sim_table *start_table(size_t domains, int64_t write_rate)
{
    return sim_stage_table((sim_plan){.domains = domains, .write_rate = write_rate});
}

/* One process, whose threads share a client. */
static sim_actor *start_callers(sim_table *table, sim_activity_fn *call, size_t threads,
                                sim_time think_time)
{
    sim_role *role = sim_role_new("worker", call);

    role->think_time = think_time;
    return sim_actor_start(role, table, threads);
}

static void load_items(sim_table *table, size_t count)
{
    sim_role *loader = sim_role_new("loader", sim_insert);

    loader->rounds = count;
    sim_actor_join(sim_actor_start(loader, table, 1), SIM_NEVER);
}

/*
 * Watches for some seconds, and gives how many pass before every second that follows has 90% of the
 * normal rate.
 */
static double watch_recovery(const sim_table *table, sim_op_kind kind, double normal, int seconds)
{
    const sim_time step = SIM_MS(100);
    sim_time from = sim_now();
    sim_time recovered_at = from;

    sim_sleep(SIM_SECONDS(seconds));
    for (sim_time at = from; at + SIM_SECONDS(1) <= sim_now(); at += step) {
        sim_sample second = {.kind = kind, at, at + SIM_SECONDS(1)};

        if (sim_measure(table->history, second).rate < 0.9 * normal)
            recovered_at = at + step;
    }
    return (double)(recovered_at - from) / (double)SIM_SECONDS(1);
}

void sim_scenario_scaling(void)
{
    const size_t domains = 8;
    const double limit = (double)(domains * SIM_WRITE_RATE);
    sim_table *table = start_table(domains, SIM_WRITE_RATE);

    sim_expect_no_failure(table);
    start_callers(table, sim_insert, 8 * domains, 0);
    sim_sleep(SIM_SECONDS(10));
    sim_figure_report((sim_figure){"Inserts a second, against the limit", limit,
                                   sim_watch(table, SIM_INSERT, 20).rate, SIM_AT_LEAST_TIMES,
                                   0.95});
    sim_set(SIM_HOME, "fault=503=0.05");
    sim_figure_report((sim_figure){"The same, with 5% random 503s", limit,
                                   sim_watch(table, SIM_INSERT, 40).rate, SIM_AT_LEAST_TIMES,
                                   0.85});
    sim_stage_finish();
}

void sim_scenario_random_503s(void)
{
    sim_table *table = start_table(4, 0);

    sim_expect_no_failure(table);
    load_items(table, 200);
    start_callers(table, sim_put, 8, 0);
    sim_sleep(SIM_SECONDS(1));

    double healthy = sim_watch(table, SIM_PUT, 3).rate;
    sim_set(SIM_HOME, "fault=503=0.1");
    sim_figure_report((sim_figure){"Puts a second", healthy, sim_watch(table, SIM_PUT, 20).rate,
                                   SIM_AT_LEAST_TIMES, 0.8});
    sim_set(SIM_HOME, "fault=503=0");
    sim_figure_report((sim_figure){"Seconds to recover", 0,
                                   watch_recovery(table, SIM_PUT, healthy, 8), SIM_AT_MOST, 5});
    sim_stage_finish();
}

/* Lets the callers work for a while, and gives their requests for each call that they began. */
static double watch_requests_per_call(const sim_actor *callers, int seconds)
{
    const sim_history *history = callers->table->history;
    uint64_t requests_before = sim_count_requests(callers);
    size_t calls_before = history->ops.count;

    sim_sleep(SIM_SECONDS(seconds));
    return (double)(sim_count_requests(callers) - requests_before) /
           (double)(history->ops.count - calls_before);
}

/* An outage lasts nearly as long as a call's deadline, which is when a call costs the most. */
void sim_scenario_total_outage(void)
{
    static const struct {
        sdbs_mock_fault_kind kind;
        const char *name;
    } outages[] = {{SDBS_MOCK_FAULT_503, "503s"}, {SDBS_MOCK_FAULT_500, "500s"}};
    const int outage_s = 57;
    sim_table *table = start_table(8, 0);

    load_items(table, 200);

    const sim_actor *callers = start_callers(table, sim_put, 200, SIM_MS(250));
    sim_sleep(SIM_SECONDS(1));

    double normal = sim_watch(table, SIM_PUT, 2).rate;
    double healthy = watch_requests_per_call(callers, 2);
    for (size_t i = 0; i < SDBS__COUNT(outages); i++) {
        sim_outage_start(
            (sim_outage){SIM_HOME, NULL, outages[i].kind, .duration = SIM_SECONDS(outage_s)});
        sim_figure_report((sim_figure){sim_format("Requests a call, under %s", outages[i].name),
                                       healthy, watch_requests_per_call(callers, outage_s),
                                       SIM_AT_MOST, 15});
        sim_figure_report((sim_figure){"Seconds to recover", 0,
                                       watch_recovery(table, SIM_PUT, normal, 6), SIM_AT_MOST, 3});
    }
    sim_stage_finish();
}

/* A count asks every domain once, and waits for the last of them. */
void sim_scenario_slow_replies(void)
{
    sim_table *table = start_table(30, 0);

    sim_expect_no_failure(table);
    load_items(table, 30);

    const sim_actor *caller = start_callers(table, sim_count, 1, 0);
    sim_sleep(SIM_MS(500));

    sim_time from = sim_now();
    double healthy_requests = watch_requests_per_call(caller, 3);
    sim_measures healthy =
        sim_measure(table->history, (sim_sample){NULL, SIM_COUNT, from, sim_now()});

    sim_set(SIM_HOME, "fault=slow=0.01");
    from = sim_now();
    double requests = watch_requests_per_call(caller, 30);
    sim_measures slow = sim_measure(table->history, (sim_sample){NULL, SIM_COUNT, from, sim_now()});

    sim_figure_report((sim_figure){"Median, in ms", healthy.median_ms, slow.median_ms});
    sim_figure_report((sim_figure){"99th percentile, in medians",
                                   healthy.p99_ms / healthy.median_ms, slow.p99_ms / slow.median_ms,
                                   SIM_AT_MOST, 4});
    sim_figure_report(
        (sim_figure){"Requests a select", healthy_requests, requests, SIM_AT_MOST_TIMES, 1.05});
    sim_stage_finish();
}
