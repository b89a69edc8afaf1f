#include "workload/nemesis.h"

#include <inttypes.h>

#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/account.h"
#include "workload/director.h"
#include "workload/outages.h"

enum {
    NEVER_ANSWERS_S = 40 /* longer than any attempt waits */
};

/* From a blink to long enough for a splitter to be taken for dead. */
static sim_time draw_duration(void)
{
    sim_time publish_time = sim_publish_time(&world.plan);

    return sim_scale_between(publish_time / 16, 4 * publish_time);
}

/* Operators are few among hundreds of workers, so they are sought apart. */
static sim_actor *pick_victim(void)
{
    bool wants_operator = sim_percent(30);
    sim_actor *victim = NULL;
    size_t seen = 0;

    for (size_t i = 0; i < world.actors.count; i++) {
        sim_actor *actor = world.actors.at[i];

        if (!sim_actor_has_ended(actor) && actor->role->is_operator == wants_operator &&
            sim_below(++seen) == 0)
            victim = actor;
    }
    return victim;
}

void sim_kill(const sim_actor *victim)
{
    sim_trace(SIM_FAULT, victim->process->name, "is killed");
    sim_process_kill(victim->process);
    world.totals.of[SIM_KILLS]++;
}

void sim_kill_operators(void)
{
    for (size_t i = 0; i < world.actors.count; i++) {
        const sim_actor *actor = world.actors.at[i];

        if (actor->role->is_operator && !sim_actor_has_ended(actor))
            sim_kill(actor);
    }
}

/* A supervisor restarts it, unless it was a command that runs once. */
static void kill_process(void)
{
    const sim_actor *victim = pick_victim();

    if (!victim)
        return;
    sim_kill(victim);
    if (victim->role->rounds == 0)
        sim_actor_start(victim->role, victim->table, victim->thread_count);
}

static void pause_process(void)
{
    const sim_actor *victim = pick_victim();
    sim_time duration = draw_duration();

    if (!victim)
        return;
    sim_trace(SIM_FAULT, victim->process->name, "is paused for %" PRId64 " ms",
              duration / SIM_MS(1));
    sim_process_pause(victim->process, duration);
    world.totals.of[SIM_PAUSES]++;
}

static void set_workers_delay(sim_time delay)
{
    for (size_t i = 0; i < world.actors.count; i++) {
        if (!world.actors.at[i]->role->is_operator)
            world.actors.at[i]->process->request_delay = delay;
    }
}

/* Requests under a good lease arrive when the layout has moved on by a phase or two. */
static void delay_workers_requests(void)
{
    sim_time publish_time = sim_publish_time(&world.plan);
    sim_time delay = sim_between(publish_time, 4 * publish_time);
    sim_time duration = publish_time / 4;

    sim_trace(SIM_FAULT, "network",
              "for %" PRId64 " ms, workers' requests take %" PRId64 " ms more",
              duration / SIM_MS(1), delay / SIM_MS(1));
    set_workers_delay(delay);
    sim_sleep(duration);
    set_workers_delay(0);
}

static void start_outage(sim_location location, const char *domain)
{
    sim_outage outage = {location, domain, .duration = draw_duration() / 2};

    outage.kind = (sdbs_mock_fault_kind)sim_between(SDBS_MOCK_FAULT_500, SDBS_MOCK_FAULT_DELAY);
    if (outage.kind == SDBS_MOCK_FAULT_LATE || outage.kind == SDBS_MOCK_FAULT_DELAY)
        outage.delay = draw_duration();
    else if (outage.kind == SDBS_MOCK_FAULT_DROP_REQUEST && sim_percent(30))
        outage.delay = SIM_SECONDS(NEVER_ANSWERS_S);
    sim_outage_start(outage);
}

static const sim_domain *pick_table_domain(void)
{
    const sim_domain *domain =
        world.domains.count > 0 ? &world.domains.at[sim_below(world.domains.count)] : NULL;

    return domain && strcmp(domain->name, SIM_CATALOG) != 0 ? domain : NULL;
}

static void break_domain(void)
{
    const sim_domain *domain = pick_table_domain();

    if (domain)
        start_outage(domain->location, domain->name);
}

