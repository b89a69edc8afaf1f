/* What an operator does to a table. Any number of these may be under way at once. */
#include <inttypes.h>

#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/activities.h"
#include "workload/items.h"

/* The director's last commands have no rival, so they need no excuse. */
sim_op *sim_command_begin(const sim_actor *actor, const char *name, sim_failures excuses)
{
    bool is_alone = world.is_calm && actor->role->rounds == 1;

    return sim_op_begin(actor->table->history,
                        (sim_op){SIM_COMMAND, name, .excuses = is_alone ? 0 : excuses});
}

/* A rival, or an attempt that was cut short, may have done it. */
static void adopt(const sim_actor *actor, sdbs_table_options settings)
{
    static const char *const domains[] = {SIM_ADOPTED "0", SIM_ADOPTED "1"};
    sim_op *op = sim_command_begin(actor, "adopt", SIM_FAILURE(SDBS_ERR_EXISTS));
    sdbs_error *err = NULL;

    settings.domains = 0;
    sim_op_return(op,
                  sdbs_table_adopt_hashed(actor->client, SIM_TABLE, domains, world.plan.domains,
                                          &settings, NULL, &err),
                  &err);
    if (op->status == SDBS_OK || op->status == SDBS_ERR_EXISTS)
        actor->table->was_created = true;
}

void sim_create(const sim_actor *actor)
{
    const sim_plan *plan = &world.plan;
    const char *const locations[] = {sim_location_name(SIM_HOME), sim_location_name(SIM_FAR)};
    const sdbs_table_options options = {
        .size = sizeof(options),
        .create = true,
        .own_ids = plan->own_ids,
        .random_ids = plan->random_ids,
        .lease_ms = plan->lease_ms,
        .margin_ms = plan->margin_ms,
        .domains = plan->domains,
        .capacity = (uint64_t)plan->domain_bytes,
        .kind = plan->kind,
        .key = plan->kind == SDBS_TABLE_HASHED_BY ? SIM_OWNER : NULL,
        .locations = locations,
        .location_count = plan->spans_locations ? SDBS__COUNT(locations) : 0,
    };

    if (plan->adopts && actor->table == world.tables.at[0]) {
        adopt(actor, options);
        return;
    }

    sim_op *op = sim_command_begin(actor, "create", 0);
    sdbs_table *handle = NULL;
    sdbs_error *err = NULL;

    if (sim_op_return(op, sdbs_table_open(&handle, actor->client, SIM_TABLE, &options, &err),
                      &err) == SDBS_OK)
        actor->table->was_created = true;
    sdbs_table_close(handle);
}

/* A drop that was cut short may have done all its work. */
void sim_drop(const sim_actor *actor)
{
    sim_history *history = actor->table->history;
    sim_op *op = sim_command_begin(actor, "drop", 0);
    sdbs_error *err = NULL;

    history->drop_began_at = SDBS__MIN(history->drop_began_at, op->start);
    sim_op_return(op, sdbs_table_drop(actor->client, SIM_TABLE, NULL, &err), &err);
    if (op->status == SDBS_OK || op->status == SDBS_ERR_NO_SUCH_TABLE)
        history->dropped_at = SDBS__MIN(history->dropped_at, op->end);
}

void sim_abort_split(const sim_actor *actor)
{
    sim_op *op = sim_command_begin(actor, "abort_split", 0);
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_abort_split(actor->handle, NULL, &err);

    /* The audit forgives the domains that an abort leaves, but an export is no excuse (D5). */
    if (strcmp(sdbs_error_code(err), "ConflictException") == 0 &&
        strstr(sdbs_error_message(err), "yourself"))
        sim_violate(&world.violations, "domain left over", NULL, sim_moment_now(), "%s",
                    sdbs_error_message(err));
    sim_op_return(op, status, &err);
}

