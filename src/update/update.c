#include "update/update.h"

#include "base/text.h"
#include "base/version_attr.h"
#include "client/retry.h"
#include "table/grace.h"
#include "table/read.h"
#include "table/write.h"
#include "update/changes.h"
#include "update/version.h"

typedef struct update_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__update *update;
    sdbs__read read;
    sdbs__write write;

    sdbs__token token;       /* the same for all its attempts */
    sdbs__token seed;        /* the last first version that it has tried to give the item */
    sdbs__version base;      /* that the callback's item had */
    bool is_absent;          /* as that item was */
    sdbs__uncertainty doubt; /* of the attempts that are conditional on `base` */
    bool has_settled;        /* none of those can apply any more */

    size_t conflicts;
    sdbs__tries tries;
    bool may_retry;     /* after `failure` */
    sdbs_error failure; /* of the last put; at the end, the update's outcome */
} update_task;

static void start_over(sdbs__task *task);
static void send_changes(sdbs__task *task);
static void check_fate(sdbs__task *task);

static sdbs__short_text id_of(const update_task *self)
{
    return sdbs__excerpt(self->update->id.text, self->update->id.length);
}

static sdbs_attr version_pair(const char *value)
{
    return (sdbs_attr){SDBS_VERSION_ATTR, strlen(SDBS_VERSION_ATTR), value,
                       sdbs__text_length(value, SDBS_NUL_TERMINATED),
                       value ? SDBS_PUT_REPLACE : SDBS_PUT_ADD};
}

static sdbs_item *version_item(const char *value)
{
    const sdbs_attr pair = version_pair(value);

    return sdbs__item_new("", 0, &pair, 1);
}

static void clear_write(update_task *self)
{
    sdbs__write_dispose(&self->write);
    self->write = (sdbs__write){0};
}

/* Sends a write of the version alone, which is never resent. NULL stands for no version. */
static void change_version(update_task *self, const char *from, const char *to, sdbs__step *next)
{
    clear_write(self);
    self->write = (sdbs__write){.kind = to ? SDBS__PUT : SDBS__DELETE,
                                .id = self->update->id,
                                .pairs = version_item(to),
                                .condition = version_item(from),
                                .resend = SDBS__NEVER_RESEND};
    if (self->write.pairs && self->write.condition)
        sdbs__send_write(&self->task, self->table, &self->write, next);
    else
        sdbs__task_out_of_memory(&self->task, next);
}

static void leave(update_task *self)
{
    sdbs_item_free(self->read.item);
    sdbs__write_dispose(&self->write);
    sdbs__task_exit(&self->task);
}

static void on_seed_removed(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    task->error = self->failure;
    leave(self);
}

static void explain_timeout(update_task *self)
{
    sdbs_error *error = &self->task.error;

    if (self->failure.status == SDBS_ERR_CONDITION && !self->doubt.may_have_applied)
        sdbs__error_reword(error, error->status,
                           "the update of %s kept losing to others, in %zu conflicts (%s); update "
                           "the item less often, or raise the timeout",
                           id_of(self).text, self->conflicts, error->message);
    else if (self->failure.status < 0 && self->failure.status != SDBS_ERR_CONDITION)
        sdbs__error_reword(error, error->status, "%s, after: %s", error->message,
                           self->failure.message);
}

/* Whatever ends an update that is in doubt, its status is the one that says so (V1). */
static void explain_failure(update_task *self)
{
    sdbs_error *error = &self->task.error;

    if (error->status == SDBS_ERR_TIMEOUT && self->failure.status != SDBS_ERR_TIMEOUT)
        explain_timeout(self);
    else if (error->status == SDBS_ERR_TOO_MANY_PAIRS)
        sdbs__error_reword(error, error->status, "%s; an updated item's version is one of them",
                           error->message);
    error->may_have_applied = false;
    if (!self->doubt.may_have_applied)
        return;
    if (error->status != SDBS_ERR_CANCELLED)
        sdbs__error_reword(error, SDBS_ERR_UNCERTAIN,
                           "cannot tell what became of the update of %s: %s", id_of(self).text,
                           error->message);
    sdbs__error_mark_uncertain(error);
    self->update->is_unsettled = !self->has_settled;
}

