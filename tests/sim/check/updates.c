/* An update applies once at most, and adds to what the item then holds (V1, V2). */
#include <inttypes.h>

#include "check/check.h"
#include "check/timeline.h"

static void check_effect(sim_violations *found, const sim_item *item, const sim_effect *effect)
{
    const sim_op *op = effect->op;
    sim_state before = sim_item_state_at(item, effect->at - 1);
    bool has_told_sum = op->kind == SIM_INCREMENT && op->completions > 0 && op->status == SDBS_OK;

    if (effect->sum != effect->after.counter)
        sim_violate(found, "lost increment", item->id, effect->at,
                    "%s wrote %" PRIu64 " while the item was %s", sim_op_describe(op), effect->sum,
                    sim_state_describe(before));
    else if (has_told_sum && op->written.count == 1 && op->count != effect->sum)
        sim_violate(found, "wrong sum", item->id, op->end,
                    "%s wrote %" PRIu64 ", and gave %" PRIu64, sim_op_describe(op), effect->sum,
                    op->count);
    if (op->must_exist && !before.value)
        sim_violate(found, "item revived", item->id, effect->at, "%s applied while it was absent",
                    sim_op_describe(op));
}

/* sim_check_answers() sees to it that a success has applied, and that a refusal has not. */
static void check_answer(sim_violations *found, const sim_op *op)
{
    const char *id = op->item->id;

    if (op->written.count > 1)
        sim_violate(found, "doubled update", id, op->end, "%s applied %zu times",
                    sim_op_describe(op), op->written.count);
    if (op->status == SDBS_DONE && op->written.count > 0)
        sim_violate(found, "declined update applied", id, op->end,
                    "%s applied, and ended as declined", sim_op_describe(op));
    if (op->status == SDBS_ERR_NOT_FOUND && sim_item_stayed(op->item, op->start, op->end))
        sim_violate(found, "false absence", id, op->end, "%s found no item, though it was there",
                    sim_op_describe(op));
    if (op->may_have_applied && op->status != SDBS_ERR_UNCERTAIN &&
        op->status != SDBS_ERR_CANCELLED)
        sim_violate(found, "doubt under another status", id, op->end,
                    "%s may have applied, but ended with %s", sim_op_describe(op),
                    sdbs_status_name(op->status));
}

void sim_check_updates(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->items.count; i++) {
        const sim_item *item = history->items.at[i];

        for (size_t j = 0; j < item->effects.count; j++)
            check_effect(found, item, &item->effects.at[j]);
    }
    for (size_t i = 0; i < history->ops.count; i++) {
        if (history->ops.at[i]->is_update)
            check_answer(found, history->ops.at[i]);
    }
}
