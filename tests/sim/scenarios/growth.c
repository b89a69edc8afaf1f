#include "scenarios/growth.h"

#include "kernel/random.h"
#include "scenarios/figure.h"
#include "scenarios/stage.h"
#include "workload/items.h"
#include "workload/outages.h"

#define RECOVERY \
    SIM_SECONDS(190) /* longer than any rest, so one trouble does not excuse the next */

enum {
    OFFERED = 200,
    FLEET = 20,
    THREADS = 60,
    LIMIT = 64, /* far above the need, so that it is not what stops the growth */
    ENOUGH = 16
};

/* What the writers offer between them. The main thread changes it as it goes. */
static struct {
    size_t writers;
    int64_t rate;
    int64_t hot_percent; /* of the writes, that are puts to one item */
} load;

static size_t active_count;

typedef struct pending {
    sim_op *op;
    sim_table *table;
} pending;

static void on_result(sdbs_result *result, void *data)
{
    const pending *self = data;

    sim_note_id(self->op, self->table, result->id, result->status);
    sim_op_end(self->op, result->status, result->error);
}

static void submit(sdbs_loop *loop, const sim_actor *actor)
{
    sim_table *table = actor->table;
    sim_item *hot = table->known.count > 0 ? table->known.at[0] : NULL;
    pending *self = SIM_NEW(pending);
    const sim_op asked = hot && sim_between(0, 99) < load.hot_percent
                             ? (sim_op){SIM_PUT, "put", hot, hot->rank}
                             : sim_draw_new_item(table);

    *self = (pending){sim_op_begin(table->history, asked), table};
    if (sdbs_loop_submit(loop, sim_op_arguments(self->op, actor), on_result, self, NULL) < 0)
        sim_panic("a loop refused a write");
}

/* It keeps to its rate whether or not the earlier writes have ended, as a service's users do. */
static void offer_writes(const sim_actor *actor)
{
    sim_time due = sim_now();
    sdbs_loop *loop = NULL;

    if (sdbs_loop_open(&loop, actor->client, NULL) < 0)
        sim_panic("a loop could not be opened");
    while (!world.is_calm) {
        sim_time gap = SIM_SECONDS(1) * (sim_time)load.writers / load.rate;

        due += sim_between(gap / 2, gap + gap / 2);
        while (sim_now() < due) {
            sim_time before = sim_now();

            sdbs_loop_poll(loop, (uint32_t)((due - before) / SIM_MS(1) + 1), NULL);
            if (sim_now() == before)
                sim_sleep(SIM_MS(1));
        }
        submit(loop, actor);
    }
    sdbs_loop_run(loop, NULL);
    sdbs_loop_close(loop);
}

/* Each thread waits for its insert, and does not make up for the turns that it misses. */
static void insert_in_turn(const sim_actor *actor)
{
    sim_time due = sim_now() + SIM_SECONDS(1) * THREADS / OFFERED;

    sim_insert(actor);
    sim_sleep(SDBS__MAX(due - sim_now(), 0));
}

static void set_auto_grow(const sim_actor *actor)
{
    if (sdbs_table_set(actor->handle, SDBS_TABLE_SETTINGS(.auto_grow = LIMIT), NULL, NULL) < 0)
        sim_panic("auto-grow could not be set");
}

static void read_active_count(const sim_actor *actor)
{
    sdbs_table_info *info = NULL;

    if (sdbs_table_status(&info, actor->handle, NULL, NULL) < 0)
        sim_panic("the status could not be read");
    active_count = sdbs_active_list_count(info->active);
    sdbs_table_info_free(info);
}

static void report_domains(sim_table *table, const char *what, double most)
{
    sim_run_command(read_active_count, table);
    sim_figure_report((sim_figure){what, 1, (double)active_count, SIM_AT_MOST, most});
}

static sim_table *start_table(void)
{
    sim_table *table = sim_stage_table((sim_plan){.domains = 1, .write_rate = SIM_WRITE_RATE});

    sim_run_command(set_auto_grow, table);
    return table;
}