void sim_outlast_claims(const sim_actor *actor)
{
    bool holds_puts = sim_percent(80);

    (void)actor;
    for (size_t i = 0; world.plan.lease_ms >= 10000 && i < world.domains.count; i++) {
        const sim_domain *domain = &world.domains.at[i];
        sim_outage outage = {domain->location, domain->name, .duration = SIM_SECONDS(1)};

        if (strcmp(domain->name, SIM_CATALOG) == 0 || strstr(domain->name, SIM_INDEX_PREFIX))
            continue;
        outage.kind = holds_puts ? SDBS_MOCK_FAULT_LATE : SDBS_MOCK_FAULT_DELAY;
        outage.action = holds_puts ? "PutAttributes" : "GetAttributes";
        outage.delay = sim_between(SIM_SECONDS(7), SIM_SECONDS(10));
        sim_outage_start(outage);
    }
}

static void break_catalog(void)
{
    start_outage(SIM_HOME, SIM_CATALOG);
}

static void break_location(void)
{
    sim_location location = (sim_location)sim_below(SIM_LOCATION_COUNT);

    if (sim_percent(40))
        sim_cut_off(location, draw_duration() / 2);
    else
        start_outage(location, NULL);
}

void sim_fill(sim_domain domain)
{
    if (sdbs_mock_fill_domain(world.servers[domain.location], domain.name, NULL))
        sim_trace(SIM_FAULT, sim_server_name(domain.location), "%s is full", domain.name);
}

void sim_unfill(sim_domain domain)
{
    if (sdbs_mock_set_domain_bytes(world.servers[domain.location], domain.name, INT64_MAX, NULL))
        sim_trace(SIM_FAULT, sim_server_name(domain.location), "%s has room again", domain.name);
}

void sim_make_room_in_a_domain(const sim_actor *actor)
{
    const sim_domain *domain = world.plan.fills_domains ? pick_table_domain() : NULL;

    (void)actor;
    if (domain)
        sim_unfill(*domain);
}

static void fill_domain(void)
{
    const sim_domain *domain = world.plan.fills_domains ? pick_table_domain() : NULL;

    if (domain)
        sim_fill(*domain);
}

/* The hard case of rotation: a lost insert is retried on a full domain, and then finds room. */
static void fill_domain_behind_lost_writes(void)
{
    const sim_domain *chosen = world.plan.fills_domains ? pick_table_domain() : NULL;
    sim_time step = SIM_MS(world.plan.lease_ms) / 4;

    if (!chosen)
        return;

    const sim_domain domain = *chosen;
    sim_outage_start((sim_outage){domain.location, domain.name, SDBS_MOCK_FAULT_LATE,
                                  .delay = sim_between(0, 3 * step), .duration = step});
    sim_sleep(step);
    sim_fill(domain);
    sim_sleep(sim_between(0, 2 * step));
    sim_unfill(domain);
}

/* False if no migration has come to that phase within a few publications. */
static bool await_phase(sdbs_split_phase phase)
{
    sim_time until = sim_now() + 3 * sim_publish_time(&world.plan);

    while (!world.is_calm && sim_now() < until) {
        if (world.layouts.count > 0 && sim_layout_phase(sim_layout_now()) == phase)
            return true;
        sim_sleep(SIM_MS(200));
    }
    return false;
}

static bool is_new_for_the_migration(const sim_domain *domain)
{
    return sim_layout_migrates_with(sim_layout_now(), domain->name);
}

static bool can_rotate_by_filling(void)
{
    return world.plan.kind == SDBS_TABLE_TAGGED && world.plan.fills_domains;
}

static void fill_some_old_domains(void)
{
    for (size_t i = 0; i < world.domains.count; i++) {
        const sim_domain *domain = &world.domains.at[i];

        if (strcmp(domain->name, SIM_CATALOG) != 0 && !is_new_for_the_migration(domain) &&
            sim_percent(50))
            sim_fill(*domain);
    }
}

/* Tags then rotate under the migration (F4). */
static void fill_domains_during_a_copy(void)
{
    if (can_rotate_by_filling() && await_phase(SDBS_SPLIT_COPYING))
        fill_some_old_domains();
}

void sim_insert_past_full_domains_in_a_move(sim_table *table)
{
    const sim_actor *inserters[4];

    if (!can_rotate_by_filling() || world.plan.domains == 1)
        return;

    const sim_actor *mover = sim_command_start(sim_move_table, table);
    while (!strstr(sim_layout_field(sim_layout_now(), "split"), "copying:2:")) {
        if (sim_actor_join(mover, sim_now() + SIM_MS(200)))
            return;
    }
    fill_some_old_domains();
    for (size_t i = 0; i < SDBS__COUNT(inserters); i++)
        inserters[i] = sim_command_start(sim_insert, table);
    for (size_t i = 0; i < SDBS__COUNT(inserters); i++)
        sim_command_wait(inserters[i]);
    sim_command_wait(mover);
}

