#include "scenarios/inserts.h"

#include "scenarios/figure.h"
#include "scenarios/stage.h"
#include "workload/items.h"
#include "workload/outages.h"

#define DEAD_DOMAIN SIM_TABLE "_C"
#define NEVER_ANSWERS SIM_SECONDS(100)

enum {
    BULK_WRITES = 3000,
    BULK_DEADLINE_S = 5
};

static void start_processes(sim_table *table, sim_activity_fn *call, size_t count, size_t threads,
                            sim_time think_time)
{
    sim_role *role = sim_role_new("worker", call);

    role->think_time = think_time;
    for (size_t i = 0; i < count; i++)
        sim_actor_start(role, table, threads);
}

static sim_measures inserts_since(const sim_table *table, sim_time from)
{
    return sim_measure(table->history, (sim_sample){.kind = SIM_INSERT, from, sim_now() + 1});
}

static void report_rate(const char *what, sim_measures healthy, sim_measures troubled, double share)
{
    sim_figure_report((sim_figure){what, healthy.rate, troubled.rate, SIM_AT_LEAST_TIMES, share});
}

static void report_no_failures(const char *what, sim_measures healthy, sim_measures troubled)
{
    sim_figure_report(
        (sim_figure){what, (double)healthy.failed, (double)troubled.failed, SIM_AT_MOST, 0});
}

/* Each of 8 threads may be caught with an insert under way. */
static void report_doubts(size_t count)
{
    sim_figure_report((sim_figure){"Inserts that end in doubt", 0, (double)count, SIM_AT_MOST, 8});
}

static double in_seconds(sim_time time)
{
    return (double)time / (double)SIM_SECONDS(1);
}

/* The healthy twin is the same fleet, once each process has its numbers. */
void sim_scenario_stampede(void)
{
    sim_table *table = sim_stage_table((sim_plan){.domains = 32, .write_rate = SIM_WRITE_RATE});

    sim_expect_no_failure(table);
    start_processes(table, sim_insert, 200, 1, SIM_MS(500));

    sim_measures cold = sim_watch(table, SIM_INSERT, 30);
    sim_measures warm = sim_watch(table, SIM_INSERT, 5);
    report_rate("Inserts a second, in the first 30 s", warm, cold, 0.7);
    report_no_failures("Inserts that fail", warm, cold);
    sim_stage_finish();
}

/* Starts processes that each make one insert, `gap` apart, and waits for them all. */
static sim_measures run_one_shots(sim_table *table, size_t count, sim_time gap)
{
    sim_role *role = sim_role_new("one-shot", sim_insert);
    sim_time from = sim_now();

    role->rounds = 1;
    for (size_t i = 0; i < count; i++) {
        sim_actor_start(role, table, 1);
        sim_sleep(gap);
    }
    for (size_t i = 0; i < world.actors.count; i++)
        sim_actor_join(world.actors.at[i], SIM_NEVER);
    return inserts_since(table, from);
}

/* How many numbers are missing below the highest that was given. */
static double count_gaps(const sim_table *table)
{
    uint64_t highest = 0;
    sdbs_id id;

    for (size_t i = 0; i < table->known.count; i++) {
        if (sdbs_id_parse(&id, table->known.at[i]->id, NULL) == SDBS_OK)
            highest = SDBS__MAX(highest, id.number);
    }
    return (double)(highest - table->known.count);
}

void sim_scenario_one_shots(void)
{
    sim_table *table = sim_stage_table((sim_plan){.domains = 32, .write_rate = SIM_WRITE_RATE});
    sim_measures quiet = run_one_shots(table, 50, SIM_MS(100));
    double gaps = count_gaps(table);
    sim_measures crowd = run_one_shots(table, 400, 0);

    report_no_failures("Inserts that fail", quiet, crowd);
    sim_figure_report(
        (sim_figure){"Longest insert, in s", in_seconds(quiet.longest), in_seconds(crowd.longest)});
    sim_figure_report((sim_figure){"Numbers skipped on the quiet table", 0, gaps, SIM_AT_MOST, 0});
    sim_stage_finish();
}

static double count_catalog_writes(void)
{
    sdbs_mock_log *log = sdbs_mock_read_log(world.servers[SIM_HOME]);
    size_t count = 0;

    if (!log || log->count == 0)
        sim_panic("the server kept no log");
    for (size_t i = 0; i < log->count; i++)
        count += strcmp(log->requests[i]->domain, SIM_CATALOG) == 0 &&
                 strcmp(log->requests[i]->action, "GetAttributes") != 0;
    sdbs_mock_log_free(log);
    return (double)count;
}

