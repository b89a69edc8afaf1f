/* Several operations at once on one thread: on a loop, or through a bulk writer. */
#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MAX_LOOP_OPS = 8,
    MAX_BURST = 32,
    MAX_BULK_WRITES = 40
};

typedef struct pending {
    sim_op *op;
    sim_table *table;
} pending;

static void allow_cancelling(const pending *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (sim_op *op = ops[i].op; op && op->completions == 0; op = op->next_in_batch)
            op->excuses |= SIM_FAILURE(SDBS_ERR_CANCELLED);
    }
}

static void on_loop_result(sdbs_result *result, void *data)
{
    const pending *self = data;
    sim_op *op = self->op;

    sim_note_id(op, self->table, result->id, result->status);
    op->count = (uint64_t)result->sum;
    if (op->kind == SIM_GET && (result->status == SDBS_OK || result->status == SDBS_ERR_NOT_FOUND))
        sim_note_row(op, op->item->id, result->item, op->start);
    sim_call_end(op, result->status, result->error);
}

typedef struct loop_run {
    const sim_actor *actor;
    sdbs_loop *loop;
    sim_token name; /* 0 unless it keeps the order of an item's writes */
    pending ops[MAX_BURST];
    size_t count;
} loop_run;

static void open_loop(loop_run *out, const sim_actor *actor)
{
    static sim_token loop_count;

    *out = (loop_run){actor, .name = actor->combines_writes ? ++loop_count : 0};
    if (sdbs_loop_open(&out->loop, actor->client, NULL) < 0)
        sim_panic("a loop could not be opened");
}

static void submit(loop_run *self, sim_op *op, const sdbs_op *arguments)
{
    pending *added = &self->ops[self->count++];
    sdbs_error *err = NULL;

    *added = (pending){op, self->actor->table};

    sdbs_status status = sdbs_loop_submit(self->loop, arguments, on_loop_result, added, &err);
    if (status < 0)
        sim_op_return(op, status, &err);
}

static void submit_single(loop_run *self, sim_op asked)
{
    asked.ordered_loop = self->name;

    sim_op *op = sim_op_begin(self->actor->table->history, asked);
    submit(self, op, sim_op_arguments(op, self->actor));
}

static void submit_batch(loop_run *self)
{
    const sdbs_op *arguments = NULL;
    sim_op *batch = sim_batch_begin(&arguments, self->actor, self->name);

    if (batch)
        submit(self, batch, arguments);
}

static void cancel_one(loop_run *self)
{
    const pending *victim = &self->ops[sim_below(self->count)];
    allow_cancelling(victim, 1);
    sdbs_loop_cancel(self->loop, victim);
}

static void perhaps_cancel_one(loop_run *self)
{
    if (self->count > 0 && sim_varies(5))
        cancel_one(self);
}

static void finish_loop(loop_run *self)
{
    if (sim_varies(10))
        allow_cancelling(self->ops, self->count);
    else
        sdbs_loop_run(self->loop, NULL);
    sdbs_loop_close(self->loop);
}

void sim_run_loop(const sim_actor *actor)
{
    loop_run self;

    open_loop(&self, actor);
    for (int64_t left = sim_between(2, MAX_LOOP_OPS); left > 0; left--) {
        sim_item *item = sim_pick_item(actor->table);

        if (item && sim_percent(30))
            submit_single(&self, (sim_op){SIM_GET, "get", item});
        else if (sim_percent(5))
            submit_batch(&self);
        else
            submit_single(&self, sim_draw_single_write(actor->table));
        while (sim_percent(40))
            sdbs_loop_poll(self.loop, (uint32_t)sim_below(100), NULL);
        perhaps_cancel_one(&self);
    }
    finish_loop(&self);
}

/* More than a domain with a write limit takes at once, and often several writes to one item. */
void sim_write_in_a_burst(const sim_actor *actor)
{
    int64_t most = world.plan.write_rate > 0 ? MAX_BURST : MAX_LOOP_OPS;
    sim_item *item = NULL;
    loop_run self;

    if (actor->table->known.count == 0)
        return;
    open_loop(&self, actor);
    for (int64_t left = sim_between(most / 2, most); left > 0; left--) {
        if (!item || sim_percent(70))
            item = sim_pick_item(actor->table);
        if (sim_percent(5))
            submit_batch(&self);
        else
            submit_single(&self, sim_draw_terms(sim_draw_change(item)));
        if (sim_percent(10))
            sdbs_loop_poll(self.loop, (uint32_t)sim_below(100), NULL);
        perhaps_cancel_one(&self);
    }
    /* By now some are riding in batches. */
    for (int64_t left = sim_varies(50) ? sim_between(1, most) : 0; left > 0 && self.count > 0;
         left--) {
        sdbs_loop_poll(self.loop, (uint32_t)sim_below(100), NULL);
        cancel_one(&self);
    }
    finish_loop(&self);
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
