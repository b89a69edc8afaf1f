#include "scenarios/adoption.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "kernel/random.h"
#include "scenarios/stage.h"

#define NAME "people" /* of the domain, and then of the table */

enum {
    WRITERS = 12,
    COMBINING_WRITERS = 4, /* of those */
    MAX_BURST = 16,
    PATIENCE_MS = 120000, /* so that a write which is held up for long is still acknowledged */
    HELD_UP_PERCENT = 4,
    MAX_TRIES = 5
};

/* A process that relays puts, as a gateway does. */
typedef struct writer {
    sim_event clear_road;
    sim_process *process;
    sim_thread *thread;
    sdbs_client *client;
    sdbs_loop *loop;
    sdbs_table *table; /* once it has found one */
    unsigned put_count;
    bool combines;
} writer;

typedef struct relayed_put {
    const char *item;
    sdbs_status status;
} relayed_put;

static SIM_ARRAY(const char *) acknowledged;
static size_t acknowledged_as_plain;
static size_t combined_as_plain;
static bool is_adopted;
static bool is_over;

static void end_hold_up(sim_event *event)
{
    SDBS__OWNER(event, writer, clear_road)->process->request_delay = 0;
}

/* What the writer sends from now takes up to 40 s to arrive. A batch first waits for its turn. */
static void hold_up(writer *self)
{
    self->process->request_delay = sim_scale_between(SIM_SECONDS(1), SIM_SECONDS(40));
    sim_schedule(&self->clear_road, sim_now() + SIM_MS(self->combines ? 500 : 1));
}

static void keep_status(sdbs_result *result, void *data)
{
    relayed_put *put = data;

    put->status = result->status;
}

/* Sends those of the puts that have yet to find their way, to the table if one is known. */
static void send_puts(const writer *self, relayed_put *puts, size_t count)
{
    const sdbs_attr attr = SDBS_ATTR("by", self->process->name);
    sdbs_op op = *SDBS_OP(self->table ? SDBS_OP_TABLE_PUT : SDBS_OP_DOMAIN_PUT, self->table, NAME,
                          .attrs = &attr, .attr_count = 1,
                          .options = SDBS_CALL_OPTIONS(.outside_tables = !self->table));

    for (relayed_put *put = puts; put < puts + count; put++) {
        op.item = put->item;
        if (put->status == SDBS_ERR_IS_TABLE &&
            sdbs_loop_submit(self->loop, &op, keep_status, put, NULL) < 0)
            sim_panic("a put could not be submitted");
    }
    sdbs_loop_run(self->loop, NULL);
}

static size_t count_with(sdbs_status status, const relayed_put *puts, size_t count)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        found += puts[i].status == status;
    return found;
}

static void relay(writer *self, size_t count)
{
    relayed_put puts[MAX_BURST];

    for (size_t i = 0; i < count; i++)
        puts[i] = (relayed_put){sim_format("%s-%u", self->process->name, self->put_count++),
                                SDBS_ERR_IS_TABLE};
    if (!self->table) {
        send_puts(self, puts, count);
        acknowledged_as_plain += count_with(SDBS_OK, puts, count);
        if (count_with(SDBS_ERR_IS_TABLE, puts, count) > 0)
            sdbs_table_open(&self->table, self->client, NAME, NULL, NULL);
    }
    if (self->table)
        send_puts(self, puts, count);
    for (size_t i = 0; i < count; i++) {
        if (puts[i].status == SDBS_OK)
            SIM_PUSH(acknowledged, puts[i].item);
    }
}

static void write_until_over(void *data)
{
    writer *self = data;

    self->client = sim_client_open((sdbs_client_options){.timeout_ms = PATIENCE_MS,
                                                         .attempt_timeout_ms = PATIENCE_MS,
                                                         .combine_writes = self->combines});
    if (sdbs_loop_open(&self->loop, self->client, NULL) < 0)
        sim_panic("a loop could not be opened");
    while (!is_over) {
        sim_sleep(sim_between(SIM_MS(200), SIM_MS(1500)));
        if (sim_percent(HELD_UP_PERCENT))
            hold_up(self);
        /* Bursts through the table would only make the run long. */
        relay(self, self->combines && !self->table ? (size_t)sim_between(2, MAX_BURST) : 1);
    }
    sdbs_loop_close(self->loop);
    sdbs_table_close(self->table);
    sdbs_client_close(self->client);
}