static sim_table *start_loops(size_t processes, int64_t rate)
{
    sim_table *table = start_table();
    sim_role *role = sim_role_new("writer", offer_writes);

    load.writers = processes;
    load.rate = rate;
    role->rounds = 1;
    for (size_t i = 0; i < processes; i++)
        sim_actor_start(role, table, 1);
    return table;
}

static sim_table *start_threads(size_t processes)
{
    sim_table *table = start_table();
    const sim_role *role = sim_role_new("writer", insert_in_turn);

    for (size_t i = 0; i < processes; i++)
        sim_actor_start(role, table, THREADS / processes);
    return table;
}

/* When the first 5 s that served 95% ended, or a second from now if none has. */
static double seconds_until_served(const sim_table *table, sim_time from)
{
    sim_time end = from + SIM_SECONDS(5);

    while (end <= sim_now() &&
           sim_measure(table->history, (sim_sample){.kind = SIM_INSERT, end - SIM_SECONDS(5), end})
                   .rate < 0.95 * OFFERED)
        end += SIM_SECONDS(1);
    return (double)(end - from) / (double)SIM_SECONDS(1);
}

static void watch_growth(sim_table *table)
{
    sim_time from = sim_now();

    sim_sleep(SIM_SECONDS(40));
    sim_figure_report((sim_figure){"Seconds until it has served 95% for 5 s", 5,
                                   seconds_until_served(table, from), SIM_AT_MOST, 40});
    sim_figure_report((sim_figure){"Inserts a second, from 40 to 80 s", OFFERED,
                                   sim_watch(table, SIM_INSERT, 40).rate, SIM_AT_LEAST_TIMES,
                                   0.95});
    sim_figure_report((sim_figure){
        "Inserts that fail", 0,
        (double)sim_measure(table->history, (sim_sample){.kind = SIM_INSERT, from, sim_now()})
            .failed});
    report_domains(table, "Domains by then", ENOUGH);
    sim_stage_finish();
}

void sim_scenario_auto_grow(void)
{
    watch_growth(start_loops(1, OFFERED));
}

void sim_scenario_auto_grow_fleet(void)
{
    watch_growth(start_loops(FLEET, OFFERED));
}

void sim_scenario_auto_grow_threads(void)
{
    watch_growth(start_threads(1));
}

void sim_scenario_auto_grow_pools(void)
{
    watch_growth(start_threads(FLEET));
}

static void suffer_noise(sim_table *table, int percent)
{
    sim_set(SIM_HOME, sim_format("fault=503=0.%02d", percent));
    sim_sleep(SIM_SECONDS(60));
    sim_set(SIM_HOME, "fault=503=0");
    sim_sleep(RECOVERY);
    report_domains(table, sim_format("Domains after a minute of %d%% random 503s", percent), 1);
}

static void suffer_outage(sim_table *table, sdbs_mock_fault_kind kind, const char *symptom)
{
    sim_outage_start((sim_outage){SIM_HOME, SIM_TABLE "_A", kind, 0, SIM_SECONDS(20)});
    sim_sleep(SIM_SECONDS(20) + RECOVERY);
    report_domains(table, sim_format("After 20 s of only %s", symptom), 1);
}

/* But for the hot key, the load is 60% of what the one domain takes. */
void sim_scenario_no_growth(void)
{
    sim_table *table = start_loops(2, 15);

    sim_sleep(SIM_SECONDS(5));
    suffer_noise(table, 10);
    suffer_noise(table, 30);
    suffer_noise(table, 60);
    suffer_outage(table, SDBS_MOCK_FAULT_503, "503s");
    suffer_outage(table, SDBS_MOCK_FAULT_500, "500s");
    load.hot_percent = 90;
    load.rate = 40;
    sim_sleep(SIM_SECONDS(40));
    report_domains(table, "After 40 s of 40 writes a second, 90% of them to one item", 1);
    sim_stage_finish();
}
