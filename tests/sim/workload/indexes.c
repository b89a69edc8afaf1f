/* A unique index on the extra: making, migrating and dropping it, and looking values up. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/timeline.h"
#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MAX_BUILDS = 4,
    MOST_INDEX_DOMAINS = 4
};

#define RIVALRY (SIM_FAILURE(SDBS_ERR_BUSY) | SIM_FAILURE(SDBS_ERR_ABORTED))

static void on_duplicate(const sdbs_duplicate *duplicate, void *data)
{
    sim_op *op = data;
    sim_item *holder = sim_history_item(op->history, duplicate->holder);
    sim_item *other = sim_history_item(op->history, duplicate->id);

    SIM_PUSH(op->duplicates,
             (sim_duplicate){(sim_token)strtoul(duplicate->value, NULL, 10), holder, other});
}

/* Under a write limit, writes wait together for the table only if their claims come faster. */
static const sim_op *build(const sim_actor *actor)
{
    size_t domain_count = world.plan.write_rate > 0 ? MOST_INDEX_DOMAINS : 1U << sim_below(2);
    sim_op *op = sim_command_begin(actor, "make index", RIVALRY);
    const sdbs_index_options *options =
        SDBS_INDEX_OPTIONS(.domain_count = domain_count, .on_duplicate = on_duplicate, .data = op);
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_create_index(actor->handle, SIM_EXTRA, options, &err), &err);
    return op;
}

/* The thread writes items, which is safe since making an index copies none. */
void sim_make_index(const sim_actor *actor)
{
    sim_history *history = actor->table->history;

    if (sim_history_is_ready(history) && sim_percent(90))
        return;
    for (int i = 0; i < MAX_BUILDS && !world.is_calm; i++) {
        const sim_op *op = build(actor);

        if (op->status != SDBS_ERR_DUPLICATE)
            return;
        for (size_t j = 0; j < op->duplicates.count; j++) {
            sim_op deletion = {SIM_DELETE_EXTRA, "delete_attrs", op->duplicates.at[j].other};

            sim_call_write(sim_op_begin(history, deletion), actor);
        }
    }
}

void sim_drop_index(const sim_actor *actor)
{
    sim_op *op = sim_command_begin(actor, "drop index", SIM_FAILURE(SDBS_ERR_NO_SUCH_INDEX));
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_drop_index(actor->handle, SIM_EXTRA, NULL, &err), &err);
}

static sdbs_status migrate(sdbs_table *index, sdbs_error **err)
{
    sdbs_migration_options options = {.size = sizeof(options)};

    if (sim_percent(70))
        return sdbs_table_reshard(index, 1 + sim_below(MOST_INDEX_DOMAINS), &options, err);
    options.location = sim_location_name((sim_location)sim_below(SIM_LOCATION_COUNT));
    return sdbs_table_move(index, NULL, 0, &options, err);
}

static bool is_in_use(const char *index_table)
{
    const sim_layout *layout = sim_layout_now();
    const char *name = sim_layout_index_table(layout);

    return name && strcmp(name, index_table) == 0 &&
           (sim_layout_index_is(layout, "building") || sim_layout_index_is(layout, "ready"));
}

void sim_migrate_index(const sim_actor *actor)
{
    const char *name = sim_layout_index_table(sim_layout_now());
    sdbs_table *index = NULL;
    sdbs_error *err = NULL;

    if (!name || !is_in_use(name))
        return;

    sim_op *op = sim_command_begin(actor, sim_format("migrate %s", name), RIVALRY);
    sdbs_status status = sdbs_table_open(&index, actor->client, name, NULL, &err);

    if (status == SDBS_OK)
        status = migrate(index, &err);
    if (!is_in_use(name))
        op->excuses |= SIM_FAILURE(SDBS_ERR_NO_SUCH_TABLE);
    sim_op_return(op, status, &err);
    sdbs_table_close(index);
}

static void look_up(const sim_actor *actor, sim_token extra)
{
    sim_op asked = {SIM_LOOK_UP, "look_up", .extra = extra, .eventual = sim_varies(10)};
    sim_op *op = sim_op_begin(actor->table->history, asked);
    const sdbs_call_options *options =
        SDBS_CALL_OPTIONS(.consistency = op->eventual ? SDBS_READ_EVENTUAL : SDBS_READ_DEFAULT);
    sdbs_item *item = NULL;
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_look_up(&item, actor->handle, SIM_EXTRA,
                                            sim_format("%" PRIu32, extra), options, &err);

    if (status == SDBS_OK)
        sim_note_row(op, sdbs_item_name(item), item, op->start);
    sdbs_item_free(item);
    sim_op_return(op, status, &err);
}

/* Half the time it is one that some item has, however old. */
static sim_token pick_extra(const sim_table *table)
{
    const sim_item *item = sim_percent(50) ? sim_pick_item(table) : NULL;
    sim_token held = item ? sim_item_state(item).extra : 0;

    return held ? held : sim_pick_extra(table);
}

void sim_look_up(const sim_actor *actor)
{
    sim_token extra = pick_extra(actor->table);

    if (extra)
        look_up(actor, extra);
}

void sim_look_up_all(const sim_actor *actor)
{
    const sim_history *history = actor->table->history;

    for (size_t i = 0; sim_history_is_ready(history) && i < history->items.count; i++) {
        sim_token extra = sim_item_state(history->items.at[i]).extra;

        if (extra)
            look_up(actor, extra);
    }
}

/* The planner uses the index if it is ready, and must answer alike if not. */
void sim_select_by_extra(const sim_actor *actor)
{
    sim_token extra = pick_extra(actor->table);

    if (!extra)
        return;

    sim_op *op =
        sim_op_begin(actor->table->history, (sim_op){SIM_LOOK_UP, "select", .extra = extra});
    const sdbs_query query = {sizeof(query), "select * from " SIM_TABLE " where " SIM_EXTRA " = ?",
                              &(const char *){sim_format("%" PRIu32, extra)}, 1};
    sdbs_page *page = NULL;
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_select(&page, actor->handle, &query, NULL, &err);

    for (size_t i = 0; status == SDBS_OK && i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);

        sim_note_row(op, sdbs_item_name(item), item, op->start);
    }
    sdbs_page_free(page);
    sim_op_return(op, status, &err);
}