static void grow_to_32(const sim_actor *actor)
{
    if (sdbs_table_grow(actor->handle, 28, NULL, NULL) < 0)
        sim_panic("the table could not be grown");
}

/* The twin is the same crowd on an eighth as many domains. */
void sim_scenario_random_ids(void)
{
    sim_table *table =
        sim_stage_table((sim_plan){.domains = 4, .write_rate = SIM_WRITE_RATE, .random_ids = true});
    sim_measures few = run_one_shots(table, 400, 0);

    sim_run_command(grow_to_32, table);
    sdbs_mock_clear_log(world.servers[SIM_HOME]);

    sim_measures many = run_one_shots(table, 400, 0);
    report_no_failures("Inserts that fail", few, many);
    sim_figure_report(
        (sim_figure){"Writes to the catalog", 0, count_catalog_writes(), SIM_AT_MOST, 0});
    sim_figure_report((sim_figure){"Longest insert in ms, on 4 domains and on 32",
                                   1000 * in_seconds(few.longest), 1000 * in_seconds(many.longest),
                                   SIM_AT_MOST_TIMES, 0.25});
    sim_stage_finish();
}

static bool is_in_dead_domain(const sim_op *op)
{
    return op->item && op->item->id[strlen(op->item->id) - 1] == 'C';
}

/* Each outage lasts 6 s. Its last 3 s are measured, and then the domain's share after it. */
void sim_scenario_dead_domain(void)
{
    static const struct {
        const char *symptom;
        sdbs_mock_fault_kind kind;
        sim_time delay;
    } outages[] = {
        {"500s", SDBS_MOCK_FAULT_500},
        {"503s", SDBS_MOCK_FAULT_503},
        {"cut replies", SDBS_MOCK_FAULT_DROP_REPLY},
        {"no answers", SDBS_MOCK_FAULT_DROP_REQUEST, NEVER_ANSWERS},
    };
    sim_table *table = sim_stage_table((sim_plan){.domains = 8});
    sim_sample own = {.kind = SIM_INSERT, .includes = is_in_dead_domain};

    start_processes(table, sim_insert, 1, 8, SIM_MS(10));
    sim_sleep(SIM_SECONDS(1));

    sim_measures healthy = sim_watch(table, SIM_INSERT, 3);
    double least_share = healthy.rate;
    for (size_t i = 0; i < SDBS__COUNT(outages); i++) {
        sim_outage_start(
            (sim_outage){SIM_HOME, DEAD_DOMAIN, outages[i].kind, outages[i].delay, SIM_SECONDS(6)});

        sim_measures onset = sim_watch(table, SIM_INSERT, 3);
        sim_measures later = sim_watch(table, SIM_INSERT, 3);
        report_rate(sim_format("Inserts a second, after 3 s of %s", outages[i].symptom), healthy,
                    later, 0.85);
        report_doubts(onset.failed + later.failed);
        sim_sleep(SIM_SECONDS(3));
        own.from = sim_now();
        sim_sleep(SIM_SECONDS(1));
        own.to = sim_now();
        least_share = SDBS__MIN(least_share, sim_measure(table->history, own).rate);
    }
    sim_figure_report((sim_figure){"That domain's inserts a second, 3 s after it is back",
                                   healthy.rate / 8, least_share, SIM_AT_LEAST_TIMES, 0.85});
    sim_stage_finish();
}

/* A blackout spends the retry budget, so only probes can show that a domain is alive (H3). */
void sim_scenario_lost_replies(void)
{
    sim_table *table = sim_stage_table((sim_plan){.domains = 3});
    sim_role *role = sim_role_new("worker", sim_insert);

    role->think_time = SIM_MS(500);
    role->max_attempts = 1000;
    sim_expect_no_failure(table);
    for (int i = 0; i < 20; i++)
        sim_actor_start(role, table, 12);
    for (int i = 0; i < 10; i++) {
        sim_set(SIM_HOME, "fault=drop-reply=0.4");
        sim_sleep(SIM_SECONDS(4));
        sim_set(SIM_HOME, "fault=drop-reply=1");
        sim_sleep(SIM_SECONDS(2));
    }
    sim_stage_finish();
}

static void on_bulk_result(const sdbs_bulk_result *result, void *data)
{
    sim_op **ops = data;

    sim_op_end(ops[result->index], result->status, result->error);
}

