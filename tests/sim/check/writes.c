/* Writes applied when they were said to, and at no time that G5 does not forgive. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/check.h"
#include "check/timeline.h"

static bool was_acknowledged(const sim_op *op)
{
    return op->completions > 0 && op->status == SDBS_OK;
}

static bool was_refused(const sim_op *op)
{
    return op->completions > 0 && op->status < 0 && !op->may_have_applied;
}

/* Counts the write's effects that came by `end`, or only those whose reply was heard. */
static size_t count_effects(const sim_op *op, sim_moment end, bool only_heard)
{
    size_t count = 0;

    for (size_t i = 0; op->item && i < op->item->effects.count; i++) {
        const sim_effect *effect = &op->item->effects.at[i];

        count += effect->op == op && effect->at <= end && (!only_heard || effect->attempt->heard);
    }
    return count;
}

/* An insert whose process was killed has told no ID, but must still keep to one. */
static void check_place(sim_violations *found, const sim_op *op)
{
    const sim_item *own = op->item ? op->item : op->written.at[0];

    for (size_t i = 0; i < op->written.count; i++) {
        const sim_item *item = op->written.at[i];

        if (item != own)
            sim_violate(found, "stored under another ID", item->id, op->end,
                        "%s belongs in %s, but was stored in %s", sim_op_describe(op), own->id,
                        item->id);
    }
}

/* Whether an earlier sending of the same put had applied by `end`. */
static bool was_stored_before(const sim_op *op, sim_moment end)
{
    for (const sim_op *earlier = op->repeats; earlier; earlier = earlier->repeats) {
        if (count_effects(earlier, end, false) > 0)
            return true;
    }
    return false;
}

static void check_answer(sim_violations *found, const sim_op *op)
{
    const char *id = op->item ? op->item->id : NULL;

    if (was_acknowledged(op) && count_effects(op, op->end, false) == 0 &&
        !(op->confirms_full && was_stored_before(op, op->end)))
        sim_violate(found, "write never applied", id, op->end,
                    "%s succeeded, but no server had applied it", sim_op_describe(op));
    if (count_effects(op, SIM_NO_MOMENT, true) > 1)
        sim_violate(found, "write applied twice", id, op->end,
                    "%s was sent again after it was known to have applied", sim_op_describe(op));
    if (was_refused(op) && op->written.count > 0)
        sim_violate(found, "denied write applied", op->written.at[0]->id, SIM_NO_MOMENT,
                    "%s applied, but ended with %s and may_have_applied unset", sim_op_describe(op),
                    sdbs_status_name(op->status));
    else if (op->written.count > 0)
        check_place(found, op);
    if (was_refused(op) && op->status == SDBS_ERR_DOMAIN_FULL && op->confirms_full &&
        was_stored_before(op, SIM_NO_MOMENT))
        sim_violate(found, "full, but stored", id, SIM_NO_MOMENT,
                    "%s was refused as full, and an earlier sending of it applied",
                    sim_op_describe(op));
    if (op->may_have_applied && op->written.count > 0 && !op->item)
        sim_violate(found, "insert without its ID", op->written.at[0]->id, op->end,
                    "%s applied, and ended with no ID", sim_op_describe(op));
    if (op->status == SDBS_ERR_CONDITION && op->item &&
        (op->may_have_applied || !sim_item_differed(op->item, op->expected, op->start, op->end)))
        sim_violate(found, "false conflict", id, op->end,
                    "%s was refused, though its condition held or it may have applied",
                    sim_op_describe(op));
}

void sim_check_answers(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        if (sim_op_is_write(history->ops.at[i]))
            check_answer(found, history->ops.at[i]);
    }
}

/* A deadline or a cancellation cuts the wait short, and the error says so. */
static bool has_settled(const sim_op *op)
{
    return op->settles && op->status != SDBS_ERR_TIMEOUT && op->status != SDBS_ERR_CANCELLED &&
           !(op->is_update && op->status == SDBS_ERR_UNCERTAIN);
}