/* An item that holds only a version is absent, but a count would see it. One try is enough. */
static bool has_left_only_a_seed(const update_task *self)
{
    return self->is_absent && *self->seed.text && strcmp(self->base.text, self->seed.text) == 0 &&
           !self->doubt.may_have_applied;
}

/* Ends an update that has failed or was declined. */
static void stop(update_task *self)
{
    if (sdbs__task_failed(&self->task))
        explain_failure(self);
    if (has_left_only_a_seed(self)) {
        self->failure = self->task.error;
        change_version(self, self->seed.text, NULL, on_seed_removed);
    } else {
        leave(self);
    }
}

static void give_up(update_task *self)
{
    self->task.error = self->failure;
    stop(self);
}

static void read_item(update_task *self, const sdbs_item *wanted, sdbs__step *next)
{
    sdbs_item_free(self->read.item);
    self->read = (sdbs__read){&self->update->id, wanted, .consistent = true, .shows_version = true};
    sdbs__read_item(&self->task, self->table, &self->read, next);
}

/* Gives the version that a read has found, or fails the task. */
static bool take_version(sdbs__version *out, update_task *self)
{
    sdbs__task *task = &self->task;

    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    return !sdbs__task_failed(task) &&
           sdbs__version_of(out, self->read.item, &task->error) == SDBS_OK;
}

/* The request has left a 503 or a lost reply to us, and has itself retried whatever else it can. */
static void note_failure(update_task *self)
{
    sdbs_status status = self->task.error.status;
    bool is_throttled = status == SDBS_ERR_THROTTLED;
    bool is_lost = self->write.uncertainty.may_have_applied && sdbs__is_outage(status);

    self->failure = self->task.error;
    self->may_retry =
        (is_throttled || is_lost) &&
        sdbs__retry_count_failure(&self->tries, is_throttled ? SDBS__THROTTLED : SDBS__TRANSIENT,
                                  self->table->client->max_attempts);
}

static void back_off_after_conflict(update_task *self)
{
    self->failure.status = SDBS_ERR_CONDITION;
    sdbs__task_back_off(&self->task, ++self->conflicts, start_over);
}

/* For a put that has certainly not changed the item's attributes, and never will. */
static void retry_or_give_up(update_task *self)
{
    if (self->may_retry)
        sdbs__task_back_off(&self->task, self->tries.failed, start_over);
    else
        give_up(self);
}

static void on_settled(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    self->has_settled = !sdbs__task_failed(task);
    check_fate(task);
}

static void settle(update_task *self)
{
    sdbs__layout *layout = sdbs__lease_peek(self->table);

    sdbs__wait_until_settled(&self->task, self->table,
                             &sdbs__shard_of(layout, &self->update->id)->place, &self->doubt,
                             on_settled);
    sdbs__layout_release(layout);
}

/* The version is unchanged, and a lost attempt may still land, so only the same put may follow. */
static void on_pending(update_task *self)
{
    if (self->may_retry && self->tries.failed == 1) {
        send_changes(&self->task);
    } else if (self->may_retry) {
        sdbs__task_back_off(&self->task, self->tries.failed - 1, send_changes);
    } else if (self->update->settles && !self->has_settled) {
        settle(self);
    } else {
        self->doubt.may_have_applied = !self->has_settled;
        give_up(self);
    }
}

static void on_fate_read(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);
    sdbs__version seen;

    if (!take_version(&seen, self)) {
        stop(self);
        return;
    }
    switch (sdbs__version_fate(&seen, &self->base, &self->token)) {
    case SDBS__FATE_APPLIED:
        leave(self);
        break;
    case SDBS__FATE_LOST:
        self->doubt = (sdbs__uncertainty){0};
        self->has_settled = false;
        back_off_after_conflict(self);
        break;
    case SDBS__FATE_PENDING:
        on_pending(self);
        break;
    case SDBS__FATE_UNKNOWN:
        self->has_settled = true; /* a version never comes back */
        sdbs__error_set(&task->error, SDBS_ERR_UNCERTAIN,
                        "its reply was lost, and the item has since been deleted, or updated %d "
                        "times or more",
                        SDBS__LISTED_TOKENS);
        stop(self);
        break;
    }
}

/* There is no wait before this read, since each further update pushes a token off the list. */
static void check_fate(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (sdbs__task_failed(task))
        stop(self);
    else
        read_item(self, self->write.condition, on_fate_read);
}

