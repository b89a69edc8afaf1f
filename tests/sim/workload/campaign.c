#include "workload/campaign.h"

#include <inttypes.h>

#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/director.h"
#include "workload/epilogues.h"
#include "workload/nemesis.h"
#include "workload/relays.h"

/* The first of each list is in every run. */
static const sim_activity work[] = {
    {sim_write, 40},      {sim_insert, 5},           {sim_get, 20},
    {sim_get_many, 2},    {sim_run_loop, 3},         {sim_write_in_bulk, 3},
    {sim_walk_cursor, 2}, {sim_walk_pages, 1},       {sim_count, 2},
    {sim_write_batch, 3}, {sim_write_in_a_burst, 1}, {sim_put_to_next_id, 1},
};
static const sim_activity bursting[] = {
    {sim_write_in_a_burst, 2}, {sim_write_in_bulk, 1}, {sim_get, 1}};
/* A count would see an item that holds only a version. */
static const sim_activity updating[] = {
    {sim_write, 40},        {sim_run_loop, 5}, {sim_get, 5},
    {sim_write_in_bulk, 1}, {sim_get_many, 1}, {sim_walk_cursor, 1},
};
static const sim_activity claiming[] = {
    {sim_write, 40},      {sim_look_up, 10},      {sim_select_by_extra, 3},  {sim_run_loop, 4},
    {sim_write_batch, 4}, {sim_write_in_bulk, 2}, {sim_write_in_a_burst, 1}, {sim_get, 2},
};
static const sim_activity claiming_in_bursts[] = {
    {sim_write_in_a_burst, 1}, {sim_insert, 1}, {sim_look_up, 1}};
static const sim_activity indexing[] = {
    {sim_make_index, 12},
    {sim_drop_index, 2},
    {sim_maintain, 2},
    {sim_verify, 1},
};
static const sim_activity splitting[] = {{sim_split, 30}, {sim_maintain, 2}};
static const sim_activity reshaping[] = {
    {sim_move, 5}, {sim_split, 5}, {sim_reshard, 16}, {sim_merge, 20}, {sim_maintain_and_merge, 4},
};
static const sim_activity meddling[] = {
    {sim_split, 4},   {sim_abort_split, 2}, {sim_maintain, 3},   {sim_verify, 1},
    {sim_grow, 1},    {sim_rotate, 2},      {sim_set_margin, 2}, {sim_set_lease, 2},
    {sim_reshard, 2}, {sim_merge, 2},       {sim_move, 1},
};

enum {
    RESHAPING_MEDDLINGS = 3 /* the last of that list, which would bring format 2 */
};

typedef struct cast {
    sim_role worker;
    sim_role migrator;
    sim_role meddler;
    size_t worker_count;
    size_t most_threads;
    size_t meddler_count;
    SIM_ARRAY(sim_role *) others; /* one process each */
} cast;

/* Each run leaves some activities out and favours others, as the nemesis does with faults. */
static sim_role reweigh(sim_role role)
{
    sim_activity *chosen = sim_alloc(role.activity_count * sizeof(*chosen));

    for (size_t i = 0; i < role.activity_count; i++) {
        chosen[i] = role.activities[i];
        chosen[i].weight *= (unsigned)sim_between(i == 0, 3);
    }
    role.activities = chosen;
    return role;
}

/* The load is set for the whole fleet, so that many processes cost little more than few. */
static void draw_cast(cast *out)
{
    sim_time publish_time = sim_publish_time(&world.plan);
    bool is_crowd = sim_percent(4);
    bool reshapes = sim_percent(world.plan.kind == SDBS_TABLE_TAGGED ? 50 : 80);
    /* Activities in a publish time. A migration in format 2 takes more of those than a split. */
    int64_t load = is_crowd ? 100 : sim_scale_between(8, reshapes ? 32 : 48);

    out->worker = reweigh((sim_role){"worker", SIM_ACTIVITIES(work), .works_when_healthy = true});
    out->worker_count = (size_t)(is_crowd ? sim_between(100, 400) : sim_scale_between(2, 12));
    out->most_threads = is_crowd ? 1 : (size_t)sim_between(1, 4);
    out->worker.think_time =
        publish_time * (int64_t)(out->worker_count * (1 + out->most_threads)) / (2 * load);

    out->migrator = reweigh(reshapes ? (sim_role){"migrator", SIM_ACTIVITIES(reshaping)}
                                     : (sim_role){"splitter", SIM_ACTIVITIES(splitting)});
    out->migrator.think_time = publish_time / 4;
    out->migrator.is_operator = true;
    out->meddler = reweigh(
        (sim_role){"meddler", SIM_ACTIVITIES(meddling), 4 * publish_time, .is_operator = true});
    out->meddler.activity_count -= reshapes ? 0 : RESHAPING_MEDDLINGS;
    out->meddler_count = sim_below(3);
    sim_trace(SIM_PLAN, "load",
              "%zu workers of up to %zu threads do %" PRId64
              " things in a lease and margin; 1 %s and %zu other operators",
              out->worker_count, out->most_threads, load, out->migrator.name, out->meddler_count);
}

