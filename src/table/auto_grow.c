#include "table/auto_grow.h"

#include "engine/parallel.h"
#include "route/migration_rules.h"
#include "table/layout_update.h"

#define LONG_WAIT SDBS__MS(100)
#define TIME_LIMIT SDBS__MS(60000) /* the service may take over 10 s to create a domain */

enum {
    REPORT_EVERY_S = 10,
    REPORT_LASTS_S = 30,
    NOISE_LASTS_S = 180, /* the writers need that long to catch up after it */
    PROBES = 64,
    PROBES_AT_ONCE = 8,
    MOST_FAILED_PROBES = 2
};

typedef struct relief_job {
    sdbs__job job;
    sdbs_throttling verdict;
    sdbs__lease lease;
    sdbs__throttling_reports reports;
    sdbs__attempts probes[PROBES_AT_ONCE];
    size_t probe_count;
    size_t failed_probes;
    size_t from; /* active tags before the next step, after it, and in the end */
    size_t to;
    size_t target;
} relief_job;

static size_t writable_domains(const sdbs__layout *layout)
{
    return layout->kind == SDBS_TABLE_TAGGED ? layout->active.count : sdbs__shard_count(layout);
}

/* A migration throttles writes by itself, and is about to change the domains. */
static bool is_watched(const sdbs__layout *layout)
{
    return layout->auto_grow > 0 && !sdbs__is_migrating(layout);
}

static bool still_holds(const sdbs_throttling *report, const sdbs__layout *layout, uint64_t for_s)
{
    return report->cause && report->seconds_ago < for_s && is_watched(layout) &&
           report->domain_count == writable_domains(layout);
}

size_t sdbs__auto_grow_target(const sdbs__layout *layout, const sdbs_throttling *load)
{
    size_t count = writable_domains(layout);

    if (load->cause != SDBS_THROTTLING_LOAD || !still_holds(load, layout, REPORT_LASTS_S) ||
        count >= layout->auto_grow)
        return 0;
    return SDBS__MIN(count + SDBS__MIN(count, SDBS__PARALLEL_WIDTH), layout->auto_grow);
}

static void finish(relief_job *self)
{
    sdbs__lease_release(&self->lease);
    sdbs__job_finish(&self->job.task);
}

/* Whoever comes second finds another count, and so adds nothing (A4). */
static sdbs_status edit_to_add_tags(const sdbs__edit *edit)
{
    const relief_job *self = edit->data;
    sdbs__layout *next = edit->next;

    if (next->active.count != self->from || next->auto_grow < self->to)
        return SDBS_DONE;
    return sdbs__active_grow(&next->active, self->to - self->from, edit->error);
}

static void on_tags_added(sdbs__task *task);

static void add_tags(relief_job *self, size_t from, size_t to)
{
    self->from = from;
    self->to = to;
    sdbs__layout_update(&self->job.task, self->job.spec.owner, edit_to_add_tags, self,
                        on_tags_added);
}

/* At the quota, the domains that did fit are taken into use one at a time (Q2). */
static void on_tags_added(sdbs__task *task)
{
    relief_job *self = SDBS__STEP(task, relief_job);

    if (self->to - self->from > 1 && sdbs__task_catch(task, SDBS_ERR_DOMAIN_QUOTA)) {
        add_tags(self, self->from, self->from + 1);
    } else if (!sdbs__task_failed(task) && self->to < self->target) {
        add_tags(self, self->to, self->to + 1);
    } else {
        if (sdbs__task_failed(task) && task->error.status != SDBS_ERR_CANCELLED)
            sdbs__log(&task->loop->logger, SDBS_LOG_WARNING, task->loop->client->catalog.domain,
                      "table %s is throttled, but could not grow: %s", self->lease.layout->table,
                      task->error.message);
        finish(self);
    }
}

/* A report that could not be written is no reason to stay small. */
static void on_reported(sdbs__task *task)
{
    relief_job *self = SDBS__STEP(task, relief_job);
    const sdbs__layout *layout = self->lease.layout;

    sdbs__task_clear_error(task);
    self->target = sdbs__auto_grow_target(layout, &self->verdict);
    if (layout->kind == SDBS_TABLE_TAGGED && self->target > 0)
        add_tags(self, layout->active.count, self->target);
    else
        finish(self);
}

static void report(relief_job *self, sdbs_throttling_cause cause)
{
    self->verdict.cause = cause;
    sdbs__catalog_write_throttling(&self->job.task, &self->lease, &self->verdict, on_reported);
}