/* It replaces the witness, which knows only writes that go through a table. */
static void count_combined(const sim_request *request)
{
    if (!is_adopted && request->item_count > 1)
        combined_as_plain += request->item_count;
}

/* The table's short lease is no help to the writers, so only its first wait protects them. */
static void start_world(void)
{
    static const int64_t graces_ms[] = {0, 2000, 900000};
    static const uint32_t margins_ms[] = {500, 3000};
    sim_plan plan = {.lease_ms = 2000,
                     .latency = {SIM_MS(9), SIM_MS(11)},
                     .fault_per_mille = 40,
                     .late_ms = 15000,
                     .write_rate = SIM_WRITE_RATE,
                     .clock_spread = SIM_SECONDS(100)};

    plan.margin_ms = SIM_PICK(margins_ms);
    plan.tolerance_ms = sim_stage_grace_ms ? (int64_t)sim_stage_grace_ms : SIM_PICK(graces_ms);
    sim_world_start(&plan);
    sim_servers_observe(count_combined);
}

static sdbs_table *adopt(sdbs_client *client)
{
    const sdbs_table_options *settings =
        SDBS_TABLE_OPTIONS(.lease_ms = world.plan.lease_ms, .margin_ms = world.plan.margin_ms);
    sdbs_table *table = NULL;
    sdbs_error *err = NULL;

    if (sdbs_table_adopt_hashed(client, NAME, (const char *const[]){NAME}, 1, settings, NULL,
                                &err) < 0 ||
        sdbs_table_open(&table, client, NAME, NULL, &err) < 0)
        sim_panic("the adoption failed: %s", sdbs_error_message(err));
    return table;
}

/* The faults may abort a migration, but it must never find a write that went around it (M4). */
static void reshard(sdbs_table *table)
{
    for (int tries = 1;; tries++) {
        sdbs_error *err = NULL;

        if (sdbs_table_reshard(table, 4, NULL, &err) == SDBS_OK)
            return;

        const char *message = sim_keep(sdbs_error_message(err));
        sdbs_error_free(err);
        if (tries == MAX_TRIES || strstr(message, "does not go through this library")) {
            sim_violate(&world.violations, "broken promise", NULL, sim_moment_now(), "%s", message);
            return;
        }
    }
}

static void check_acknowledged(sdbs_table *table)
{
    for (size_t i = 0; i < acknowledged.count; i++) {
        sdbs_item *item = NULL;
        sdbs_status status = sdbs_table_get(&item, table, acknowledged.at[i], NULL, NULL);

        if (status < 0)
            sim_violate(&world.violations, "lost write", acknowledged.at[i], sim_moment_now(),
                        "the put of %s was acknowledged, but a get gives %s", acknowledged.at[i],
                        sdbs_status_name(status));
        sdbs_item_free(item);
    }
    if (acknowledged_as_plain == 0 || acknowledged_as_plain == acknowledged.count)
        sim_violate(&world.violations, "broken promise", NULL, sim_moment_now(),
                    "the writers did not go from the domain to the table");
    printf("With a grace of %" PRId64 " ms, %zu puts were acknowledged, %zu of them as plain; "
           "%zu were combined before the adoption\n",
           world.plan.tolerance_ms, acknowledged.count, acknowledged_as_plain, combined_as_plain);
}

void sim_scenario_adoption(void)
{
    static writer writers[WRITERS];

    start_world();

    sdbs_client *client = sim_client_open((sdbs_client_options){.timeout_ms = PATIENCE_MS});
    if (sdbs_domain_create(client, NAME, NULL, NULL) < 0)
        sim_panic("the domain could not be created");
    for (writer *self = writers; self < writers + WRITERS; self++) {
        self->combines = self < writers + COMBINING_WRITERS;
        self->clear_road.fire = end_hold_up;
        self->process = sim_client_process("writer");
        self->thread = sim_thread_start(self->process, write_until_over, self);
        sim_sleep(sim_between(0, SIM_SECONDS(1)));
    }
    sim_sleep(sim_between(SIM_SECONDS(5), SIM_SECONDS(15)));

    sdbs_table *table = adopt(client);
    is_adopted = true;
    reshard(table);
    sim_sleep(SIM_SECONDS(5));
    is_over = true;
    for (writer *self = writers; self < writers + WRITERS; self++)
        sim_thread_join(self->thread, SIM_NEVER);
    sim_world_stop_faults();
    check_acknowledged(table);
    sdbs_table_close(table);
    sdbs_client_close(client);
}