static sim_table *live_one_life(const cast *players, int64_t publish_times)
{
    sim_time publish_time = sim_publish_time(&world.plan);
    sim_table *table = sim_create_table();

    if (sim_percent(30))
        sim_add_foreign_domain(table);
    if (sim_percent(50))
        sim_add_leftover();
    if (sim_percent(25))
        sim_run_command(sim_set_lease, table);
    for (size_t i = 0; i < players->worker_count; i++)
        sim_actor_start(&players->worker, table, 1 + sim_below(players->most_threads));
    if (world.plan.hot_items == 0)
        sim_stock_client_start(table);
    sim_sleep(sim_between(0, 2 * publish_time));
    sim_actor_start(&players->migrator, table, 1);
    for (size_t i = 0; i < players->meddler_count; i++)
        sim_actor_start(&players->meddler, table, 1);
    for (size_t i = 0; i < players->others.count; i++)
        sim_actor_start(players->others.at[i], table, 1);
    sim_sleep(publish_time * publish_times);
    return table;
}

void sim_run_campaign(void)
{
    const sim_plan plan = sim_plan_draw();
    cast *players = SIM_NEW(cast);

    sim_world_start(&plan);
    draw_cast(players);
    sim_nemesis_start();
    while (sim_percent(15) && world.violations.count == 0)
        sim_drop_table(live_one_life(players, sim_between(0, 12)));

    sim_table *table = live_one_life(players, sim_between(20, 50));
    if (sim_percent(50))
        sim_kill_operators();
    sim_calm_down();
    if (sim_percent(10))
        sim_run_command(sim_split, table);
    else if (sim_percent(40))
        sim_insert_past_full_domains_in_a_move(table);
    sim_conclude();
    if (world.violations.count > 0)
        return;
    if (sim_percent(60))
        sim_restore_catalog(table);
    else if (sim_percent(60))
        sim_write_around_the_library(table);
}

void sim_run_combining_campaign(void)
{
    const sim_plan plan = sim_plan_draw_for_combining();
    cast *players = SIM_NEW(cast);

    sim_world_start(&plan);
    draw_cast(players);
    players->worker = (sim_role){"worker", SIM_ACTIVITIES(bursting), sim_publish_time(&plan) / 4};
    players->worker_count = 3;
    sim_nemesis_start();
    live_one_life(players, 40);
    sim_calm_down();
    sim_conclude();
}

static void add_operator(cast *players, sim_role role, sim_time think_time)
{
    sim_role *added = SIM_NEW(sim_role);

    *added = role;
    added->think_time = think_time;
    added->is_operator = true;
    SIM_PUSH(players->others, added);
}

static void draw_contenders(cast *out, sim_role worker, sim_time longest_think_time)
{
    sim_time publish_time = sim_publish_time(&world.plan);

    draw_cast(out);
    out->worker = reweigh(worker);
    out->worker.think_time = sim_scale_between(longest_think_time / 8, longest_think_time);
    out->worker_count = (size_t)sim_between(3, 6);
    out->most_threads = 2;
    out->migrator.think_time = publish_time;
    add_operator(out, *sim_role_new("janitor", sim_make_room_in_a_domain), publish_time / 2);
    sim_trace(SIM_PLAN, "load", "instead, %zu workers whose threads pause for %" PRId64 " ms",
              out->worker_count, out->worker.think_time / SIM_MS(1));
}

static sim_table *contend(const cast *players)
{
    sim_nemesis_start();
    if (sim_percent(10))
        sim_drop_table(live_one_life(players, sim_between(0, 12)));

    sim_table *table = live_one_life(players, 30);
    if (sim_percent(50))
        sim_kill_operators();
    sim_calm_down();
    return table;
}

void sim_run_update_campaign(void)
{
    const sim_plan plan = sim_plan_draw_for_updates();
    cast *players = SIM_NEW(cast);

    sim_world_start(&plan);
    draw_contenders(players, (sim_role){"worker", SIM_ACTIVITIES(updating)},
                    sim_publish_time(&plan) / 8);
    contend(players);
    sim_conclude();
}

void sim_run_index_campaign(void)
{
    const sim_plan plan = sim_plan_draw_for_indexes();
    sim_time publish_time = sim_publish_time(&plan);
    cast *players = SIM_NEW(cast);

    sim_world_start(&plan);
    draw_contenders(players, (sim_role){"worker", SIM_ACTIVITIES(claiming)}, publish_time / 2);
    if (plan.combining_percent == 100)
        players->worker =
            (sim_role){"worker", SIM_ACTIVITIES(claiming_in_bursts), publish_time / 2};
    for (int64_t left = sim_between(1, 2); left > 0; left--)
        add_operator(players, reweigh((sim_role){"indexer", SIM_ACTIVITIES(indexing)}),
                     publish_time);
    add_operator(players, *sim_role_new("mover", sim_migrate_index), 4 * publish_time);
    add_operator(players, *sim_role_new("laggard", sim_outlast_claims), publish_time);

    sim_table *table = contend(players);
    sim_run_command(sim_look_up_all, table);
    sim_conclude();
}