static void start_probe(sdbs__worker *worker, sdbs__step *next)
{
    relief_job *self = worker->data;

    sdbs__catalog_probe(&self->probes[worker->index], &worker->task, self->lease.layout, next);
}

static void on_probed(sdbs__worker *worker)
{
    relief_job *self = worker->data;

    self->probe_count++;
    self->failed_probes += self->probes[worker->index].failed > 0;
}

/*
 * To one writer among many, a limit and noise look the same. But noise also meets requests that no
 * limit could explain, such as reads of the catalog (A2).
 */
static void rule_out_noise(sdbs__task *task)
{
    static const sdbs__work work = {start_probe, on_probed};
    relief_job *self = SDBS__STEP(task, relief_job);
    const sdbs_throttling *noise = &self->reports.by_cause[SDBS_THROTTLING_NOISE];
    bool has_failed = sdbs__task_failed(task);

    if (!has_failed && self->failed_probes > MOST_FAILED_PROBES)
        report(self, SDBS_THROTTLING_NOISE);
    else if (!has_failed && self->probe_count < PROBES)
        sdbs__parallel(task, PROBES_AT_ONCE, &work, self, rule_out_noise);
    else if (!has_failed && !still_holds(noise, self->lease.layout, NOISE_LASTS_S))
        report(self, self->verdict.cause);
    else
        finish(self);
}

/* One writer acts for all, so that a fleet costs the catalog little more than it does (A3). */
static void on_reports_read(sdbs__task *task)
{
    relief_job *self = SDBS__STEP(task, relief_job);
    const sdbs__layout *layout = self->lease.layout;
    const sdbs_throttling *reports = self->reports.by_cause;

    if (sdbs__task_failed(task) ||
        still_holds(&reports[self->verdict.cause], layout, REPORT_EVERY_S) ||
        still_holds(&reports[SDBS_THROTTLING_NOISE], layout, REPORT_EVERY_S))
        finish(self);
    else
        rule_out_noise(task);
}

static void on_layout_read(sdbs__task *task)
{
    relief_job *self = SDBS__STEP(task, relief_job);

    if (sdbs__task_failed(task) || !still_holds(&self->verdict, self->lease.layout, REPORT_LASTS_S))
        finish(self);
    else
        sdbs__catalog_read_throttling(&self->reports, task, self->lease.layout, on_reports_read);
}

/* Even with no verdict it reads the layout, since another writer may have grown the table. */
static void seek_relief(sdbs__task *task)
{
    relief_job *self = SDBS__STEP(task, relief_job);
    sdbs_table *table = self->job.spec.owner;

    sdbs__table_lock(table);
    self->verdict = table->strain_verdict;
    sdbs__unlock();
    sdbs__lease_read(&self->lease, task, table, on_layout_read);
}

void sdbs__auto_grow_before_write(const sdbs__router *router)
{
    sdbs_table *table = router->table;

    if (!is_watched(router->lease.layout))
        return;
    sdbs__table_lock(table);
    sdbs__strain_begin(&table->strain, writable_domains(table->lease.layout), router->started_at,
                       sdbs__now());
    sdbs__unlock();
}

void sdbs__auto_grow_after_write(const sdbs__router *router, const sdbs__task *task,
                                 const sdbs__write *first, const sdbs__attempts *attempts)
{
    const sdbs__layout *layout = router->lease.layout;
    sdbs_table *table = router->table;

    if (!is_watched(layout))
        return;

    bool was_held = attempts->throttled || attempts->paced_for >= LONG_WAIT;
    const sdbs__write_outcome outcome = {
        .started_at = router->started_at,
        .was_accepted = !sdbs__task_failed(task) || task->error.status == SDBS_ERR_CONDITION,
        .was_held = was_held,
        .pace = attempts->pace,
        .can_spread = layout->kind != SDBS_TABLE_TAGGED || first->kind == SDBS__INSERT,
        .key = was_held ? sdbs__item_hash(layout, first->id.text, first->id.length) : 0};
    sdbs_throttling verdict;

    sdbs__table_lock(table);
    bool is_strained = sdbs__strain_end(&verdict, &table->strain, &outcome, sdbs__now());
    if (is_strained)
        table->strain_verdict = verdict;
    sdbs__unlock();
    if (is_strained)
        sdbs__job_start_ahead(task, sdbs__table_job(table, seek_relief, sizeof(relief_job), 0),
                              TIME_LIMIT);
}
