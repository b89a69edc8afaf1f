/* What a unique index on the extra promises (U2-U5). These checks know nothing of claims. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/check.h"
#include "check/timeline.h"

/* An item has an extra, from one of its effects to the next. */
typedef struct tenure {
    sim_token extra;
    const sim_item *item;
    sim_period period;
} tenure;

typedef SIM_ARRAY(tenure) tenures;

static void add_tenures(tenures *out, const sim_item *item)
{
    for (size_t i = 0; i < item->effects.count; i++) {
        const sim_effect *effect = &item->effects.at[i];
        sim_moment to = i + 1 < item->effects.count ? effect[1].at : SIM_NO_MOMENT;

        if (effect->after.extra)
            SIM_PUSH(*out, (tenure){effect->after.extra, item, {effect->at, to}});
    }
}

static int by_extra_and_start(const void *left, const void *right)
{
    const tenure *a = left;
    const tenure *b = right;

    if (a->extra != b->extra)
        return a->extra < b->extra ? -1 : 1;
    return (a->period.from > b->period.from) - (a->period.from < b->period.from);
}

static sim_period overlap(sim_period a, sim_period b)
{
    return (sim_period){SDBS__MAX(a.from, b.from), SDBS__MIN(a.to, b.to)};
}

static void check_pair(sim_violations *found, const sim_history *history, const tenure *first,
                       const tenure *second)
{
    for (size_t i = 0; i < history->ready.count; i++) {
        sim_period shared = overlap(overlap(first->period, second->period), history->ready.at[i]);

        if (shared.from < shared.to)
            sim_violate(found, "value has two items", second->item->id, shared.from,
                        "%s and %s both have +#%" PRIu32 " while the index is ready",
                        first->item->id, second->item->id, first->extra);
    }
}

void sim_check_uniqueness(sim_violations *found, const sim_history *history)
{
    tenures all = {0};

    for (size_t i = 0; history->ready.count > 0 && i < history->items.count; i++)
        add_tenures(&all, history->items.at[i]);
    if (all.count > 0)
        qsort(all.at, all.count, sizeof(*all.at), by_extra_and_start);
    for (size_t i = 0; i < all.count; i++) {
        const tenure *first = &all.at[i];

        for (size_t j = i + 1; j < all.count && all.at[j].extra == first->extra &&
                               all.at[j].period.from < first->period.to;
             j++)
            check_pair(found, history, first, &all.at[j]);
    }
}

static sim_share had_during(const sim_op *op, const sim_item *item, sim_token extra)
{
    return sim_item_had_extra(item, extra, op->start, op->end);
}

static bool gave(const sim_op *op, const sim_item *item)
{
    for (size_t i = 0; i < op->rows.count; i++) {
        if (op->rows.at[i].item == item)
            return true;
    }
    return false;
}

/* sim_check_rows() sees to it that the items were as they are shown. */
static void check_look_up(sim_violations *found, const sim_op *op)
{
    bool has_answer = op->completions > 0 && (op->status >= 0 || op->status == SDBS_ERR_NOT_FOUND);

    for (size_t i = 0; i < op->rows.count; i++) {
        const sim_row *row = &op->rows.at[i];

        if (row->state.extra != op->extra)
            sim_violate(found, "unasked row", row->item->id, row->given_at, "%s gave %s as %s",
                        sim_op_describe(op), row->item->id, sim_state_describe(row->state));
    }
    for (size_t i = 0; has_answer && !op->eventual && i < op->history->items.count; i++) {
        const sim_item *item = op->history->items.at[i];

        if (had_during(op, item, op->extra) == SIM_THROUGHOUT && !gave(op, item))
            sim_violate(found, "value not found", item->id, op->end, "%s left out %s",
                        sim_op_describe(op), item->id);
    }
}

void sim_check_look_ups(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        if (history->ops.at[i]->kind == SIM_LOOK_UP)
            check_look_up(found, history->ops.at[i]);
    }
}

static bool batch_gives(const sim_op *batch, const sim_item *item, sim_token extra)
{
    while (batch && !(batch->item == item && batch->extra == extra))
        batch = batch->next_in_batch;
    return batch;
}

/* The holder had a value that the call gives to another item, or gets it in the same batch. */
static bool is_duplicate(const sim_op *call)
{
    for (const sim_op *op = call; op; op = op->next_in_batch) {
        if (op->extra && op->item != call->holder &&
            (had_during(op, call->holder, op->extra) != SIM_AT_NO_TIME ||
             batch_gives(call, call->holder, op->extra)))
            return true;
    }
    return false;
}

static void check_listed(sim_violations *found, const sim_op *op, const sim_duplicate *listed)
{
    if (listed->holder == listed->other ||
        had_during(op, listed->holder, listed->extra) == SIM_AT_NO_TIME ||
        had_during(op, listed->other, listed->extra) == SIM_AT_NO_TIME)
        sim_violate(found, "false duplicate", listed->other->id, op->end,
                    "%s said that %s and %s share +#%" PRIu32, sim_op_describe(op),
                    listed->holder->id, listed->other->id, listed->extra);
}

/* A batch's operations begin one after another, and the last leads to the rest. */
static bool stands_for_its_call(const sim_history *history, size_t index)
{
    return index + 1 == history->ops.count ||
           history->ops.at[index + 1]->next_in_batch != history->ops.at[index];
}

void sim_check_duplicates(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];

        if (sim_op_is_write(op) && op->holder && stands_for_its_call(history, i) &&
            !is_duplicate(op))
            sim_violate(found, "false duplicate", op->holder->id, op->end,
                        "%s was refused, but %s did not have the value", sim_op_describe(op),
                        op->holder->id);
        for (size_t j = 0; j < op->duplicates.count; j++)
            check_listed(found, op, &op->duplicates.at[j]);
    }
}
