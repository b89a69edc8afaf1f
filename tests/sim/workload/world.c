#include "workload/world.h"

#include <inttypes.h>

#include "kernel/random.h"
#include "kernel/trace.h"

sim_world world;

static const char *const random_faults[] = {"500",      "503",  "drop-request", "drop-reply",
                                            "truncate", "late", "slow",         "throttling"};

const char *sim_location_name(sim_location location)
{
    return location == SIM_FAR ? "far" : "";
}

const char *sim_server_name(sim_location location)
{
    return location == SIM_FAR ? "far" : "home";
}

void sim_set(sim_location location, const char *setting)
{
    sdbs_mock_error error;

    if (!sdbs_mock_set(world.servers[location], setting, &error))
        sim_panic("%s", error.message);
}

static void plan_number(sdbs__buffer *said, sim_location location, const char *name, int64_t value)
{
    const char *setting = sim_format("%s=%" PRId64, name, value);

    if (value != 0) {
        sim_set(location, setting);
        sdbs__buffer_printf(said, "%s ", setting);
    }
}

/* Each server favours some kinds of fault, and lacks others. */
static void plan_faults(sdbs__buffer *said, sim_location location)
{
    for (size_t i = 0; i < SDBS__COUNT(random_faults); i++) {
        size_t millionths =
            sim_below(3) * world.plan.fault_per_mille * 1000 / SDBS__COUNT(random_faults);
        const char *setting = sim_format("fault=%s=0.%06zu", random_faults[i], millionths);

        if (millionths > 0) {
            sim_set(location, setting);
            sdbs__buffer_printf(said, "%s ", setting);
        }
    }
}

static void configure_server(sim_location location)
{
    const sim_plan *plan = &world.plan;
    sdbs__buffer said = {0};

    sim_set(location, sim_format("seed=%" PRIu64, sim_random()));
    plan_number(&said, location, "clock-skew-ms",
                sim_between(-plan->clock_spread, plan->clock_spread) / SIM_MS(1));
    plan_number(&said, location, "expires-tolerance-ms", plan->tolerance_ms);
    plan_number(&said, location, "stale-ms", plan->stale_ms);
    plan_number(&said, location, "late-ms", plan->late_ms);
    plan_number(&said, location, "slow-ms", plan->late_ms);
    plan_number(&said, location, "page-items", plan->page_items);
    plan_number(&said, location, "write-rate", plan->write_rate);
    plan_number(&said, location, "domain-bytes", plan->domain_bytes);
    plan_number(&said, location, "appear-ms", plan->appear_ms);
    plan_faults(&said, location);
    sim_trace(SIM_PLAN, sim_server_name(location), "%s", sdbs__buffer_text(&said));
    sdbs__buffer_dispose(&said);
}

/* The plan's small domains are meant for the table alone. */
static void make_roomy_catalog(void)
{
    sdbs_client *client = sim_client_open((sdbs_client_options){0});

    if (sdbs_domain_create(client, SIM_CATALOG, NULL, NULL) < 0 ||
        !sdbs_mock_set_domain_bytes(world.servers[SIM_HOME], SIM_CATALOG, INT64_MAX, NULL))
        sim_panic("the catalog could not be created");
    sdbs_client_close(client);
}

static void make_domains_to_adopt(void)
{
    for (size_t i = 0; i < world.plan.domains; i++) {
        sdbs_client *client =
            sim_plain_client(world.plan.spans_locations && i % 2 ? SIM_FAR : SIM_HOME);

        if (sdbs_domain_create(client, sim_format(SIM_ADOPTED "%zu", i), NULL, NULL) < 0)
            sim_panic("a domain to adopt could not be created");
        sdbs_client_close(client);
    }
}

void sim_world_start(const sim_plan *plan)
{
    sdbs_mock_error error;

    world.plan = *plan;
    sim_plan_trace(plan);
    sim_servers_observe(sim_witness);
    for (sim_location location = SIM_HOME; location < SIM_LOCATION_COUNT; location++) {
        if (!sdbs_mock_start(&world.servers[location], NULL, &error))
            sim_panic("%s", error.message);
    }
    if (plan->domain_bytes > 0)
        make_roomy_catalog();
    if (plan->adopts)
        make_domains_to_adopt();
    for (sim_location location = SIM_HOME; location < SIM_LOCATION_COUNT; location++)
        configure_server(location);
    sim_network_set_latency(plan->latency);
}

