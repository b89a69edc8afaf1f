/* Each call ends once, and fails only for a reason that was there. */
#include <string.h>

#include "check/check.h"

#define REQUEST_FAILURES                                               \
    (SIM_FAILURE(SDBS_ERR_NETWORK) | SIM_FAILURE(SDBS_ERR_THROTTLED) | \
     SIM_FAILURE(SDBS_ERR_TIMEOUT) | SIM_FAILURE(SDBS_ERR_BAD_REPLY) | \
     SIM_FAILURE(SDBS_ERR_SERVICE))

static bool was_ready_throughout(const sim_op *op)
{
    for (size_t i = 0; i < op->history->ready.count; i++) {
        const sim_period *ready = &op->history->ready.at[i];

        if (ready->from < op->start && op->end < ready->to)
            return true;
    }
    return false;
}

static sim_failures fair_failures(const sim_op *op)
{
    const sim_history *history = op->history;
    sim_failures fair = op->excuses;

    if (op->start < history->healthy_from)
        fair |= REQUEST_FAILURES;
    if (op->end > history->drop_began_at)
        fair |= SIM_FAILURE(SDBS_ERR_NO_SUCH_TABLE);
    if (op->conditional)
        fair |= SIM_FAILURE(SDBS_ERR_CONDITION) | SIM_FAILURE(SDBS_ERR_UNCERTAIN);
    if (op->is_update && op->start < history->healthy_from)
        fair |= SIM_FAILURE(SDBS_ERR_UNCERTAIN);
    if (history->can_fill &&
        (op->kind == SIM_INSERT || op->kind == SIM_PUT || op->is_update || op->kind == SIM_COMMAND))
        fair |= SIM_FAILURE(SDBS_ERR_DOMAIN_FULL);
    if (history->can_reach_quota && op->start < history->healthy_from &&
        (op->kind == SIM_INSERT || op->kind == SIM_COMMAND || op->kind == SIM_OPEN))
        fair |= SIM_FAILURE(SDBS_ERR_DOMAIN_QUOTA);
    if (op->kind == SIM_GET || op->kind == SIM_LOOK_UP || op->must_exist)
        fair |= SIM_FAILURE(SDBS_ERR_NOT_FOUND);
    if (op->kind == SIM_LOOK_UP && !was_ready_throughout(op))
        fair |= SIM_FAILURE(SDBS_ERR_NO_SUCH_INDEX);
    if (op->holder || op->duplicates.count > 0)
        fair |= SIM_FAILURE(SDBS_ERR_DUPLICATE);
    return fair;
}

static bool is_fair(const sim_op *op)
{
    return op->status >= 0 || (op->status > -64 && (fair_failures(op) & SIM_FAILURE(op->status)));
}

/* Every write of a history goes through the library, so M4 has nothing to find. */
static bool blames_an_outsider(const sim_op *op)
{
    return op->status < 0 && op->message && strstr(op->message, SIM_OUTSIDER_PHRASE);
}

void sim_check_outcomes(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];
        const char *subject = op->item ? op->item->id : NULL;

        if (op->completions == 0 && !op->thread->process->killed)
            sim_violate(found, "unfinished call", subject, sim_moment_now(), "%s by %s never ended",
                        sim_op_describe(op), op->thread->name);
        else if (op->completions > 1)
            sim_violate(found, "repeated result", subject, op->end, "%s ended %u times",
                        sim_op_describe(op), op->completions);
        else if (blames_an_outsider(op))
            sim_violate(found, "false alarm", subject, op->end, "%s by %s ended with: %s",
                        sim_op_describe(op), op->thread->name, op->message);
        else if (!is_fair(op))
            sim_violate(found, "needless failure", subject, op->end, "%s by %s ended with %s: %s",
                        sim_op_describe(op), op->thread->name, sdbs_status_name(op->status),
                        op->message);
    }
}