/* A batch that a write has left was signed by then, so its fence ends no later than any other. */
static bool was_sent_after_its_call(const sim_effect *effect)
{
    const sim_op *op = effect->op;

    if (sim_op_may_have_left_a_batch(op))
        return effect->at - op->end > op->history->lateness;
    return effect->attempt->sent_at > op->end;
}

static sim_token bulk_writer_of(const sim_op *op)
{
    return op->bulk_writer;
}

static sim_token loop_of(const sim_op *op)
{
    return op->ordered_loop;
}

/* Whether a write that was given later to the same queue applied first. */
static bool was_overtaken(const sim_item *item, const sim_effect *effect,
                          sim_token (*queue_of)(const sim_op *op))
{
    sim_token queue = queue_of(effect->op);

    for (const sim_effect *earlier = item->effects.at; queue && earlier < effect; earlier++) {
        if (queue_of(earlier->op) == queue && earlier->op->token > effect->op->token)
            return true;
    }
    return false;
}

static void check_effect(sim_violations *found, const sim_item *item, const sim_effect *effect)
{
    const sim_op *op = effect->op;
    sim_moment delay = effect->at - effect->attempt->sent_at;
    sim_state before = sim_item_state_at(item, effect->at - 1);

    if (delay > op->history->lateness)
        sim_violate(found, "late write", item->id, effect->at,
                    "%s applied %" PRId64 " ms after it was sent, beyond the lease and margin",
                    sim_op_describe(op), delay / SIM_MOMENTS(SIM_MS(1)));
    if (was_sent_after_its_call(effect) || (effect->at > op->end && has_settled(op)))
        sim_violate(found, "write after its call", item->id, effect->at,
                    "%s was sent or applied after it had ended for good", sim_op_describe(op));
    if (effect->at > op->history->dropped_at)
        sim_violate(found, "write after the drop", item->id, effect->at,
                    "%s applied after its table was dropped", sim_op_describe(op));
    if (op->conditional && before.value != op->expected)
        sim_violate(found, "broken condition", item->id, effect->at,
                    "%s applied while the item was %s", sim_op_describe(op),
                    sim_state_describe(before));
    if (was_overtaken(item, effect, bulk_writer_of))
        sim_violate(found, "bulk writes out of order", item->id, effect->at,
                    "%s applied after a later write of the same writer", sim_op_describe(op));
    /* Only an attempt that was in doubt can apply after its call. */
    if (effect->at <= op->end && was_overtaken(item, effect, loop_of))
        sim_violate(found, "loop's writes out of order", item->id, effect->at,
                    "%s applied after a later write on the same loop", sim_op_describe(op));
}

void sim_check_effects(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->items.count; i++) {
        const sim_item *item = history->items.at[i];

        for (size_t j = 0; j < item->effects.count; j++)
            check_effect(found, item, &item->effects.at[j]);
    }
}

typedef struct numbered {
    uint64_t number;
    const sim_op *insert;
    const char *id;
} numbered;

static int by_number(const void *left, const void *right)
{
    const numbered *a = left;
    const numbered *b = right;

    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->insert->token > b->insert->token) - (a->insert->token < b->insert->token);
}

void sim_check_numbers(sim_violations *found, const sim_history *history)
{
    numbered *taken = sim_alloc(history->ops.count * sizeof(*taken));
    size_t count = 0;

    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];
        const sim_item *item = op->written.count > 0 ? op->written.at[0] : op->item;

        if ((op->kind == SIM_INSERT || op->kind == SIM_NEXT_ID) && item)
            taken[count++] = (numbered){strtoull(item->id, NULL, 10), op, item->id};
    }
    qsort(taken, count, sizeof(*taken), by_number);
    for (size_t i = 1; i < count; i++) {
        if (taken[i].number == taken[i - 1].number)
            sim_violate(found, "number given twice", taken[i].id, taken[i].insert->end,
                        "%s and %s both have the number %" PRIu64,
                        sim_op_describe(taken[i - 1].insert), sim_op_describe(taken[i].insert),
                        taken[i].number);
    }
}
