#include "workload/items.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/timeline.h"
#include "kernel/random.h"

enum {
    HOT_ITEMS = 6,
    MAX_BATCH = 12,
    FEW_ITEMS = 24,     /* until there are this many, every other write adds one */
    NEW_HOT_PERCENT = 6 /* of the writes bring a new item, where a few are hot */
};

typedef struct arguments {
    sdbs_op op;
    sdbs_call_options options;
    sdbs_attr attrs[4];
    sdbs_attr condition;
    sim_op *asked;
    unsigned tries; /* of an update */
} arguments;

sim_item *sim_pick_item(const sim_table *table)
{
    size_t count = table->known.count;

    if (count == 0)
        return NULL;
    if (world.plan.hot_items > 0 && sim_percent(95))
        return table->known.at[count - 1 - sim_below(SDBS__MIN(count, world.plan.hot_items))];
    if (sim_percent(30))
        count = SDBS__MIN(count, HOT_ITEMS);
    return table->known.at[sim_below(count)];
}

sim_token sim_pick_extra(const sim_table *table)
{
    sim_token count = table->extra_count;

    return count ? count - (sim_token)sim_below(SDBS__MIN(count, world.plan.hot_extras)) : 0;
}

/* Without some care, a table would be so full of duplicates that no first build could succeed. */
static void draw_extra(sim_op *op, unsigned percent)
{
    sim_table *table = world.tables.at[world.tables.count - 1];

    op->sets_extra = sim_percent(world.plan.hot_extras > 0 ? 80 : percent);
    if (!op->sets_extra || world.plan.hot_extras == 0)
        return;

    bool has_index = sim_layout_index_is(sim_layout_now(), "building") ||
                     sim_layout_index_is(sim_layout_now(), "ready");
    bool is_new = table->extra_count == 0 || sim_percent(has_index ? world.plan.new_extra_percent
                                                                   : world.plan.careful_percent);
    op->extra = is_new ? ++table->extra_count : sim_pick_extra(table);
}

sim_op sim_draw_new_item(sim_table *table)
{
    sim_op op = {SIM_INSERT, "insert", .rank = (unsigned)sim_below(SIM_RANKS)};

    draw_extra(&op, 50);
    if (world.plan.kind == SDBS_TABLE_HASHED) {
        op.kind = SIM_PUT;
        op.name = "put";
        op.item = sim_history_item(table->history, sim_format("k%" PRIu64, ++table->own_id_count));
        op.item->rank = op.rank;
        SIM_PUSH(table->known, op.item);
    }
    return op;
}

static sim_op draw_put_to(sim_item *item)
{
    sim_op op = {SIM_PUT, "put", item, item->rank};

    draw_extra(&op, 30);
    return op;
}

static sim_op draw_delete_of(sim_item *item)
{
    if (sim_percent(60))
        return (sim_op){SIM_DELETE_ITEM, "delete", item};
    return (sim_op){SIM_DELETE_EXTRA, "delete_attrs", item};
}

sim_op sim_draw_put(sim_table *table)
{
    sim_item *item = sim_pick_item(table);

    return item ? draw_put_to(item) : sim_draw_new_item(table);
}

/* The witness could not tell two deletes of one item by one thread apart. */
static bool is_being_deleted(const sim_item *item)
{
    const sim_op *last = sim_item_last_delete(item, sim_self(), SIM_NO_MOMENT);

    return last && (last->completions == 0 || sim_op_may_have_left_a_batch(last));
}

sim_op sim_draw_change(sim_item *item)
{
    return is_being_deleted(item) || sim_percent(72) ? draw_put_to(item) : draw_delete_of(item);
}

static unsigned new_item_percent(const sim_table *table)
{
    if (world.plan.hot_items > 0)
        return NEW_HOT_PERCENT;
    return table->known.count < FEW_ITEMS ? 50 : 15;
}

sim_op sim_draw_write(sim_table *table)
{
    if (table->known.count == 0 || sim_percent(new_item_percent(table)))
        return sim_draw_new_item(table);
    return sim_draw_change(sim_pick_item(table));
}

sim_op sim_draw_terms(sim_op op)
{
    op.settles = sim_percent(15);
    if (op.item && sim_percent(25)) {
        op.conditional = true;
        op.expected = sim_percent(85) ? sim_item_state(op.item).value : 0;
    }
    return op;
}

static bool is_being_incremented(const sim_item *item)
{
    const sim_op *last = sim_item_last_increment(item, sim_self(), SIM_NO_MOMENT);

    return last && last->completions == 0;
}