/* An insert that has applied unheard is then routed by an active list that has changed. */
static void grow_behind_lost_replies(void)
{
    sim_table *table = world.tables.at[world.tables.count - 1];

    if (world.plan.kind != SDBS_TABLE_TAGGED || !table->was_created)
        return;
    for (size_t i = 0; i < world.domains.count; i++) {
        const sim_domain *domain = &world.domains.at[i];

        if (strcmp(domain->name, SIM_CATALOG) != 0 && !strchr(domain->name, '.'))
            sim_outage_start((sim_outage){domain->location, domain->name,
                                          SDBS_MOCK_FAULT_DROP_REPLY,
                                          .duration = SIM_MS(world.plan.lease_ms)});
    }
    sim_command_start(sim_grow, table);
}

static void reach_quota(void)
{
    sim_location location = (sim_location)sim_below(SIM_LOCATION_COUNT);
    size_t room = sim_below(3);

    if (world.plan.reaches_quota)
        sim_limit_domains(location, room, draw_duration());
}

/* About every other new tag belongs at that location, and must go to the other (R4). */
static void rotate_past_a_location(void)
{
    sim_table *table = world.tables.at[world.tables.count - 1];
    sim_location location = (sim_location)sim_below(SIM_LOCATION_COUNT);

    if (world.plan.kind != SDBS_TABLE_TAGGED || !world.plan.spans_locations || !table->was_created)
        return;
    if (world.plan.reaches_quota)
        sim_limit_domains(location, 0, sim_publish_time(&world.plan));
    else
        sim_cut_off(SIM_FAR, sim_publish_time(&world.plan));
    for (int i = 0; i < 4; i++)
        sim_command_start(sim_rotate, table);
}

/* It may be in the middle of trying the quota (Q1). */
static void kill_growth(void)
{
    sim_table *table = world.tables.at[world.tables.count - 1];

    if (world.plan.kind != SDBS_TABLE_TAGGED || !table->was_created)
        return;

    const sim_actor *grower = sim_command_start(sim_grow, table);
    if (!sim_actor_join(grower, sim_now() + sim_between(10, 20) * world.plan.latency.most))
        sim_kill(grower);
}

/* Some of the table's domains cannot be deleted, and an operator may then end its split. */
static void export_domains(void)
{
    sim_table *table = world.tables.at[world.tables.count - 1];

    for (size_t i = 0; i < world.domains.count; i++) {
        if (sim_percent(40))
            sim_export(&world.domains.at[i], draw_duration());
    }
    if (table->was_created && sim_percent(30))
        sim_command_start(sim_abort_split, table);
}

static void (*const strikes[])(void) = {
    kill_process,
    kill_process,
    pause_process,
    pause_process,
    pause_process,
    break_domain,
    break_domain,
    delay_workers_requests,
    delay_workers_requests,
    grow_behind_lost_replies,
    break_catalog,
    break_location,
    reach_quota,
    rotate_past_a_location,
    kill_growth,
    export_domains,
    fill_domain,
    fill_domains_during_a_copy,
    fill_domain_behind_lost_writes,
    fill_domain_behind_lost_writes,
};

/* Each run leaves some out, which reaches states that a mix of all would be unlikely to. */
static void run_nemesis(void *data)
{
    void (*chosen[SDBS__COUNT(strikes)])(void);
    size_t count = 0;
    sim_time publish_time = sim_publish_time(&world.plan);
    sim_time mean_gap = sim_scale_between(publish_time / 2, 4 * publish_time);

    (void)data;
    for (size_t i = 0; i < SDBS__COUNT(strikes); i++) {
        if (sim_percent(70))
            chosen[count++] = strikes[i];
    }
    while (count > 0) {
        sim_sleep(sim_between(0, 2 * mean_gap));
        if (world.is_calm)
            break;
        chosen[sim_below(count)]();
    }
}

void sim_nemesis_start(void)
{
    sim_thread_start(sim_process_new("nemesis"), run_nemesis, NULL);
}