static void put_in_bulk(const sim_actor *actor)
{
    static sim_op *ops[BULK_WRITES];
    const sdbs_bulk_options *options =
        SDBS_BULK_OPTIONS(.on_result = on_bulk_result, .data = ops,
                          .timeout_ms = BULK_DEADLINE_S * 1000, .max_pending = 200);
    sdbs_bulk *bulk = NULL;

    if (sdbs_bulk_open(&bulk, actor->handle, options, NULL) < 0)
        sim_panic("a bulk writer could not be opened");
    for (size_t i = 0; i < BULK_WRITES; i++) {
        ops[i] = sim_op_begin(actor->table->history, sim_draw_new_item(actor->table));

        const sdbs_op *put = sim_op_arguments(ops[i], actor);
        if (sdbs_bulk_put(bulk, put->item, put->attrs, put->attr_count, NULL) < 0)
            sim_panic("a bulk writer refused a write");
    }
    sdbs_bulk_flush(bulk, NULL);
    sdbs_bulk_close(bulk);
}

static bool was_stored(const sim_op *op)
{
    return op->status == SDBS_OK;
}

static sim_measures run_bulk_writer(sim_table *table, double *seconds)
{
    sim_time from = sim_now();

    sim_run_command(put_in_bulk, table);
    *seconds = in_seconds(sim_now() - from);
    return sim_measure(table->history,
                       (sim_sample){.kind = SIM_PUT, from, sim_now() + 1, was_stored});
}

/* The table is hashed, so its writes cannot go elsewhere. */
void sim_scenario_bulk_outage(void)
{
    sim_table *table = sim_stage_table((sim_plan){.kind = SDBS_TABLE_HASHED, .domains = 8});
    double healthy_time, time;
    sim_measures healthy = run_bulk_writer(table, &healthy_time);

    sim_outage_start((sim_outage){SIM_HOME, DEAD_DOMAIN, SDBS_MOCK_FAULT_DROP_REQUEST,
                                  NEVER_ANSWERS, NEVER_ANSWERS});

    sim_measures troubled = run_bulk_writer(table, &time);
    sim_figure_report((sim_figure){"Writes stored", (double)healthy.calls, (double)troubled.calls,
                                   SIM_AT_LEAST_TIMES, 0.85});
    sim_figure_report((sim_figure){"Longest wait of those, in s", in_seconds(healthy.longest),
                                   in_seconds(troubled.longest), SIM_AT_MOST, BULK_DEADLINE_S});
    sim_figure_report(
        (sim_figure){"The whole job, in s", healthy_time, time, SIM_AT_MOST, 2 * BULK_DEADLINE_S});
    sim_stage_finish();
}

static bool failed_for_certain(const sim_op *op)
{
    return op->status < 0 && !op->may_have_applied;
}

/* An insert that was under way when its location went down is in doubt, and cannot move (R2). */
static void watch_without_rotation(const sim_table *table, const char *cause, sim_measures healthy)
{
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(3));
    report_rate(sim_format("Inserts a second, after 3 s %s", cause), healthy,
                sim_watch(table, SIM_INSERT, 5), 0.85);
    report_no_failures(
        "Inserts that fail and are not in doubt", healthy,
        sim_measure(table->history,
                    (sim_sample){.kind = SIM_INSERT, from, sim_now(), failed_for_certain}));
    report_doubts(inserts_since(table, from).failed);
}

static void fill(const char *domain)
{
    if (!sdbs_mock_fill_domain(world.servers[SIM_HOME], domain, NULL))
        sim_panic("%s could not be filled", domain);
}

/*
 * Tags take the two locations in turn, so the next one, R, belongs at the far one. It comes too
 * late to be put elsewhere (R4).
 */
void sim_scenario_no_rotation(void)
{
    sim_table *table =
        sim_stage_table((sim_plan){.domains = 17, .spans_locations = true, .fills_domains = true});

    start_processes(table, sim_insert, 1, 8, SIM_MS(10));
    sim_sleep(SIM_SECONDS(1));

    sim_measures healthy = sim_watch(table, SIM_INSERT, 3);
    sim_set(SIM_FAR, "max-domains=8");
    fill(SIM_TABLE "_A");
    watch_without_rotation(table, "at the quota", healthy);

    sim_set(SIM_FAR, "max-domains=250");
    sim_cut_off(SIM_FAR, SIM_SECONDS(8));
    fill(SIM_TABLE "_C");
    watch_without_rotation(table, "with a location down", healthy);

    sim_sleep(SIM_SECONDS(22));
    sim_figure_report((sim_figure){"Of 2 full domains, those rotated out afterwards", 2,
                                   (double)world.totals.of[SIM_ROTATIONS], SIM_AT_LEAST, 2});
    sim_stage_finish();
}