/* An increment needs its item to exist, for the model has no item without a value. */
static sim_op draw_update_of(sim_item *item)
{
    sim_op op = {SIM_INCREMENT, "increment", item, item->rank, .must_exist = true};

    if (is_being_incremented(item) || sim_percent(70)) {
        op = draw_put_to(item);
        op.must_exist = sim_percent(20);
    }
    op.is_update = true;
    op.settles = sim_percent(10);
    if (op.kind == SIM_PUT && op.must_exist && sim_percent(50))
        return op;
    op.amount = (unsigned)sim_between(1, 3);
    if (op.kind == SIM_PUT) {
        op.name = "update";
        op.tries = sim_percent(15) ? (unsigned)sim_between(1, 2) : 0;
    }
    return op;
}

/* Among updates, most other writes delete an item, and so its version (V2). */
sim_op sim_draw_single_write(sim_table *table)
{
    sim_item *item = world.plan.update_percent > 0 ? sim_pick_item(table) : NULL;

    if (item && sim_percent(world.plan.update_percent))
        return draw_update_of(item);
    if (item && !is_being_deleted(item) && sim_percent(world.plan.update_percent / 2))
        return (sim_op){SIM_DELETE_ITEM, "delete", item};
    return sim_draw_terms(sim_draw_write(table));
}

static const char *text_of_token(sim_token token)
{
    return token ? sim_format("%" PRIu32, token) : NULL;
}

static const char *text_of_rank(unsigned rank)
{
    return sim_format("%02u", rank);
}

static const char *text_of_owner(unsigned rank)
{
    return world.plan.kind == SDBS_TABLE_HASHED_BY ? text_of_rank(rank % SIM_OWNERS) : NULL;
}

static void add_attr(arguments *self, const char *name, const char *value)
{
    self->attrs[self->op.attr_count++] = (sdbs_attr)SDBS_ATTR(name, value);
}

static void add_attrs(arguments *self, const sim_op *op)
{
    if (op->kind == SIM_DELETE_EXTRA)
        add_attr(self, SIM_EXTRA, NULL);
    if (op->kind != SIM_INSERT && op->kind != SIM_PUT)
        return;
    add_attr(self, SIM_VALUE, text_of_token(sim_op_value(op)));
    add_attr(self, SIM_RANK, text_of_rank(op->rank));
    if (op->sets_extra)
        add_attr(self, SIM_EXTRA, text_of_token(sim_op_extra(op)));
    if (op->kind == SIM_INSERT && world.plan.kind == SDBS_TABLE_HASHED_BY)
        add_attr(self, SIM_OWNER, text_of_owner(op->rank));
}

static void add_options(arguments *self, sim_op *op)
{
    self->options = (sdbs_call_options){
        .size = sizeof(self->options),
        .consistency = op->eventual ? SDBS_READ_EVENTUAL : SDBS_READ_DEFAULT,
        .settle = op->settles,
        .confirm_full = op->confirms_full,
        .must_exist = op->must_exist,
    };
    if (op->conditional) {
        self->condition = (sdbs_attr)SDBS_ATTR(SIM_VALUE, text_of_token(op->expected));
        self->options.condition = &self->condition;
    }
    if (sim_varies(8))
        self->options.timeout_ms = (uint32_t)sim_scale_between(1, world.plan.lease_ms);
}

static uint64_t number_in(const sdbs_item *item, const char *name)
{
    const char *value = item ? sdbs_item_value(item, name) : NULL;

    return value ? strtoull(value, NULL, 10) : 0;
}

/* The item that it is shown is a read like any other. */
static sdbs_status change_item(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    arguments *self = data;
    sim_op *op = self->asked;

    sim_note_row(op, op->item->id, item, op->start);
    if (op->tries > 0 && self->tries++ == op->tries)
        return SDBS_DONE;
    sdbs_changes_set(changes, SIM_COUNTER,
                     sim_format("%" PRIu64, number_in(item, SIM_COUNTER) + op->amount));
    return sdbs_changes_put(changes, self->attrs, self->op.attr_count);
}

static void add_update(arguments *self, sim_op *op)
{
    self->asked = op;
    if (op->kind == SIM_INCREMENT) {
        self->op.attr_name = SIM_COUNTER;
        self->op.amount = op->amount;
    } else if (op->amount > 0) {
        self->op.kind = SDBS_OP_TABLE_UPDATE;
        self->op.update = change_item;
        self->op.update_data = self;
    }
}

const sdbs_op *sim_op_arguments(sim_op *op, const sim_actor *actor)
{
    static const sdbs_op_kind kinds[] = {
        [SIM_INSERT] = SDBS_OP_TABLE_INSERT,
        [SIM_PUT] = SDBS_OP_TABLE_PUT,
        [SIM_INCREMENT] = SDBS_OP_TABLE_INCREMENT,
        [SIM_DELETE_ITEM] = SDBS_OP_TABLE_DELETE_ITEM,
        [SIM_DELETE_EXTRA] = SDBS_OP_TABLE_DELETE_ATTRS,
        [SIM_GET] = SDBS_OP_TABLE_GET,
    };
    arguments *self = SIM_NEW(arguments);

    self->op = (sdbs_op){
        .size = sizeof(self->op),
        .kind = kinds[op->kind],
        .table = actor->handle,
        .item = op->item ? op->item->id : NULL,
        .attrs = self->attrs,
        .options = &self->options,
    };
    if (op->kind == SIM_INSERT && world.plan.own_ids) {
        self->op.kind = SDBS_OP_TABLE_INSERT_NUMBERED;
        self->op.number = ++actor->table->own_id_count;
    }
    add_attrs(self, op);
    add_update(self, op);
    add_options(self, op);
    return &self->op;
}

