#include "scenarios/upkeep.h"

#include <string.h>

#include "scenarios/figure.h"
#include "scenarios/stage.h"
#include "workload/outages.h"

enum {
    DEADLINE_S = 5,
    ROWS = 25
};

/* A call may need a few round trips before the step that waits. */
#define DEADLINE_TARGET (DEADLINE_S + 0.1)

static sdbs_client *client;
static sdbs_table *table;

/* Its domains take both locations in turn. */
static void start_table(size_t domains)
{
    sim_stage_table(
        (sim_plan){.kind = SDBS_TABLE_TAGGED, .domains = domains, .spans_locations = true});
    client = sim_client_open((sdbs_client_options){.timeout_ms = DEADLINE_S * 1000});
    if (sdbs_table_open(&table, client, SIM_TABLE, NULL, NULL) < 0)
        sim_panic("the table could not be opened");
}

static void finish(void)
{
    sdbs_table_close(table);
    sdbs_client_close(client);
}

/* What a command got done, and how long it took. */
typedef struct outcome {
    double count;
    double seconds;
} outcome;

static outcome timed(size_t (*command)(void))
{
    sim_time start = sim_now();
    size_t count = command();

    return (outcome){(double)count, (double)(sim_now() - start) / (double)SIM_SECONDS(1)};
}

static void silence_far(void)
{
    sim_outage_start((sim_outage){SIM_FAR, NULL, SDBS_MOCK_FAULT_DROP_REQUEST,
                                  .delay = SIM_SECONDS(3600), .duration = SIM_SECONDS(3600)});
}

static size_t measure_domains(void)
{
    sdbs_table_info *info = NULL;
    size_t measured = 0;

    sdbs_table_survey(&info, table, NULL, NULL);
    for (size_t i = 0; info && i < info->shard_count; i++)
        measured += !info->shards[i]->error;
    sdbs_table_info_free(info);
    return measured;
}

void sim_scenario_dead_location(void)
{
    start_table(100);

    outcome healthy = timed(measure_domains);
    silence_far();

    outcome troubled = timed(measure_domains);
    sim_figure_report((sim_figure){"Domains that a status measures", healthy.count, troubled.count,
                                   SIM_AT_LEAST_TIMES, 0.5});
    sim_figure_report((sim_figure){"Seconds that it takes", healthy.seconds, troubled.seconds,
                                   SIM_AT_MOST, DEADLINE_TARGET});
    finish();
}

static void count_stored(const sdbs_bulk_result *result, void *data)
{
    *(size_t *)data += result->status == SDBS_OK;
}

/* As the tool does. */
static size_t import_rows(void)
{
    const sdbs_attr attr = SDBS_ATTR("row", "some text");
    sdbs_bulk *bulk = NULL;
    size_t stored = 0;

    if (sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = count_stored, .data = &stored),
                       NULL) < 0)
        sim_panic("out of memory");
    for (int row = 0; row < ROWS; row++)
        sdbs_bulk_insert(bulk, &attr, 1, NULL);
    sdbs_bulk_flush(bulk, NULL);
    sdbs_bulk_close(bulk);
    return stored;
}

static outcome import_into_full(const char *domain)
{
    if (!sdbs_mock_fill_domain(world.servers[SIM_HOME], domain, NULL))
        sim_panic("there is no domain %s", domain);
    return timed(import_rows);
}

/* The table's one active domain is full, and the next tag's location refuses connections. */
void sim_scenario_import_deadline(void)
{
    start_table(1);

    outcome healthy = timed(import_rows);
    sim_cut_off(SIM_FAR, SIM_SECONDS(3600));

    outcome rotating = import_into_full(SIM_TABLE "_A");
    sim_figure_report((sim_figure){"Rows stored, if the other location has room for a domain",
                                   healthy.count, rotating.count, SIM_AT_LEAST_TIMES, 1});

    /* Only a table's first tags can change their location (R4). */
    sim_outages_end();
    for (char tag[] = "B"; tag[0] < 'S'; tag[0]++) {
        if (sdbs_table_rotate(table, tag, NULL, NULL) < 0)
            sim_panic("tag %s could not be retired", tag);
    }
    sim_cut_off(SIM_FAR, SIM_SECONDS(3600));
    sim_figure_report((sim_figure){"Seconds to give up, if no rotation is possible",
                                   healthy.seconds, import_into_full(SIM_TABLE "_S").seconds,
                                   SIM_AT_MOST, DEADLINE_TARGET});
    finish();
}

static void split_until_dropped(const sim_actor *actor)
{
    if (sdbs_table_split(actor->handle, "A", NULL, NULL) != SDBS_ERR_NO_SUCH_TABLE)
        sim_panic("the split did not meet the drop");
}

/* The split's new domain exists, but is not listed until the drop is over. */
void sim_scenario_early_drop(void)
{
    sim_table *dropped = sim_stage_table((sim_plan){.kind = SDBS_TABLE_HASHED, .domains = 1});

    sim_set(SIM_HOME, "appear-ms=50000");

    const sim_actor *splitter = sim_command_start(split_until_dropped, dropped);
    sim_sleep(SIM_SECONDS(10));
    sim_drop_table(dropped);
    sim_command_wait(splitter);
    for (size_t i = 0; i < world.domains.count; i++) {
        const char *name = world.domains.at[i].name;

        if (strcmp(name, SIM_CATALOG) != 0)
            sim_violate(&world.violations, "domain left over", name, sim_moment_now(),
                        "%s has outlasted its table", name);
    }
}
