#include "workload/director.h"

#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/outages.h"

enum {
    MAX_TRIES = 100,
    RECOVERY_S = 120,     /* by when every pause, stalled message and late request is over */
    LONGEST_WORK_S = 3600 /* a process that needs more is stuck */
};

sim_actor *sim_command_start(sim_activity_fn *command, sim_table *table)
{
    sim_role *role = sim_role_new("once", command);

    role->rounds = 1;
    role->is_operator = true;
    role->opens_no_table = command == sim_create || command == sim_drop;
    return sim_actor_start(role, table, 1);
}

static void wait_for(const sim_actor *actor, sim_time until)
{
    if (!sim_actor_join(actor, until))
        sim_violate(&world.violations, "no progress", actor->process->threads.at[0]->name,
                    sim_moment_now(), "%s is still at work after %d s", actor->process->name,
                    LONGEST_WORK_S);
}

void sim_command_wait(const sim_actor *actor)
{
    wait_for(actor, sim_now() + SIM_SECONDS(LONGEST_WORK_S));
}

void sim_run_command(sim_activity_fn *command, sim_table *table)
{
    sim_command_wait(sim_command_start(command, table));
}

/* Both must have ended before the next step, or a slow one would meet the next table. */
static void try_with_rival(sim_activity_fn *command, sim_table *table, int tries)
{
    const sim_actor *rival = sim_varies(30) ? sim_command_start(command, table) : NULL;

    sim_run_command(command, table);
    if (rival)
        sim_command_wait(rival);
    if (tries == MAX_TRIES)
        sim_violate(&world.violations, "no progress", NULL, sim_moment_now(),
                    "a command was tried %d times", MAX_TRIES);
}

sim_table *sim_create_table(void)
{
    sim_table *table = sim_table_new();

    for (int tries = 1; !table->was_created && world.violations.count == 0; tries++) {
        sim_sleep(SIM_MS(100) * (tries - 1));
        try_with_rival(sim_create, table, tries);
    }
    return table;
}

void sim_drop_table(sim_table *table)
{
    const sim_history *history = table->history;

    for (int tries = 1; history->dropped_at == SIM_NO_MOMENT && world.violations.count == 0;
         tries++) {
        sim_sleep(SIM_MS(100) * (tries - 1));
        try_with_rival(sim_drop, table, tries);
    }
    world.totals.of[SIM_DROPS]++;
}

void sim_calm_down(void)
{
    sim_time healthy_from = sim_now() + SIM_SECONDS(RECOVERY_S);

    sim_trace(SIM_FAULT, "main", "the faults stop");
    world.is_calm = true;
    world.totals.of[SIM_SIMULATED_SECONDS] = (uint64_t)(sim_now() / SIM_SECONDS(1));
    sim_world_stop_faults();
    sim_outages_end();
    for (size_t i = 0; i < world.tables.count; i++) {
        sim_history *history = world.tables.at[i]->history;

        history->healthy_from = SDBS__MIN(history->healthy_from, SIM_MOMENTS(healthy_from));
    }
    sim_sleep(healthy_from + 1 - sim_now());
    for (size_t i = 0; i < world.actors.count; i++)
        wait_for(world.actors.at[i], healthy_from + SIM_SECONDS(LONGEST_WORK_S));
}

static bool applied_unheard(const sim_op *op)
{
    for (size_t i = 0; i < op->item->effects.count; i++) {
        if (op->item->effects.at[i].op == op)
            return !op->item->effects.at[i].attempt->heard;
    }
    return false;
}

static void count_operation(const sim_op *op)
{
    uint64_t *totals = world.totals.of;
    bool succeeded = op->completions > 0 && op->status == SDBS_OK;

    totals[SIM_OPERATIONS]++;
    totals[SIM_BUILDS_ON_DUPLICATES] += op->duplicates.count > 0;
    if (op->is_update) {
        totals[SIM_UPDATES]++;
        totals[SIM_UPDATES_DONE] += succeeded;
        totals[SIM_UPDATES_DONE_UNHEARD] += succeeded && applied_unheard(op);
        totals[SIM_UPDATES_UNCERTAIN] += op->status == SDBS_ERR_UNCERTAIN;
    } else if (op->kind == SIM_LOOK_UP) {
        totals[SIM_LOOK_UPS]++;
        totals[SIM_LOOK_UPS_FOUND] += op->rows.count > 0;
    } else if (op->extra) {
        totals[SIM_INDEXED_WRITES]++;
        totals[SIM_INDEXED_WRITES_DONE] += succeeded;
        totals[SIM_DUPLICATES] += op->status == SDBS_ERR_DUPLICATE;
    }
}

void sim_conclude(void)
{
    static sim_activity_fn *const commands[] = {sim_maintain, sim_verify, sim_audit};
    sim_table *last = world.tables.at[world.tables.count - 1];

    for (size_t i = 0; i < SDBS__COUNT(commands) && world.violations.count == 0; i++)
        sim_run_command(commands[i], last);
    for (size_t i = 0; i < world.tables.count; i++) {
        const sim_history *history = world.tables.at[i]->history;

        sim_check(&world.violations, history);
        for (size_t j = 0; j < history->ops.count; j++)
            count_operation(history->ops.at[j]);
        world.totals.of[SIM_INDEXES_BUILT] += history->ready.count;
    }
}
