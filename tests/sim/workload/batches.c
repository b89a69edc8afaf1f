/* Several operations at once on one thread: on a loop, or through a bulk writer. */
#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MAX_LOOP_OPS = 8,
    MAX_BULK_WRITES = 40
};

typedef struct pending {
    sim_op *op;
    sim_table *table;
} pending;

static void allow_cancelling(const pending *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ops[i].op->completions == 0)
            ops[i].op->excuses |= SIM_FAILURE(SDBS_ERR_CANCELLED);
    }
}

static void on_loop_result(sdbs_result *result, void *data)
{
    const pending *self = data;
    sim_op *op = self->op;

    sim_note_id(op, self->table, result->id, result->status);
    if (op->kind == SIM_GET && (result->status == SDBS_OK || result->status == SDBS_ERR_NOT_FOUND))
        sim_note_row(op, op->item->id, result->item, op->start);
    sim_op_end(op, result->status, result->error);
}

static void submit(pending *self, sdbs_loop *loop, const sim_actor *actor)
{
    sim_op asked = {SIM_GET, "get", sim_pick_item(actor->table)};
    sdbs_error *err = NULL;

    if (!asked.item || sim_percent(70))
        asked = sim_draw_single_write(actor->table);
    *self = (pending){sim_op_begin(actor->table->history, asked), actor->table};

    sdbs_status status =
        sdbs_loop_submit(loop, sim_op_arguments(self->op, actor), on_loop_result, self, &err);
    if (status < 0)
        sim_op_return(self->op, status, &err);
}

void sim_run_loop(const sim_actor *actor)
{
    pending ops[MAX_LOOP_OPS];
    size_t count = (size_t)sim_between(2, MAX_LOOP_OPS);
    sdbs_loop *loop = NULL;

    if (sdbs_loop_open(&loop, actor->client, NULL) < 0)
        sim_panic("a loop could not be opened");
    for (size_t i = 0; i < count; i++) {
        submit(&ops[i], loop, actor);
        while (sim_percent(40))
            sdbs_loop_poll(loop, (uint32_t)sim_below(100), NULL);
        if (sim_varies(5)) {
            const pending *victim = &ops[sim_below(i + 1)];

            allow_cancelling(victim, 1);
            sdbs_loop_cancel(loop, victim);
        }
    }
    if (sim_varies(10))
        allow_cancelling(ops, count);
    else
        sdbs_loop_run(loop, NULL);
    sdbs_loop_close(loop);
}

typedef struct bulk_run {
    sdbs_bulk *bulk;
    sim_token name;
    pending accepted[MAX_BULK_WRITES];
    size_t count;
} bulk_run;

static void on_bulk_result(const sdbs_bulk_result *result, void *data)
{
    const bulk_run *self = data;

    if (result->index >= self->count)
        sim_panic("a bulk writer reported a write that it was never given");

    const pending *write = &self->accepted[result->index];
    sim_note_id(write->op, write->table, result->id, result->status);
    sim_op_end(write->op, result->status, result->error);
}

static sdbs_status call_bulk(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error **err)
{
    switch (op->kind) {
    case SDBS_OP_TABLE_INSERT:
        return sdbs_bulk_insert(bulk, op->attrs, op->attr_count, err);
    case SDBS_OP_TABLE_INSERT_NUMBERED:
        return sdbs_bulk_insert_numbered(bulk, op->number, op->attrs, op->attr_count, err);
    case SDBS_OP_TABLE_PUT:
        return sdbs_bulk_put(bulk, op->item, op->attrs, op->attr_count, err);
    case SDBS_OP_TABLE_DELETE_ATTRS:
        return sdbs_bulk_delete_attrs(bulk, op->item, op->attrs, op->attr_count, err);
    default:
        return sdbs_bulk_delete_item(bulk, op->item, err);
    }
}

/* The write's result may come before the call returns, so it is listed first. */
static void queue_write(bulk_run *self, const sim_actor *actor)
{
    sim_op asked = sim_draw_write(actor->table);
    sdbs_error *err = NULL;

    asked.bulk_writer = self->name;

    sim_op *op = sim_op_begin(actor->table->history, asked);
    self->accepted[self->count++] = (pending){op, actor->table};

    sdbs_status status = call_bulk(self->bulk, sim_op_arguments(op, actor), &err);
    if (status < 0) {
        self->count--;
        sim_op_return(op, status, &err);
    }
}

void sim_write_in_bulk(const sim_actor *actor)
{
    static sim_token writer_count;
    bulk_run self = {.name = ++writer_count};
    sdbs_bulk_options options = {sizeof(options), on_bulk_result, &self};

    options.settle = sim_percent(20);
    if (sim_varies(30))
        options.max_pending = 1 + sim_below(10);
    if (sim_varies(10))
        options.timeout_ms = (uint32_t)sim_scale_between(10, world.plan.lease_ms);
    if (sdbs_bulk_open(&self.bulk, actor->handle, &options, NULL) < 0)
        sim_panic("a bulk writer could not be opened");

    for (int64_t left = sim_scale_between(2, MAX_BULK_WRITES); left > 0; left--) {
        queue_write(&self, actor);
        if (sim_percent(5))
            sdbs_bulk_flush(self.bulk, NULL);
        if (sim_percent(5))
            sim_think(actor, 2);
        if (world.is_calm && options.timeout_ms)
            break; /* its deadline is too short for a healthy service too */
    }
    if (sim_varies(10))
        allow_cancelling(self.accepted, self.count);
    else
        sdbs_bulk_flush(self.bulk, NULL);
    sdbs_bulk_close(self.bulk);
}
