#include "scenarios/scenarios.h"

#include <inttypes.h>

#include "scenarios/adoption.h"
#include "scenarios/figure.h"
#include "scenarios/growth.h"
#include "scenarios/inserts.h"
#include "scenarios/requests.h"
#include "scenarios/stage.h"
#include "scenarios/upkeep.h"
#include "workload/campaign.h"
#include "workload/outages.h"

static sim_table *start_table(sdbs_table_kind kind, size_t domains)
{
    return sim_stage_table(
        (sim_plan){.kind = kind, .domains = domains, .write_rate = SIM_WRITE_RATE});
}

/* Processes that each make one kind of call, `think_time` apart, and start within `ramp`. */
static void start_fleet(sim_table *table, sim_activity_fn *call, int64_t count, sim_time think_time,
                        sim_time ramp)
{
    sim_role *role = sim_role_new("worker", call);

    role->think_time = think_time;
    role->works_when_healthy = true;
    for (int64_t i = 0; i < count; i++) {
        sim_actor_start(role, table, 1);
        sim_sleep(ramp / count);
    }
}

/* About 75 writes a second, of the 200 that 8 domains take, and 100 reads. */
static void start_mixed_fleet(sim_table *table)
{
    start_fleet(table, sim_insert, 50, SIM_SECONDS(1), SIM_SECONDS(10));
    start_fleet(table, sim_get, 100, SIM_SECONDS(1), SIM_SECONDS(1));
    sim_sleep(SIM_SECONDS(10));
    start_fleet(table, sim_put, 25, SIM_SECONDS(1), SIM_SECONDS(1));
}

/* Lets the fleet work for a while, and reports the calls that ended meanwhile. */
static void watch(const sim_table *table, const char *period, int seconds)
{
    static const sim_sample rows[] = {
        {"inserts", SIM_INSERT}, {"puts", SIM_PUT}, {"gets", SIM_GET}};
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(seconds));
    for (size_t i = 0; i < SDBS__COUNT(rows); i++)
        sim_report(table->history, (sim_sample){sim_format("%s %s", rows[i].label, period),
                                                rows[i].kind, from, sim_now()});
}

static void fleet(void)
{
    sim_table *table = start_table(SDBS_TABLE_TAGGED, 8);

    sim_expect_no_failure(table);
    start_mixed_fleet(table);
    sim_report_heading();
    watch(table, "over 60 s", 60);
    sim_stage_finish();
}

static bool moves(const sim_op *op)
{
    static sdbs_trie *halves;

    if (!halves && sdbs_trie_new(&halves, 2, NULL) < 0)
        sim_panic("out of memory");
    return sdbs_trie_find(halves, op->item->id, SDBS_NUL_TERMINATED) == 1;
}

static bool stays(const sim_op *op)
{
    return !moves(op);
}

static void expect_waits_within(const sim_table *table, sim_sample sample, sim_time limit)
{
    sim_time longest = sim_report(table->history, sample);

    if (longest == 0 || longest > limit)
        sim_violate(&world.violations, "broken promise", NULL, sim_moment_now(),
                    "the longest of the %s took %" PRId64 " ms, of %" PRId64 " allowed",
                    sample.label, longest / SIM_MS(1), limit / SIM_MS(1));
}

static void load_items(sim_table *table, size_t count)
{
    sim_role *loader = sim_role_new("loader", sim_insert);

    loader->rounds = count;
    loader->think_time = SIM_MS(40);
    sim_actor_join(sim_actor_start(loader, table, 1), SIM_NEVER);
}

/* Writes to the moving half wait for a lease, a margin and the last replay. Nothing else waits. */
static void split(void)
{
    const sim_time no_wait = SIM_SECONDS(1);
    sim_table *table = start_table(SDBS_TABLE_HASHED, 1);

    sim_expect_no_failure(table);
    load_items(table, 2000);
    start_fleet(table, sim_put, 100, SIM_SECONDS(10), SIM_SECONDS(1));
    start_fleet(table, sim_get, 20, SIM_MS(500), SIM_SECONDS(1));
    sim_sleep(SIM_SECONDS(20));

    sim_time from = sim_now();
    sim_run_command(sim_split, table);

    sim_time to = sim_now();
    sim_report_heading();
    sim_report(table->history, (sim_sample){"puts before", SIM_PUT, from - SIM_SECONDS(20), from});
    expect_waits_within(table, (sim_sample){"puts to the moving half", SIM_PUT, from, to, moves},
                        sim_publish_time(&world.plan) + 2 * no_wait);
    expect_waits_within(table, (sim_sample){"puts to the other half", SIM_PUT, from, to, stays},
                        no_wait);
    expect_waits_within(table, (sim_sample){"gets", SIM_GET, from, to}, no_wait);
    sim_report(table->history, (sim_sample){"the split", SIM_COMMAND, from, to + 1});
    if (world.totals.of[SIM_SPLITS_FINISHED] != 1)
        sim_violate(&world.violations, "broken promise", NULL, sim_moment_now(),
                    "the split did not finish");
    sim_stage_finish();
}

static void catalog_outage(void)
{
    sim_table *table = start_table(SDBS_TABLE_TAGGED, 8);

    start_mixed_fleet(table);
    sim_report_heading();
    watch(table, "before", 20);
    sim_outage_start(
        (sim_outage){SIM_HOME, SIM_CATALOG, SDBS_MOCK_FAULT_500, .duration = SIM_SECONDS(90)});
    watch(table, "in its first 10 s", 10);
    watch(table, "in its other 80 s", 80);
    watch(table, "for 10 s after", 10);
    watch(table, "for 30 s more", 30);
    sim_stage_finish();
}