static bool has_item(const sim_op *batch, const sim_item *item)
{
    while (batch && batch->item != item)
        batch = batch->next_in_batch;
    return batch;
}

sim_op *sim_batch_begin(const sdbs_op **call, const sim_actor *actor, sim_token ordered_loop)
{
    sdbs_batch_item *items = sim_alloc(MAX_BATCH * sizeof(*items));
    sdbs_op *all = SIM_NEW(sdbs_op);
    bool deletes = sim_percent(25);
    bool settles = sim_percent(15);
    bool confirms_full = sim_percent(15);
    sim_op *batch = NULL;

    *all = *SDBS_OP(deletes ? SDBS_OP_TABLE_BATCH_DELETE : SDBS_OP_TABLE_BATCH_PUT, actor->handle,
                    .items = items);
    for (int64_t left = sim_scale_between(2, MAX_BATCH); left > 0; left--) {
        sim_item *item = sim_pick_item(actor->table);

        if (!item || has_item(batch, item) || (deletes && is_being_deleted(item)))
            continue;

        sim_op asked = deletes ? draw_delete_of(item) : draw_put_to(item);
        asked.settles = settles;
        asked.confirms_full = confirms_full;
        asked.ordered_loop = ordered_loop;
        asked.is_in_batch = true;
        asked.next_in_batch = batch;
        batch = sim_op_begin(actor->table->history, asked);

        const sdbs_op *one = sim_op_arguments(batch, actor);
        items[all->item_count++] =
            (sdbs_batch_item)SDBS_BATCH_ITEM(one->item, one->attrs, one->attr_count);
        all->options = one->options;
    }
    *call = all;
    return batch;
}

void sim_note_id(sim_op *op, sim_table *table, const sdbs_id *id, sdbs_status status)
{
    if (op->kind != SIM_INSERT || !id || id->length == 0)
        return;
    op->item = sim_history_item(table->history, id->text);
    if (status == SDBS_OK)
        SIM_PUSH(table->known, op->item);
}

static sim_token token_in(const sdbs_item *item, const char *name)
{
    return (sim_token)number_in(item, name);
}

static bool has_value(const sdbs_item *item, const char *name, const char *wanted)
{
    const char *value = sdbs_item_value(item, name);

    return value && strcmp(value, wanted) == 0;
}

static bool is_well_formed(const sdbs_item *item, const sim_row *row, bool has_version)
{
    const char *owner = text_of_owner(row->item->rank);

    return row->state.value && strcmp(sdbs_item_name(item), row->item->id) == 0 &&
           has_value(item, SIM_RANK, text_of_rank(row->item->rank)) &&
           (!owner || has_value(item, SIM_OWNER, owner)) &&
           sdbs_item_attr_count(item) == 2U + (row->state.extra != 0) + (row->state.counter != 0) +
                                             (owner != NULL) + has_version;
}

/* As on a plain domain that was made again, an eventual read may show what the old one held. */
static sim_history *history_shown(const sim_op *op, const sdbs_item *item)
{
    const sim_op *writer = item ? sim_op_with_token(token_in(item, SIM_VALUE)) : NULL;

    return op->eventual && writer && writer->token < op->token ? writer->history : op->history;
}

static void note_row(sim_op *op, const char *id, const sdbs_item *item, sim_moment asked_at,
                     bool has_version)
{
    sim_row row = {sim_history_item(history_shown(op, item), id), .asked_at = asked_at,
                   .given_at = sim_moment_now()};

    if (item) {
        row.state = (sim_state){token_in(item, SIM_VALUE), token_in(item, SIM_EXTRA),
                                number_in(item, SIM_COUNTER)};
        row.malformed = !is_well_formed(item, &row, has_version);
    }
    SIM_PUSH(op->rows, row);
}

void sim_note_row(sim_op *op, const char *id, const sdbs_item *item, sim_moment asked_at)
{
    note_row(op, id, item, asked_at, false);
}

/* An item that holds only a version is absent (V2). */
void sim_note_stored_item(sim_op *op, const sdbs_item *item)
{
    bool has_version = sdbs_item_value(item, SDBS_VERSION_ATTR);

    if (!has_version || sdbs_item_attr_count(item) > 1)
        note_row(op, sdbs_item_name(item), item, op->start, has_version);
}