/* A domain may be left over for a while, so only the audit looks for those. Builders are killed. */
static void on_finding(const sdbs_finding *finding, void *data)
{
    const sim_op *op = data;

    sim_trace(SIM_ADMIN, op->thread->name, "%s finds %s: %s", sim_op_describe(op), finding->domain,
              sdbs_finding_name(finding->kind));
    if (finding->kind >= SDBS_FINDING_MISSING && finding->kind != SDBS_FINDING_LEFT_OVER &&
        finding->kind != SDBS_FINDING_BUILDING && op->history->drop_began_at == SIM_NO_MOMENT &&
        !world.is_catalog_old)
        sim_violate(&world.violations, "fault found by verify", sim_keep(finding->domain),
                    sim_moment_now(), "%s", finding->message);
}

static void maintain(const sim_actor *actor, bool merge)
{
    bool split_tags = sim_varies(50);
    sim_op *op = sim_command_begin(actor, merge ? "maintain --merge" : "maintain",
                                   SIM_FAILURE(SDBS_ERR_ABORTED));
    const sdbs_maintain_options *options =
        SDBS_MAINTAIN_OPTIONS(.split_tags = split_tags, .merge = merge, .on_finding = on_finding,
                              .data = op);
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_maintain(actor->handle, options, &err), &err);
}

void sim_maintain(const sim_actor *actor)
{
    maintain(actor, false);
}

void sim_maintain_and_merge(const sim_actor *actor)
{
    maintain(actor, true);
}

void sim_verify(const sim_actor *actor)
{
    sim_op *op = sim_command_begin(actor, "verify", 0);
    const sdbs_verify_options *options = SDBS_VERIFY_OPTIONS(.on_finding = on_finding, .data = op);
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_verify(&op->count, actor->handle, options, &err), &err);
}

void sim_grow(const sim_actor *actor)
{
    sdbs_error *err = NULL;

    if (world.plan.kind != SDBS_TABLE_TAGGED)
        return;

    size_t count = 1 + sim_below(SIM_MOST_GROWTH);
    sim_op *op = sim_command_begin(actor, sim_format("grow by %zu", count), 0);
    sim_op_return(op, sdbs_table_grow(actor->handle, count, NULL, &err), &err);
}

void sim_rotate(const sim_actor *actor)
{
    const sim_item *item = sim_pick_item(actor->table);
    sdbs_id id;
    sdbs_error *err = NULL;

    if (world.plan.kind != SDBS_TABLE_TAGGED || !item || sdbs_id_parse(&id, item->id, NULL) < 0)
        return;

    sim_op *op = sim_command_begin(actor, sim_format("rotate %s", id.tag), 0);
    sim_op_return(op, sdbs_table_rotate(actor->handle, id.tag, NULL, &err), &err);
}

/* The servers' tolerance and the clients' drift fit the plan's margin, so none is lower. */
void sim_set_margin(const sim_actor *actor)
{
    uint32_t margin_ms = world.plan.margin_ms + (uint32_t)sim_below(1000);
    sim_op *op = sim_command_begin(actor, sim_format("set margin %" PRIu32, margin_ms),
                                   SIM_FAILURE(SDBS_ERR_BUSY));
    const sdbs_table_settings *settings = SDBS_TABLE_SETTINGS(.margin_ms = margin_ms);
    sdbs_error *err = NULL;

    sim_table_allow_for(actor->table, 0, margin_ms);
    sim_op_return(op, sdbs_table_set(actor->handle, settings, NULL, &err), &err);
}

void sim_set_lease(const sim_actor *actor)
{
    uint32_t lease_ms =
        (uint32_t)sim_scale_between(2000, 8 * sim_publish_time(&world.plan) / SIM_MS(1));
    sim_op *op = sim_command_begin(actor, sim_format("set lease %" PRIu32, lease_ms),
                                   SIM_FAILURE(SDBS_ERR_BUSY));
    const sdbs_table_settings *settings = SDBS_TABLE_SETTINGS(.lease_ms = lease_ms);
    sdbs_error *err = NULL;

    sim_table_allow_for(actor->table, lease_ms, 0);
    sim_op_return(op, sdbs_table_set(actor->handle, settings, NULL, &err), &err);
}