/* The calls of each kind that the fleet gets done in a second. */
static void measure_fleet(double rates[3], const sim_table *table, int seconds)
{
    static const sim_op_kind kinds[] = {SIM_GET, SIM_PUT, SIM_INSERT};
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(seconds));
    for (size_t i = 0; i < SDBS__COUNT(kinds); i++)
        rates[i] =
            sim_measure(table->history, (sim_sample){.kind = kinds[i], from, sim_now()}).rate;
}

static void set_long_lease(const sim_actor *actor)
{
    sim_table_allow_for(actor->table, 600000, 0);
    if (sdbs_table_set(actor->handle, SDBS_TABLE_SETTINGS(.lease_ms = 600000), NULL, NULL) < 0)
        sim_panic("the lease could not be set");
}

static void long_lease(void)
{
    static const char *const labels[] = {"Gets a second", "Puts a second", "Inserts a second"};
    sim_table *table = start_table(SDBS_TABLE_TAGGED, 8);
    double healthy[SDBS__COUNT(labels)];
    double troubled[SDBS__COUNT(labels)];

    sim_expect_no_failure(table);
    sim_run_command(set_long_lease, table);
    start_mixed_fleet(table);
    measure_fleet(healthy, table, 60);
    sim_outage_start(
        (sim_outage){SIM_HOME, SIM_CATALOG, SDBS_MOCK_FAULT_500, .duration = SIM_SECONDS(301)});
    measure_fleet(troubled, table, 300);
    for (size_t i = 0; i < SDBS__COUNT(labels); i++)
        sim_figure_report(
            (sim_figure){labels[i], healthy[i], troubled[i], SIM_AT_LEAST_TIMES, 0.95});
    sim_stage_finish();
}

static void split_first_domain(const sim_actor *actor)
{
    if (sdbs_table_split(actor->handle, "A", NULL, NULL) < 0)
        sim_panic("the split failed");
}

static double longest_put_in_a_split(sim_table *table)
{
    sim_time from = sim_now();

    sim_run_command(split_first_domain, table);
    return (double)sim_measure(table->history, (sim_sample){.kind = SIM_PUT, from, sim_now()})
               .longest /
           1e6;
}

static void long_lease_split(void)
{
    sim_table *table = start_table(SDBS_TABLE_HASHED, 1);

    sim_expect_no_failure(table);
    load_items(table, 500);
    start_fleet(table, sim_put, 20, SIM_SECONDS(2), SIM_SECONDS(1));

    double with_default_lease = longest_put_in_a_split(table);
    sim_run_command(set_long_lease, table);
    sim_figure_report((sim_figure){"Longest put in seconds, against the default lease in format 1",
                                   with_default_lease, longest_put_in_a_split(table), SIM_AT_MOST,
                                   6});
    sim_stage_finish();
}

const sim_scenario sim_scenarios[] = {
    {"fleet", fleet, "175 processes insert, put and get on 8 healthy domains"},
    {"scaling", sim_scenario_scaling, "64 threads insert as fast as 8 domains take it"},
    {"random-503s", sim_scenario_random_503s, "8 threads put, while 10% of requests get a 503"},
    {"total-outage", sim_scenario_total_outage, "200 threads put, while every request fails"},
    {"slow-replies", sim_scenario_slow_replies, "counts over 30 domains, with 1% of replies late"},
    {"dead-location", sim_scenario_dead_location, "a status of 100 domains, half of them silent"},
    {"import-deadline", sim_scenario_import_deadline, "an import must rotate to a dead location"},
    {"early-drop", sim_scenario_early_drop, "a table is dropped before a new domain is listed"},
    {"split", split, "a domain of 2,000 items is split under 100 writers"},
    {"adoption", sim_scenario_adoption, "a plain domain is adopted and resharded under writers"},
    {"combining", sim_run_combining_campaign, "a random run in which most writes come in bursts"},
    {"updates", sim_run_update_campaign, "a random run of exact updates to a few items", true},
    {"indexes", sim_run_index_campaign, "the same, with a unique index on a few values", true},
    {"catalog-outage", catalog_outage, "the healthy fleet, while the catalog fails for 90 s"},
    {"long-lease", long_lease, "that fleet with a 10-minute lease, while the catalog fails"},
    {"long-lease-split", long_lease_split, "a domain is split under writers who have that lease"},
    {"stampede", sim_scenario_stampede, "200 processes all need the counter at once"},
    {"one-shots", sim_scenario_one_shots, "400 processes make one insert each, at once"},
    {"random-ids", sim_scenario_random_ids, "those processes, on a table with random IDs"},
    {"dead-domain", sim_scenario_dead_domain, "one of 8 domains fails inserts in four ways"},
    {"lost-replies", sim_scenario_lost_replies, "inserts meet blackouts and many lost replies"},
    {"bulk-outage", sim_scenario_bulk_outage, "a bulk writer loses one of 8 domains"},
    {"no-rotation", sim_scenario_no_rotation, "a domain is full, and cannot be rotated out"},
    {"auto-grow", sim_scenario_auto_grow, "one domain is offered 200 inserts a second"},
    {"auto-grow-fleet", sim_scenario_auto_grow_fleet, "the same, by 20 processes"},
    {"auto-grow-threads", sim_scenario_auto_grow_threads, "the same, by 60 threads that block"},
    {"auto-grow-pools", sim_scenario_auto_grow_pools, "the same, by 20 processes of 3 threads"},
    {"no-growth", sim_scenario_no_growth, "auto-grow meets noise, outages and a hot key"},
    {0},
};
