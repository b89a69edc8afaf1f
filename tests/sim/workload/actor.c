#include "workload/actor.h"

#include "kernel/random.h"

enum {
    HEALTHY_ROUNDS = 2,
    ROUNDS_AFTER_DROP = 3 /* to show that an old handle does no harm to the next table */
};

sim_role *sim_role_new(const char *name, sim_activity_fn *run)
{
    sim_activity *activity = SIM_NEW(sim_activity);
    sim_role *role = SIM_NEW(sim_role);

    *activity = (sim_activity){run, 1};
    *role = (sim_role){name, activity, 1};
    return role;
}

bool sim_varies(unsigned percent)
{
    return world.plan.varies_options && !world.is_calm && sim_percent(percent);
}

void sim_call_end(sim_op *op, sdbs_status status, const sdbs_error *error)
{
    for (; op; op = op->next_in_batch)
        sim_op_end(op, status, error);
}

sdbs_status sim_op_return(sim_op *op, sdbs_status status, sdbs_error **err)
{
    sim_call_end(op, status, *err);
    sdbs_error_free(*err);
    *err = NULL;
    return status;
}

void sim_think(const sim_actor *actor, unsigned haste)
{
    sim_sleep(sim_between(0, 2 * actor->role->think_time / haste));
}

static void do_one_activity(const sim_actor *actor)
{
    const sim_activity *activity = actor->role->activities;
    size_t total = 0;

    for (size_t i = 0; i < actor->role->activity_count; i++)
        total += activity[i].weight;
    for (size_t roll = sim_below(total); roll >= activity->weight; activity++)
        roll -= activity->weight;
    activity->run(actor);
}

static bool is_dropped(const sim_actor *actor)
{
    return actor->table->history->dropped_at != SIM_NO_MOMENT;
}

static void work_when_healthy(const sim_actor *actor)
{
    sim_time healthy_from = actor->table->history->healthy_from / SIM_MOMENTS(1);

    sim_sleep(SDBS__MAX(healthy_from - sim_now(), 0));
    sim_think(actor, 1);
    for (int i = 0; i < HEALTHY_ROUNDS; i++)
        do_one_activity(actor);
}

static void work(void *data)
{
    const sim_actor *actor = data;
    size_t left = actor->role->rounds ? actor->role->rounds : SIZE_MAX;

    for (; left > 0; left--) {
        sim_think(actor, 1);
        if (world.is_calm && !actor->role->rounds)
            break;
        do_one_activity(actor);
        if (is_dropped(actor))
            left = SDBS__MIN(left, ROUNDS_AFTER_DROP);
    }
    if (world.is_calm && actor->role->works_when_healthy && !is_dropped(actor))
        work_when_healthy(actor);
}

static sdbs_client_options draw_client_options(const sim_actor *actor)
{
    sdbs_client_options options = {0};

    /* A client learns a wrong date from a refusal, which takes an attempt. */
    if (world.plan.clock_spread < SIM_SECONDS(400) && sim_varies(10))
        options.max_attempts = 1 + sim_below(3);
    if (actor->role->max_attempts > 0)
        options.max_attempts = actor->role->max_attempts;
    if (sim_varies(50))
        options.attempt_timeout_ms = (uint32_t)sim_between(500, 5000);
    if (sim_varies(15))
        options.max_connections = 2 + sim_below(4);
    options.no_hedging = sim_varies(10);
    options.combine_writes = actor->combines_writes;
    return options;
}

/* Once the table is dropped, a handle might be to the next one. */
static bool open_table(sim_actor *actor)
{
    while (!is_dropped(actor)) {
        sim_op *op = sim_op_begin(actor->table->history, (sim_op){SIM_OPEN, "open"});
        sdbs_error *err = NULL;

        if (sim_op_return(op, sdbs_table_open(&actor->handle, actor->client, SIM_TABLE, NULL, &err),
                          &err) == SDBS_OK)
            return !is_dropped(actor);
        if (op->start > actor->table->history->healthy_from)
            break;
        sim_sleep(sim_publish_time(&world.plan));
    }
    return false;
}

static void run_process(void *data)
{
    sim_actor *actor = data;

    actor->client = sim_client_open(draw_client_options(actor));
    if (actor->role->opens_no_table || open_table(actor)) {
        for (size_t i = 1; i < actor->thread_count; i++)
            sim_thread_start(actor->process, work, actor);
        work(actor);
        for (size_t i = 1; i < actor->thread_count; i++)
            sim_thread_join(actor->process->threads.at[i], SIM_NEVER);
    }
    sdbs_table_close(actor->handle);
    sdbs_client_close(actor->client);
    actor->handle = NULL;
    actor->client = NULL;
}

sim_actor *sim_actor_start(const sim_role *role, sim_table *table, size_t thread_count)
{
    sim_actor *actor = SIM_NEW(sim_actor);

    *actor = (sim_actor){role, table, sim_client_process(role->name), thread_count};
    actor->combines_writes =
        world.plan.combining_percent > 0 && sim_percent(world.plan.combining_percent);
    sim_thread_start(actor->process, run_process, actor);
    SIM_PUSH(world.actors, actor);
    return actor;
}

bool sim_actor_has_ended(const sim_actor *actor)
{
    return actor->process->threads.at[0]->ended;
}

bool sim_actor_join(const sim_actor *actor, sim_time until)
{
    return sim_thread_join(actor->process->threads.at[0], until);
}
