#include "table/write_op.h"

#include <stdlib.h>

#include "client/client.h"
#include "table/grace.h"

static void settle_next(sdbs__write_op *self);

sdbs__write_op *sdbs__write_op_new(sdbs_table *table, size_t count)
{
    sdbs__write_op *self = calloc(1, sizeof(*self) + count * sizeof(sdbs__write));

    if (self) {
        self->table = sdbs__table_retain(table);
        self->count = count;
    }
    return self;
}

void sdbs__write_op_free(sdbs__write_op *self)
{
    for (size_t i = 0; i < self->count; i++)
        sdbs__write_dispose(&self->writes[i]);
    sdbs_table_close(self->table);
    free(self);
}

/* A batch has failed cleanly only if none of its items can have been written (W2). */
static void conclude_batch(const sdbs__write_op *self, sdbs_error *outcome)
{
    size_t applied = 0;
    bool is_in_doubt = false;

    for (size_t i = 0; i < self->count; i++) {
        applied += self->writes[i].is_applied;
        is_in_doubt = is_in_doubt || self->writes[i].uncertainty.may_have_applied;
    }
    if (applied > 0 && applied < self->count)
        sdbs__error_reword(outcome, outcome->status,
                           "%zu of the batch's %zu items were written, but for the others: %s",
                           applied, self->count, outcome->message);
    outcome->may_have_applied = applied > 0;
    if (is_in_doubt)
        sdbs__error_mark_uncertain(outcome);
}

static bool is_unsettled(const sdbs__write_op *self)
{
    bool is_grace_wrong = self->operation.task.error.status == SDBS_ERR_MARGIN;

    for (size_t i = 0; i < self->count; i++) {
        const sdbs__uncertainty *record = &self->writes[i].uncertainty;

        if (record->may_have_applied && (is_grace_wrong || sdbs__now() < record->settled_at))
            return true;
    }
    return false;
}

static void complete(sdbs__write_op *self)
{
    sdbs__task *task = &self->operation.task;
    sdbs_result result = {.unsettled = is_unsettled(self)};

    if (!self->writes->is_in_batch)
        result.id = sdbs__write_conclude(self->writes, &task->error);
    else if (sdbs__task_failed(task))
        conclude_batch(self, &task->error);
    sdbs__operation_complete(&self->operation, &result);
    sdbs__write_op_free(self);
}

static void on_settled(sdbs__task *task)
{
    sdbs__write_op *self = SDBS__STEP(task, sdbs__write_op);
    const sdbs__write *write = &self->writes[self->settled++];

    /* The wait is over, and only the check of the grace (E3) could not be made. */
    bool has_waited =
        sdbs__is_outage(task->error.status) && sdbs__now() >= write->uncertainty.settled_at;

    if (sdbs__task_failed(task) && !has_waited) {
        sdbs__error_reword(&task->error, task->error.status,
                           "could not wait until a lost attempt has expired: %s",
                           task->error.message);
        complete(self);
    } else {
        task->error = self->outcome;
        settle_next(self);
    }
}

/* The writes that were lost in one request need one wait between them. */
static bool needs_wait(const sdbs__write_op *self, const sdbs__layout *layout, size_t index)
{
    const sdbs__write *write = &self->writes[index];

    if (!write->uncertainty.may_have_applied)
        return false;
    for (const sdbs__write *earlier = self->writes; earlier < write; earlier++) {
        if (earlier->uncertainty.may_have_applied &&
            earlier->uncertainty.settled_at >= write->uncertainty.settled_at &&
            sdbs__shard_of(layout, &earlier->id) == sdbs__shard_of(layout, &write->id))
            return false;
    }
    return true;
}

static void settle_next(sdbs__write_op *self)
{
    sdbs__task *task = &self->operation.task;
    sdbs__layout *layout = sdbs__lease_peek(self->table);

    while (self->settled < self->count && !needs_wait(self, layout, self->settled))
        self->settled++;
    if (self->settled < self->count) {
        const sdbs__write *write = &self->writes[self->settled];

        self->outcome = task->error;
        sdbs__wait_until_settled(task, self->table, &sdbs__shard_of(layout, &write->id)->place,
                                 &write->uncertainty, on_settled);
    } else {
        complete(self);
    }
    sdbs__layout_release(layout);
}

static void on_sent(sdbs__task *task)
{
    sdbs__write_op *self = SDBS__STEP(task, sdbs__write_op);

    if (self->writes->settles)
        settle_next(self);
    else
        complete(self);
}

static void send_writes(sdbs__task *task)
{
    sdbs__write_op *self = SDBS__STEP(task, sdbs__write_op);
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];

    if (sdbs__task_failed(task)) {
        complete(self);
        return;
    }
    for (size_t i = 0; i < self->count; i++)
        writes[i] = &self->writes[i];
    sdbs__send_writes(task, self->table, writes, self->count, on_sent);
}

/* No other write can name an item that has yet to get its number. */
static bool take_turn(sdbs__write_op *self)
{
    const sdbs_table *table = self->table;
    uint64_t keys[SDBS_MAX_BATCH_ITEMS];

    if (!table->client->combines_writes || self->writes->needs_number)
        return true;
    for (size_t i = 0; i < self->count; i++)
        keys[i] = sdbs__write_item_key(&self->writes[i], table->opened);
    return sdbs__turn_take(&self->operation.turn, &self->operation.task, table->opened->table, keys,
                           self->count, send_writes);
}

void sdbs__write_op_start(sdbs__write_op *self, sdbs_loop *loop, uint32_t timeout_ms,
                          sdbs__completion completion)
{
    sdbs__operation_start(&self->operation, loop, timeout_ms, completion);
    if (take_turn(self))
        send_writes(&self->operation.task);
}
