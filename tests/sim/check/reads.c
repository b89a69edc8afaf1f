/*
 * Reads show what one consistent domain could have. A select is no snapshot there either: it may
 * miss an item that is absent at any time while it runs. An item's rank never changes, so it comes
 * once at most.
 */
#include <inttypes.h>

#include "check/check.h"
#include "check/timeline.h"

static void check_row(sim_violations *found, const sim_op *op, const sim_row *row)
{
    const sim_item *item = row->item;

    if (row->malformed)
        sim_violate(found, "malformed row", item->id, row->given_at,
                    "%s gave %s with attributes that no write gave it", sim_op_describe(op),
                    item->id);
    else if (!sim_item_held(item, row->state, op->eventual ? 0 : row->asked_at, row->given_at))
        sim_violate(found, "wrong value", item->id, row->given_at,
                    "%s found %s to be %s, when it was %s", sim_op_describe(op), item->id,
                    sim_state_describe(row->state),
                    sim_state_describe(sim_item_state_at(item, row->given_at)));
}

void sim_check_rows(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];

        for (size_t j = 0; j < op->rows.count; j++)
            check_row(found, op, &op->rows.at[j]);
    }
}

static bool in_scope(const sim_item *item, sim_scope scope)
{
    return item->rank >= scope.least_rank &&
           (!scope.has_owner || item->rank % SIM_OWNERS == scope.owner);
}

/* Whether `a` must come before `b`. Ties go by ID, in the same direction. */
static bool precedes(const sim_item *a, const sim_item *b, sim_order order)
{
    switch (order) {
    case SIM_BY_ID:
        return strcmp(a->id, b->id) < 0;
    case SIM_BY_RANK:
        return a->rank != b->rank ? a->rank < b->rank : strcmp(a->id, b->id) < 0;
    case SIM_BY_RANK_DESCENDING:
        return a->rank != b->rank ? a->rank > b->rank : strcmp(a->id, b->id) > 0;
    case SIM_UNORDERED:
        break;
    }
    return false;
}

static size_t times_given(const sim_op *op, const sim_item *item, size_t row_count)
{
    size_t count = 0;

    for (size_t i = 0; i < row_count; i++)
        count += op->rows.at[i].item == item;
    return count;
}

static void check_place_of_row(sim_violations *found, const sim_op *op, size_t index)
{
    const sim_row *row = &op->rows.at[index];
    const sim_item *item = row->item;

    if (!in_scope(item, op->scope))
        sim_violate(found, "unasked row", item->id, row->given_at, "%s gave %s",
                    sim_op_describe(op), item->id);
    else if (times_given(op, item, index + 1) > 1)
        sim_violate(found, "repeated row", item->id, row->given_at, "%s gave %s again",
                    sim_op_describe(op), item->id);
    else if (index > 0 && precedes(item, row[-1].item, op->order))
        sim_violate(found, "row out of order", item->id, row->given_at, "%s gave %s after %s",
                    sim_op_describe(op), item->id, row[-1].item->id);
}

/* When the select went past the item's place, or SIM_NO_MOMENT if it never came that far. */
static sim_moment passed_at(const sim_op *op, const sim_item *item)
{
    for (size_t i = 0; i < op->rows.count; i++) {
        if (precedes(item, op->rows.at[i].item, op->order))
            return op->rows.at[i].given_at;
    }
    return op->status == SDBS_DONE ? op->end : SIM_NO_MOMENT;
}

static void check_not_skipped(sim_violations *found, const sim_op *op, const sim_item *item)
{
    if (!in_scope(item, op->scope) || !sim_item_state_at(item, op->start).value ||
        times_given(op, item, op->rows.count) > 0)
        return;

    sim_moment at = passed_at(op, item);
    if (at != SIM_NO_MOMENT && sim_item_stayed(item, op->start, at))
        sim_violate(found, "skipped row", item->id, at, "%s left out %s", sim_op_describe(op),
                    item->id);
}

void sim_check_selects(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];

        if (op->kind != SIM_SELECT)
            continue;
        for (size_t j = 0; j < op->rows.count; j++)
            check_place_of_row(found, op, j);
        for (size_t j = 0; j < history->items.count; j++)
            check_not_skipped(found, op, history->items.at[j]);
    }
}

static void check_count(sim_violations *found, const sim_op *op)
{
    uint64_t least = 0;
    uint64_t most = 0;

    for (size_t i = 0; i < op->history->items.count; i++) {
        const sim_item *item = op->history->items.at[i];

        if (in_scope(item, op->scope)) {
            least += sim_item_stayed(item, op->start, op->end);
            most += sim_item_lives(item, op->start, op->end);
        }
    }
    if (op->count < least || op->count > most)
        sim_violate(found, "wrong count", op->thread->name, op->end,
                    "%s gave %" PRIu64 ", not %" PRIu64 " to %" PRIu64, sim_op_describe(op),
                    op->count, least, most);
}

void sim_check_counts(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];

        if (op->kind == SIM_COUNT && op->completions > 0 && op->status == SDBS_OK)
            check_count(found, op);
    }
}