void sim_world_stop_faults(void)
{
    sim_network_set_latency((sim_latency){world.plan.latency.least, world.plan.latency.most});
    for (sim_location location = SIM_HOME; location < SIM_LOCATION_COUNT; location++) {
        for (size_t i = 0; i < SDBS__COUNT(random_faults); i++)
            sim_set(location, sim_format("fault=%s=0", random_faults[i]));
        sim_set(location, "write-rate=0");
        sim_set(location, "domain-bytes=10000000000");
    }
}

/* However long the lease, a write expires within ten seconds (L1). */
void sim_table_allow_for(sim_table *table, uint32_t lease_ms, uint32_t margin_ms)
{
    table->longest_lease_ms = SDBS__MAX(table->longest_lease_ms, lease_ms);
    table->widest_margin_ms = SDBS__MAX(table->widest_margin_ms, margin_ms);
    table->history->lateness =
        SIM_MOMENTS(SIM_MS(SDBS__MIN(table->longest_lease_ms, 10000) + table->widest_margin_ms));
}

void sim_add_foreign_domain(sim_table *table)
{
    const sdbs_attr attr = SDBS_ATTR("owner", "another");
    sdbs_client *client = sim_client_open((sdbs_client_options){0});
    sdbs_status status = sdbs_domain_create(client, SIM_FOREIGN, NULL, NULL);

    sim_sleep(SIM_MS(world.plan.appear_ms));
    table->has_foreign_domain =
        status == SDBS_OK &&
        sdbs_domain_put(client, SIM_FOREIGN, "theirs", &attr, 1, NULL, NULL) == SDBS_OK;
    sdbs_client_close(client);
}

void sim_add_leftover(void)
{
    sdbs_client *client = sim_client_open((sdbs_client_options){0});

    sdbs_domain_create(client, SIM_FOREIGN ".log", NULL, NULL);
    sim_sleep(SIM_MS(world.plan.appear_ms));
    sdbs_client_close(client);
}

sim_table *sim_table_new(void)
{
    sim_table *table = SIM_NEW(sim_table);

    table->history = sim_history_new();
    table->history->can_fill = world.plan.domain_bytes > 0 || world.plan.fills_domains;
    table->history->can_reach_quota = world.plan.reaches_quota;
    sim_table_allow_for(table, world.plan.lease_ms, world.plan.margin_ms);
    SIM_PUSH(world.tables, table);
    return table;
}

sim_process *sim_client_process(const char *role)
{
    const sim_plan *plan = &world.plan;
    sim_process *process =
        sim_process_new(sim_format("%s%" PRIu64, role, ++world.totals.of[SIM_PROCESSES]));

    process->uptime = sim_between(SIM_SECONDS(60), SIM_SECONDS(10000000));
    process->clock_error = sim_between(-plan->clock_spread, plan->clock_spread);
    process->drift_ppm = sim_between(-plan->drift_ppm, plan->drift_ppm);
    process->preemption_per_mille = plan->preemption_per_mille;
    return process;
}

static void trace_log(const sdbs_log_event *event, void *data)
{
    (void)data;
    sim_trace(SIM_LOG, sim_self()->name, "%s", event->message);
}

static void set_endpoint(sdbs_client_options *options, sim_location location)
{
    options->size = sizeof(*options);
    options->endpoint = sdbs_mock_url(world.servers[location]);
    options->access_key_id = options->secret_access_key = "test";
}

sdbs_client *sim_client_open(sdbs_client_options options)
{
    sdbs_client_options far = {0};
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    set_endpoint(&far, SIM_FAR);
    set_endpoint(&options, SIM_HOME);
    options.locations = &(sdbs_location){sim_location_name(SIM_FAR), &far};
    options.location_count = 1;
    options.log = world.logs ? trace_log : NULL;
    options.log_level = SDBS_LOG_DEBUG;
    if (sdbs_client_open(&client, &options, &err) < 0)
        sim_panic("%s", sdbs_error_message(err));
    return client;
}

sdbs_client *sim_plain_client(sim_location location)
{
    sdbs_client_options options = {0};
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    set_endpoint(&options, location);
    if (sdbs_client_open(&client, &options, &err) < 0)
        sim_panic("%s", sdbs_error_message(err));
    return client;
}