static void on_changes_sent(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (!sdbs__task_failed(task)) {
        leave(self);
        return;
    }
    note_failure(self);
    sdbs__uncertainty_add(&self->doubt, self->write.uncertainty);
    sdbs__task_clear_error(task);
    if (self->doubt.may_have_applied)
        check_fate(task);
    else if (self->failure.status == SDBS_ERR_CONDITION)
        back_off_after_conflict(self);
    else
        retry_or_give_up(self);
}

static void send_changes(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    self->write.uncertainty = (sdbs__uncertainty){0};
    if (sdbs__task_failed(task))
        stop(self);
    else
        sdbs__send_write(task, self->table, &self->write, on_changes_sent);
}

static void on_seed_sent(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    sdbs__task_catch(task, SDBS_ERR_CONDITION); /* another update's seed is as good */
    if (sdbs__task_failed(task)) {
        note_failure(self);
        retry_or_give_up(self);
    } else {
        start_over(task);
    }
}

/*
 * A put on condition that there is no version could apply again after a delete. So that put holds
 * nothing but a first version, and each try has a new one, so that no version ever comes back (V2).
 */
static void send_seed(update_task *self)
{
    if (sdbs__token_make(&self->seed, &self->task.error) < 0)
        stop(self);
    else
        change_version(self, NULL, self->seed.text, on_seed_sent);
}

/* Makes an ordinary put, with all its checks, conditional on `base`, and adds the next version. */
static sdbs_status prepare_put(update_task *self, const sdbs_item *pairs)
{
    sdbs_error *error = &self->task.error;
    sdbs__write *write = &self->write;
    const sdbs_op put = {.kind = SDBS_OP_TABLE_PUT,
                         .table = self->table,
                         .item = self->update->id.text,
                         .attrs = pairs->attrs,
                         .attr_count = pairs->attr_count};
    sdbs__version next;

    clear_write(self);
    if (sdbs__write_init(write, &put, &(sdbs_call_options){0}, error) < 0)
        return error->status;
    if (write->pairs->attr_count == SDBS_MAX_PAIRS)
        return SDBS__FAIL(error, SDBS_ERR_TOO_MANY_PAIRS,
                          "an item holds at most %d name-value pairs, so change fewer",
                          SDBS_MAX_PAIRS);
    sdbs__version_after(&next, &self->base, &self->token);

    const sdbs_attr version = version_pair(next.text);
    sdbs_item *versioned = sdbs__item_with(write->pairs, &version);

    sdbs_item_free(write->pairs);
    write->pairs = versioned;
    write->condition = version_item(self->base.text);
    write->resend = SDBS__READ_BEFORE_RESEND;
    return write->pairs && write->condition ? SDBS_OK : SDBS__NO_MEMORY(error);
}

/* SDBS_DONE if the callback declines. */
static sdbs_status ask_callback(update_task *self)
{
    const sdbs__update *update = self->update;
    sdbs_changes changes = {update->mode, &self->task.error};

    if (self->is_absent && update->must_exist)
        return SDBS__FAIL(changes.error, SDBS_ERR_NOT_FOUND, "table %s has no item %s",
                          self->table->opened->table, id_of(self).text);

    sdbs_status status = sdbs__changes_collect(
        &changes, update->callback, self->is_absent ? NULL : self->read.item, update->data);
    if (status == SDBS_OK)
        status = prepare_put(self, changes.pairs);
    sdbs_item_free(changes.pairs);
    return status;
}

/* The callback comes before the seed, so that an update that declines has written nothing. */
static void on_item_read(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (!take_version(&self->base, self)) {
        stop(self);
        return;
    }
    self->is_absent = !self->read.item || !sdbs__item_hide_version(self->read.item);

    sdbs_status status = ask_callback(self);
    self->update->was_declined = status == SDBS_DONE;
    if (status != SDBS_OK)
        stop(self);
    else if (*self->base.text)
        send_changes(task);
    else
        send_seed(self);
}

static void start_over(sdbs__task *task)
{
    update_task *self = SDBS__STEP(task, update_task);

    if (sdbs__task_failed(task))
        stop(self);
    else
        read_item(self, NULL, on_item_read);
}

void sdbs__update_item(sdbs__task *parent, sdbs_table *table, sdbs__update *update,
                       sdbs__step *next)
{
    update_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->update = update;
    sdbs__token_make(&self->token, &self->task.error);
    start_over(&self->task);
}
