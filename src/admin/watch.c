/* Upkeep that keeps running: a pass now and then, and one at once when a table needs to grow. */
#include "admin/finding.h"
#include "base/options.h"
#include "table/auto_grow.h"

#define ASK_EVERY SDBS__MS(100)

enum {
    DEFAULT_INTERVAL_MS = 60000,
    LOOK_EVERY_MS = 5000 /* also the time limit of a look, so that an outage delays no stop */
};

typedef struct watcher {
    sdbs__task task;
    sdbs_table *table;
    sdbs_maintain_options options;
    sdbs__findings findings;
    sdbs__time pass_due;
    bool may_hurry; /* a pass that failed or changed nothing would only do so again */
    bool is_cut_off;
} watcher;

/* False if it is to stop. */
static bool rest(watcher *self)
{
    sdbs__time until = sdbs__now() + SDBS__MS(SDBS__MIN(LOOK_EVERY_MS, self->options.interval_ms));

    while (!self->options.keep_going || self->options.keep_going(self->options.data)) {
        if (sdbs__now() >= until)
            return true;
        sdbs__pause(&self->task, SDBS__MIN(sdbs__now() + ASK_EVERY, until));
    }
    return false;
}

static sdbs_status look(bool *needs_reshard, watcher *self)
{
    sdbs__task *task = &self->task;
    sdbs__lease lease = {0};
    sdbs__throttling_reports reports;

    sdbs__task_clear_error(task);
    sdbs__task_renew(task, LOOK_EVERY_MS);
    if (sdbs__lease_await(&lease, task, self->table, sdbs__now()) == SDBS_OK &&
        lease.layout->auto_grow > 0 && lease.layout->kind != SDBS_TABLE_TAGGED) {
        sdbs__catalog_read_throttling(&reports, task, lease.layout, SDBS__AWAITED);
        *needs_reshard =
            sdbs__await(task) == SDBS_OK &&
            sdbs__auto_grow_target(lease.layout, &reports.by_cause[SDBS_THROTTLING_LOAD]) > 0;
    }
    sdbs__lease_release(&lease);
    return task->error.status;
}

static sdbs_status make_pass(watcher *self)
{
    sdbs_error *failure = NULL;
    sdbs_status status = sdbs_table_maintain(self->table, &self->options, &failure);

    if (failure)
        self->task.error = *failure;
    sdbs_error_free(failure);
    self->pass_due = sdbs__now() + SDBS__MS(self->options.interval_ms);
    self->may_hurry = status == SDBS_OK && !self->options.dry_run;
    return status;
}

static sdbs_status watch(watcher *self)
{
    do {
        bool needs_reshard = false;
        bool was_cut_off = self->is_cut_off;
        sdbs_status status = look(&needs_reshard, self);

        self->is_cut_off = status < 0;
        if (status == SDBS_OK &&
            (sdbs__now() >= self->pass_due || (needs_reshard && self->may_hurry)))
            status = make_pass(self);
        if (status == SDBS_ERR_CANCELLED)
            break;
        if (status == SDBS_ERR_NO_SUCH_TABLE || status == SDBS_ERR_BAD_LAYOUT)
            return status;
        if (status < 0 && !(was_cut_off && self->is_cut_off))
            sdbs__findings_add(&self->findings, SDBS_FINDING_FAILED, "", "%s",
                               self->task.error.message);
    } while (rest(self));
    return SDBS_OK;
}

sdbs_status sdbs_table_watch(sdbs_table *table, const sdbs_maintain_options *options,
                             sdbs_error **err)
{
    watcher self = {.table = table};

    if (!table)
        return sdbs__report_null_argument(err);
    if (sdbs__options_copy(&self.options, sizeof(self.options), options, &self.task.error) < 0)
        return sdbs__report(self.task.error.status, &self.task.error, err);
    if (self.options.interval_ms == 0)
        self.options.interval_ms = DEFAULT_INTERVAL_MS;
    self.findings = (sdbs__findings){self.options.on_finding, self.options.data};

    sdbs_status status = sdbs__blocking_begin(&self.task, table->client, 0);
    return sdbs__blocking_end(&self.task, status < 0 ? status : watch(&self), err);
}
