#include "check/timeline.h"
#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/director.h"
#include "workload/epilogues.h"
#include "workload/items.h"
#include "workload/nemesis.h"

#define LAYOUT_ITEM "table:" SIM_TABLE

static sim_activity_fn *const migrations[] = {sim_split, sim_reshard, sim_merge, sim_move};

static bool has_switched(void)
{
    return sim_layout_phase(sim_layout_now()) == SDBS_SPLIT_SWITCHED;
}

/* D2 is about the order of the deletes that follow a switch, so it is killed among them. */
static void interrupt_a_migration(sim_table *table)
{
    const sim_actor *migrator = sim_command_start(SIM_PICK(migrations), table);
    size_t deletes = sim_below(4);

    while (!sim_actor_has_ended(migrator) && !has_switched())
        sim_await_change();
    for (size_t count = world.domains.count;
         !sim_actor_has_ended(migrator) && world.domains.count + deletes > count;)
        sim_await_change();
    sim_kill_operators();
    sim_sleep(sim_publish_time(&world.plan));
}

/* Each phase is as likely as any other, however few its copies. NULL if none is of a whole table.
 */
static const sim_layout *pick_copy(size_t from)
{
    const sim_layout *chosen[SDBS_SPLIT_ABORTING + 1] = {0};
    size_t seen[SDBS_SPLIT_ABORTING + 1] = {0};
    const sim_layout *copy = NULL;
    size_t phases = 0;

    for (size_t i = from; i < world.layouts.count; i++) {
        const sim_layout *layout = world.layouts.at[i];
        sdbs_split_phase phase = sim_layout_phase(layout);

        if (strcmp(sim_layout_field(layout, "state"), "stable") == 0 &&
            sim_below(++seen[phase]) == 0)
            chosen[phase] = layout;
    }
    for (size_t i = 0; i < SDBS__COUNT(chosen); i++) {
        if (chosen[i] && sim_below(++phases) == 0)
            copy = chosen[i];
    }
    return copy;
}

static void put_back(const sim_layout *copy)
{
    sdbs_client *client = sim_plain_client(SIM_HOME);

    sim_trace(SIM_FAULT, "main", "the catalog is restored from an old copy");
    world.is_catalog_old = true;
    world.totals.of[SIM_RESTORED_CATALOGS]++;
    if (sdbs_domain_delete_item(client, SIM_CATALOG, LAYOUT_ITEM, NULL, NULL) < 0 ||
        sdbs_domain_put(client, SIM_CATALOG, LAYOUT_ITEM, copy->pairs.at, copy->pairs.count, NULL,
                        NULL) < 0)
        sim_panic("the catalog could not be restored");
    sdbs_client_close(client);
}

/* Nobody has written since the audit, so an item's last state is the one to look for. */
static void require_every_item(sim_history *history)
{
    sim_op *found = sim_op_begin(history, (sim_op){SIM_SELECT, "audit"});

    for (size_t i = 0; i < world.domains.count; i++) {
        if (strcmp(world.domains.at[i].name, SIM_CATALOG) != 0)
            sim_read_plain_domain(found, &world.domains.at[i]);
    }
    sim_op_end(found, SDBS_DONE, NULL);
    for (size_t i = 0; i < history->items.count; i++) {
        const sim_item *item = history->items.at[i];
        sim_state state = sim_item_state(item);
        bool is_kept = state.value == 0;

        for (size_t j = 0; j < found->rows.count && !is_kept; j++) {
            const sim_row *row = &found->rows.at[j];

            is_kept = row->item == item && !row->malformed && row->state.value == state.value &&
                      row->state.extra == state.extra;
        }
        if (!is_kept)
            sim_violate(&world.violations, "only copy deleted", item->id, sim_moment_now(),
                        "after the catalog was restored, no domain holds %s as %s", item->id,
                        sim_state_describe(state));
    }
}

void sim_restore_catalog(sim_table *table)
{
    static sim_activity_fn *const upkeep[] = {sim_maintain, sim_abort_split};
    size_t latest = world.layouts.count - 1;

    if (sim_percent(50))
        interrupt_a_migration(table);

    bool is_recent = world.layouts.count > latest + 1 && sim_percent(70);
    const sim_layout *copy = pick_copy(is_recent ? latest : 0);
    if (!copy)
        return;
    put_back(copy);
    for (size_t left = 1 + sim_below(3); left > 0; left--) {
        bool migrates = sim_percent(50);

        sim_run_command(migrates ? SIM_PICK(migrations) : SIM_PICK(upkeep), table);
    }
    sim_sleep(SIM_MS(world.plan.appear_ms));
    require_every_item(table->history);
}
