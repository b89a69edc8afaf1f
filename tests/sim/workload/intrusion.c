#include "check/timeline.h"
#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/director.h"
#include "workload/epilogues.h"
#include "workload/items.h"

static struct {
    const char *item;
    sdbs_place source;
    sdbs_status status; /* of the migration */
    const char *message;
} intrusion;

/* The source is left with nothing, so whatever the migration overlooks is lost. */
static void move_the_source(const sim_actor *actor)
{
    sdbs_error *err = NULL;

    if (sdbs_table_locate(&intrusion.source, actor->handle, intrusion.item, NULL, NULL) < 0)
        sim_panic("%s has no place", intrusion.item);

    const char *domain = intrusion.source.domain;
    const char *location = sim_location_name(*intrusion.source.location ? SIM_HOME : SIM_FAR);
    sim_op *op = sim_command_begin(actor, sim_format("move %s to '%s'", domain, location), 0);
    intrusion.status = sdbs_table_move(actor->handle, &domain, 1,
                                       SDBS_MIGRATION_OPTIONS(.location = location), &err);
    intrusion.message = sim_keep(sdbs_error_message(err));
    sim_op_return(op, intrusion.status, &err);
}

/* It adds a pair, changes one, brings back or deletes the item, or adds one under any name. */
static sdbs_status intrude(const sim_item *item)
{
    sdbs_client *client = sim_plain_client(*intrusion.source.location ? SIM_FAR : SIM_HOME);
    const char *domain = intrusion.source.domain;
    const sdbs_attr attr = SDBS_ATTR(sim_percent(50) ? SIM_VALUE : "note", "theirs");
    bool deletes = sim_item_state(item).value != 0 && sim_percent(30);

    if (!deletes && sim_percent(30))
        intrusion.item = sim_format("stray%zu", sim_below(100));
    sim_trace(SIM_FAULT, "main", "%s %s in %s, around the library", deletes ? "deletes" : "puts",
              intrusion.item, domain);

    sdbs_status status =
        deletes ? sdbs_domain_delete_item(client, domain, intrusion.item, NULL, NULL)
                : sdbs_domain_put(client, domain, intrusion.item, &attr, 1, NULL, NULL);
    sdbs_client_close(client);
    return status;
}

/* The copy is made by then, and the comparison is a lease away. */
static bool is_in_second_round(void)
{
    const char *split = sim_layout_field(sim_layout_now(), "split");

    return strncmp(split, "copying:2:", strlen("copying:2:")) == 0;
}

void sim_write_around_the_library(sim_table *table)
{
    const sim_item *item = sim_pick_item(table);

    if (!item)
        return;
    intrusion.item = item->id;

    const sim_actor *mover = sim_command_start(move_the_source, table);
    while (!sim_actor_has_ended(mover) && !is_in_second_round())
        sim_await_change();

    /* A domain that was filled refuses a put. */
    bool has_written = !sim_actor_has_ended(mover) && intrude(item) == SDBS_OK;
    sim_command_wait(mover);
    if (!has_written)
        return;
    world.totals.of[SIM_INTRUSIONS]++;
    if (intrusion.status != SDBS_ERR_ABORTED || !strstr(intrusion.message, SIM_OUTSIDER_PHRASE) ||
        !strstr(intrusion.message, sim_format("\"%s\"", intrusion.item)) ||
        !sim_layout_keeps(sim_layout_now(), intrusion.source.domain))
        sim_violate(&world.violations, "outside write overlooked", intrusion.item, sim_moment_now(),
                    "%s was written around the library, and the move of %s ended with %s: %s",
                    intrusion.item, intrusion.source.domain, sdbs_status_name(intrusion.status),
                    intrusion.message);
}
