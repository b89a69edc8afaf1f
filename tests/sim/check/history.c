#include "check/history.h"

#include <inttypes.h>

#include "check/timeline.h"
#include "kernel/trace.h"

static SIM_ARRAY(sim_op *) every_op; /* of all tables, by token */

sim_history *sim_history_new(void)
{
    sim_history *history = SIM_NEW(sim_history);

    history->drop_began_at = history->dropped_at = history->healthy_from = SIM_NO_MOMENT;
    return history;
}

bool sim_history_is_ready(const sim_history *history)
{
    return history->ready.count > 0 &&
           history->ready.at[history->ready.count - 1].to == SIM_NO_MOMENT;
}

void sim_history_set_ready(sim_history *history, bool is_ready)
{
    if (is_ready && !sim_history_is_ready(history))
        SIM_PUSH(history->ready, (sim_period){sim_moment_now(), SIM_NO_MOMENT});
    else if (!is_ready && sim_history_is_ready(history))
        history->ready.at[history->ready.count - 1].to = sim_moment_now();
}

sim_item *sim_history_item(sim_history *history, const char *id)
{
    size_t hash = 0;

    for (const char *at = id; *at; at++)
        hash = hash * 31 + (unsigned char)*at;

    sim_item **slot = &history->buckets[hash % SDBS__COUNT(history->buckets)];
    while (*slot && strcmp((*slot)->id, id) != 0)
        slot = &(*slot)->next_in_bucket;
    if (!*slot) {
        *slot = SIM_NEW(sim_item);
        (*slot)->id = sim_keep(id);
        SIM_PUSH(history->items, *slot);
    }
    return *slot;
}

bool sim_op_is_write(const sim_op *op)
{
    return op->kind <= SIM_DELETE_EXTRA;
}

bool sim_op_may_have_left_a_batch(const sim_op *op)
{
    return op->ordered_loop && op->may_have_applied &&
           (op->status == SDBS_ERR_CANCELLED || op->status == SDBS_ERR_TIMEOUT);
}

sim_token sim_op_value(const sim_op *op)
{
    while (op->repeats)
        op = op->repeats;
    return op->token;
}

sim_token sim_op_extra(const sim_op *op)
{
    return op->extra ? op->extra : sim_op_value(op);
}

const char *sim_op_describe(const sim_op *op)
{
    const char *condition = op->conditional ? sim_format(" if #%" PRIu32, op->expected) : "";
    const char *repetition = op->repeats ? sim_format(" as #%" PRIu32, sim_op_value(op)) : "";
    const char *extra = op->extra ? sim_format(" with +#%" PRIu32, op->extra) : "";
    const char *amount = op->amount ? sim_format(" by %u", op->amount) : "";

    return sim_format("%s #%" PRIu32 "%s%s%s%s%s%s%s%s%s%s%s", op->name, op->token,
                      op->item ? " of " : "", op->item ? op->item->id : "", extra, amount,
                      op->must_exist ? " if it exists" : "", condition, repetition,
                      op->bulk_writer ? " in bulk" : "", op->is_in_batch ? " in a batch" : "",
                      op->settles ? " settling" : "", op->eventual ? " eventually" : "");
}

static sim_topic topic_of(const sim_op *op)
{
    return op->kind == SIM_COMMAND ? SIM_ADMIN : SIM_OPERATION;
}

sim_op *sim_op_begin(sim_history *history, sim_op asked)
{
    sim_op *op = SIM_NEW(sim_op);

    *op = asked;
    SIM_PUSH(every_op, op);
    SIM_PUSH(history->ops, op);
    op->history = history;
    op->token = (sim_token)every_op.count;
    op->thread = sim_self();
    op->start = sim_moment_now();
    op->end = SIM_NO_MOMENT;
    if (op->repeats)
        op->repeats->repeated_by = op;
    if (op->kind == SIM_DELETE_ITEM || op->kind == SIM_DELETE_EXTRA || op->kind == SIM_INCREMENT)
        SIM_PUSH(op->item->unmarked, op);
    sim_trace(topic_of(op), op->thread->name, "%s begins", sim_op_describe(op));
    return op;
}

/* The digest leaves out the message, so that rewording one changes no run. */
void sim_op_end(sim_op *op, sdbs_status status, const sdbs_error *error)
{
    op->completions++;
    op->end = sim_moment_now();
    op->status = status;
    op->may_have_applied = sdbs_error_may_have_applied(error);
    if (*sdbs_error_holder(error))
        op->holder = sim_history_item(op->history, sdbs_error_holder(error));
    op->message = error ? sim_keep(sdbs_error_message(error)) : "";
    sim_trace(topic_of(op), op->thread->name, "%s ends: %s%s", sim_op_describe(op),
              sdbs_status_name(status), op->may_have_applied ? ", may have applied" : "");
    if (error)
        sim_trace(SIM_LOG, op->thread->name, "%s", op->message);
}

sim_op *sim_op_with_token(sim_token token)
{
    return token >= 1 && token <= every_op.count ? every_op.at[token - 1] : NULL;
}

static sim_state state_after(const sim_op *op, sim_state before)
{
    sim_state after = before;

    if (op->kind == SIM_DELETE_ITEM)
        return (sim_state){0};
    if (op->kind == SIM_DELETE_EXTRA)
        after.extra = 0;
    else if (op->kind != SIM_INCREMENT)
        after.value = sim_op_value(op);
    if (op->sets_extra)
        after.extra = sim_op_extra(op);
    after.counter += op->amount;
    return after;
}

sim_effect *sim_op_apply(sim_op *op, sim_item *item, const sim_attempt *attempt)
{
    sim_state after = state_after(op, sim_item_state(item));

    if (op->kind == SIM_INSERT)
        item->rank = op->rank;
    SIM_PUSH(item->effects, (sim_effect){sim_moment_now(), op, attempt, after, after.counter});
    SIM_PUSH(op->written, item);
    sim_trace(SIM_OPERATION, op->thread->name, "%s #%" PRIu32 " applies: %s is now %s", op->name,
              op->token, item->id, sim_state_describe(after));
    return &item->effects.at[item->effects.count - 1];
}

static sim_op *last_unmarked(const sim_item *item, bool is_increment, const sim_thread *thread,
                             sim_moment before)
{
    for (size_t i = item->unmarked.count; i-- > 0;) {
        sim_op *op = item->unmarked.at[i];

        if ((op->kind == SIM_INCREMENT) == is_increment && op->thread == thread &&
            op->start < before)
            return op;
    }
    return NULL;
}

sim_op *sim_item_last_delete(const sim_item *item, const sim_thread *thread, sim_moment before)
{
    return last_unmarked(item, false, thread, before);
}

sim_op *sim_item_last_increment(const sim_item *item, const sim_thread *thread, sim_moment before)
{
    return last_unmarked(item, true, thread, before);
}
