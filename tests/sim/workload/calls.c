/* Blocking calls on items. */
#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MAX_IDS = 30 /* more than one request takes */
};

static sdbs_status call_write(sdbs_id *id, int64_t *sum, const sdbs_op *op, sdbs_error **err)
{
    switch (op->kind) {
    case SDBS_OP_TABLE_INSERT:
        return sdbs_table_insert(id, op->table, op->attrs, op->attr_count, op->options, err);
    case SDBS_OP_TABLE_INSERT_NUMBERED:
        return sdbs_table_insert_numbered(id, op->table, op->number, op->attrs, op->attr_count,
                                          op->options, err);
    case SDBS_OP_TABLE_PUT:
        return sdbs_table_put(op->table, op->item, op->attrs, op->attr_count, op->options, err);
    case SDBS_OP_TABLE_UPDATE:
        return sdbs_table_update(op->table, op->item, op->update, op->update_data, op->options,
                                 err);
    case SDBS_OP_TABLE_INCREMENT:
        return sdbs_table_increment(sum, op->table, op->item, op->attr_name, op->amount,
                                    op->options, err);
    case SDBS_OP_TABLE_DELETE_ATTRS:
        return sdbs_table_delete_attrs(op->table, op->item, op->attrs, op->attr_count, op->options,
                                       err);
    case SDBS_OP_TABLE_BATCH_PUT:
        return sdbs_table_batch_put(op->table, op->items, op->item_count, op->options, err);
    case SDBS_OP_TABLE_BATCH_DELETE:
        return sdbs_table_batch_delete(op->table, op->items, op->item_count, op->options, err);
    default:
        return sdbs_table_delete_item(op->table, op->item, op->options, err);
    }
}

sdbs_status sim_call_write(sim_op *op, const sim_actor *actor)
{
    sdbs_id id = {0};
    int64_t sum = 0;
    sdbs_error *err = NULL;
    sdbs_status status = call_write(&id, &sum, sim_op_arguments(op, actor), &err);

    sim_note_id(op, actor->table, &id, status);
    op->count = (uint64_t)sum;
    return sim_op_return(op, status, &err);
}

static void write_blocking(const sim_actor *actor, sim_op asked)
{
    sim_call_write(sim_op_begin(actor->table->history, asked), actor);
}

void sim_insert(const sim_actor *actor)
{
    write_blocking(actor, sim_draw_new_item(actor->table));
}

void sim_put(const sim_actor *actor)
{
    write_blocking(actor, sim_draw_put(actor->table));
}

void sim_write(const sim_actor *actor)
{
    write_blocking(actor, sim_draw_single_write(actor->table));
}

void sim_write_batch(const sim_actor *actor)
{
    const sdbs_op *arguments = NULL;
    sim_op *batch = sim_batch_begin(&arguments, actor, 0);
    sdbs_error *err = NULL;

    if (batch)
        sim_op_return(batch, call_write(NULL, NULL, arguments, &err), &err);
}

void sim_get(const sim_actor *actor)
{
    sim_op asked = {SIM_GET, "get", sim_pick_item(actor->table)};

    if (!asked.item)
        return;
    asked.eventual = sim_varies(15);

    sim_op *op = sim_op_begin(actor->table->history, asked);
    const sdbs_op *arguments = sim_op_arguments(op, actor);
    sdbs_item *item = NULL;
    sdbs_error *err = NULL;
    sdbs_status status =
        sdbs_table_get(&item, actor->handle, arguments->item, arguments->options, &err);

    if (status == SDBS_OK || status == SDBS_ERR_NOT_FOUND)
        sim_note_row(op, arguments->item, item, op->start);
    sdbs_item_free(item);
    sim_op_return(op, status, &err);
}

void sim_get_many(const sim_actor *actor)
{
    const char *ids[MAX_IDS];
    sdbs_item *items[MAX_IDS];
    size_t count = (size_t)sim_scale_between(1, MAX_IDS);
    sdbs_error *err = NULL;

    if (actor->table->known.count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        ids[i] = sim_pick_item(actor->table)->id;

    sim_op *op = sim_op_begin(actor->table->history, (sim_op){SIM_GET, "get_many"});
    sdbs_status status = sdbs_table_get_many(items, actor->handle, ids, count, NULL, &err);
    for (size_t i = 0; status == SDBS_OK && i < count; i++) {
        sim_note_row(op, ids[i], items[i], op->start);
        sdbs_item_free(items[i]);
    }
    sim_op_return(op, status, &err);
}
