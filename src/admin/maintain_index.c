/* The upkeep of an index: its stale claims (U3), its own domains, and a drop that was cut short. */
#include <inttypes.h>
#include <stdio.h>

#include "admin/index_health.h"
#include "admin/index_table.h"
#include "admin/indexer.h"
#include "admin/status.h"
#include "base/text.h"
#include "engine/parallel.h"
#include "select/selection.h"
#include "table/claim.h"

/* A stale claim only takes room, and each claim costs a request to judge. So a pass samples them.
 */
enum {
    BATCH = 4 * SDBS__PARALLEL_WIDTH,
    SAMPLE = 8 * BATCH,
    TOLERATED_PERCENT = 10
};

typedef struct sweeper {
    const sdbs__index_visit *visit;
    const sdbs__index *index;
    const sdbs_maintain_options *options;
    sdbs_table *claims;
    sdbs_page page;
    sdbs__claim_standing standings[BATCH];
    uint64_t judged;
    uint64_t stale;
} sweeper;

static bool keeps_going(const sdbs_maintain_options *options)
{
    return !options->keep_going || options->keep_going(options->data);
}

static void start_judging(sdbs__worker *worker, sdbs__step *next)
{
    sweeper *self = worker->data;

    sdbs__task_renew(&worker->task, self->visit->timeout_ms);
    sdbs__claim_sweep(&self->standings[worker->index], &worker->task, self->visit->table,
                      self->index, sdbs_page_item(&self->page, worker->index),
                      self->options->dry_run, next);
}

static void finish_judging(sdbs__worker *worker)
{
    sweeper *self = worker->data;

    self->judged++;
    self->stale +=
        !sdbs__task_failed(&worker->task) && self->standings[worker->index] == SDBS__CLAIM_STALE;
}

static bool is_worth_going_on(const sweeper *self)
{
    return !sdbs__task_failed(self->visit->task) && keeps_going(self->options) &&
           (self->judged < SAMPLE || self->stale * 100 > self->judged * TOLERATED_PERCENT);
}

/* Sweeps the claims whose names compare so with `from`. */
static void sweep_range(sweeper *self, const char *comparison, unsigned from)
{
    static const sdbs__work judging = {start_judging, finish_judging};
    sdbs__task *task = self->visit->task;
    sdbs__selection selection = {0};
    char text[SDBS_MAX_TABLE_NAME + 64];

    snprintf(text, sizeof(text), "select * from `%s` where itemName() %s '%08x'",
             self->index->link.table, comparison, from);
    sdbs__selection_init(&selection, self->claims, SDBS_QUERY(text), SDBS_READ_CONSISTENT,
                         &task->error);
    while (is_worth_going_on(self)) {
        sdbs__task_renew(task, self->visit->timeout_ms);
        sdbs__selection_collect(&selection, &self->page,
                                sdbs__selection_progress(&selection) + BATCH, task, SDBS__AWAITED);
        if (sdbs__await(task) < 0 || sdbs_page_count(&self->page) == 0)
            break;
        sdbs__parallel(task, sdbs_page_count(&self->page), &judging, self, SDBS__AWAITED);
        sdbs__await(task);
        sdbs__page_clear(&self->page);
    }
    sdbs__page_clear(&self->page);
    sdbs__selection_dispose(&selection);
}

/* Names are hashes, so those that follow a random one are a fair sample. */
static sdbs_status sweep(sweeper *self)
{
    unsigned from = (unsigned)sdbs__jitter(0, UINT32_MAX);

    sweep_range(self, ">=", from);
    if (is_worth_going_on(self))
        sweep_range(self, "<", from);
    if (self->stale > 0)
        sdbs__findings_add(
            self->visit->findings, SDBS_FINDING_SWEEP, self->index->link.table,
            "delete %" PRIu64 " stale claim%s from the index on \"%s\", of %" PRIu64 " checked",
            self->stale, self->stale == 1 ? "" : "s",
            sdbs__excerpt(self->index->link.attribute, SDBS_NUL_TERMINATED).text, self->judged);
    return self->visit->task->error.status;
}

/* A full domain refuses every new value, so splitting it must not wait for a sweep. */
static sdbs_status look_after(sweeper *self)
{
    const sdbs__index_visit *visit = self->visit;
    sdbs_maintain_options options = *self->options;
    sdbs_error *error = NULL;

    options.size = sizeof(options);
    options.merge = false;
    sdbs_table_maintain(self->claims, &options, &error);
    if (sdbs__take_error(visit->task, error) < 0 || sdbs__status_first_error(visit->info))
        return visit->task->error.status;
    return sweep(self);
}

static bool on_drop_progress(const sdbs_census_progress *progress, void *data)
{
    (void)progress;
    return keeps_going(((const sweeper *)data)->options);
}

/* Its own command may still be running, and the two then finish it together. */
static sdbs_status finish_drop(sweeper *self)
{
    const sdbs__index_visit *visit = self->visit;
    const char *attribute = self->index->link.attribute;
    sdbs__indexer indexer;
    sdbs_error *error = NULL;

    sdbs__findings_add(visit->findings, SDBS_FINDING_DROP, self->index->link.table,
                       "finish the drop of the index on \"%s\"",
                       sdbs__excerpt(attribute, SDBS_NUL_TERMINATED).text);
    if (self->options->dry_run)
        return SDBS_OK;

    sdbs_status status =
        sdbs__indexer_begin(&indexer, visit->table, attribute,
                            SDBS_INDEX_OPTIONS(.timeout_ms = visit->timeout_ms,
                                               .on_progress = on_drop_progress, .data = self));
    indexer.index = *self->index;
    sdbs__indexer_end(&indexer, status < 0 ? status : sdbs__indexer_drop(&indexer), &error);
    return sdbs__take_error(visit->task, error);
}

/* A table of claims that is gone is a failure only if the index has not been dropped meanwhile. */
static sdbs_status fail_if_lost(const sdbs__index_visit *visit, const sdbs__index *index)
{
    bool is_kept = false;

    sdbs__task_clear_error(visit->task);
    if (sdbs__index_is_still_kept(&is_kept, visit, index) < 0 || !is_kept)
        return visit->task->error.status;
    return SDBS__FAIL(&visit->task->error, SDBS_ERR_NO_SUCH_INDEX,
                      "the index on \"%s\" of table %s has lost its table, %s; drop the index, and "
                      "make it again",
                      sdbs__excerpt(index->link.attribute, SDBS_NUL_TERMINATED).text,
                      visit->info->name, index->link.table);
}

sdbs_status sdbs__maintain_index(const sdbs__index_visit *visit, const sdbs__index *index,
                                 const sdbs_maintain_options *options)
{
    sweeper self = {visit, index, options};

    if (index->state == SDBS__INDEX_DROPPING)
        return finish_drop(&self);
    if (index->state != SDBS__INDEX_READY)
        sdbs__report_unready_index(visit, index);
    sdbs__task_renew(visit->task, visit->timeout_ms);
    if (!sdbs__index_is_kept(index) ||
        sdbs__index_table_open(&self.claims, visit->task, visit->table, index) < 0)
        return visit->task->error.status;

    sdbs_status status = self.claims ? look_after(&self) : SDBS_ERR_NO_SUCH_TABLE;
    sdbs_table_close(self.claims);
    return status == SDBS_ERR_NO_SUCH_TABLE || status == SDBS__LEASE_EXPIRED
               ? fail_if_lost(visit, index)
               : status;
}
