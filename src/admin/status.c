#include "admin/status.h"

#include <stdlib.h>
#include <string.h>

#include "admin/index_table.h"
#include "client/client.h"
#include "domain/call_options.h"
#include "engine/parallel.h"
#include "route/layout_codec.h"
#include "route/map_codec.h"
#include "route/migration_rules.h"
#include "sdbshard/index.h"
#include "table/counter.h"
#include "table/lease.h"
#include "table/list_domains.h"

enum {
    RECENT_S = 3600
};

/* Each public struct, followed by the storage for what it points to. */
typedef struct shard_report {
    sdbs_shard_info info;
    sdbs__shard shard;
    sdbs__tag_name tag;
    sdbs__leaf leaf; /* its first */
    sdbs__leaf_name bits;
    sdbs__buffer leaves;
    sdbs_domain_info metadata;
    sdbs_error error;
} shard_report;

typedef struct table_report {
    sdbs_table_info info;
    sdbs__lease lease;
    sdbs__tag_name next_tag;
    sdbs_split_info split;
    sdbs__throttling_reports throttling;
    shard_report *shards;
    const sdbs_shard_info **shard_pointers;
    sdbs_index_info indexes[SDBS_MAX_INDEXES];
    const sdbs_index_info *index_pointers[SDBS_MAX_INDEXES];
    sdbs_table_info *claims[SDBS_MAX_INDEXES];
} table_report;

static void describe_shard(shard_report *report, const sdbs__layout *layout, size_t index)
{
    report->shard = *sdbs__shard_at(layout, index);
    report->tag = sdbs__tag_spell(report->shard.label.tag);
    report->leaf = sdbs__map_entry_at(&layout->map, report->shard.first_entry)->leaf;
    report->bits = sdbs__leaf_spell(report->leaf);
    sdbs__leaves_print(&report->leaves, &layout->map, &report->shard, layout);
    report->info = (sdbs_shard_info){
        .domain = report->shard.place.domain,
        .tag = report->tag.text,
        .bits = report->bits.text,
        .location = report->shard.place.location,
        .active = sdbs__shard_is_active(layout, &report->shard),
        .leaves = report->leaves.data,
        .adopted = report->shard.is_adopted,
    };
}

/* Within a tag, by bits from the lowest up: the order of the leaves in a drawing of the trie. */
static int by_tag_and_leaf(const void *first, const void *second)
{
    const shard_report *a = (const shard_report *)*(const sdbs_shard_info *const *)first;
    const shard_report *b = (const shard_report *)*(const sdbs_shard_info *const *)second;

    if (a->shard.label.tag != b->shard.label.tag)
        return a->shard.label.tag < b->shard.label.tag ? -1 : 1;
    return sdbs__hash_compare(a->leaf.bits, b->leaf.bits);
}

static sdbs_status describe(table_report *report, sdbs_error *error)
{
    const sdbs__layout *layout = report->lease.layout;
    size_t count = sdbs__shard_count(layout);

    report->shards = calloc(count, sizeof(*report->shards));
    report->shard_pointers = calloc(count, sizeof(const sdbs_shard_info *));
    if (!report->shards || !report->shard_pointers)
        return SDBS__NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        describe_shard(&report->shards[i], layout, i);
        report->shard_pointers[i] = &report->shards[i].info;
        if (report->shards[i].leaves.failed)
            return SDBS__NO_MEMORY(error);
    }

    qsort(report->shard_pointers, count, sizeof(const sdbs_shard_info *), by_tag_and_leaf);
    report->next_tag = sdbs__tag_spell(layout->active.next);
    report->info = (sdbs_table_info){
        .name = layout->table,
        .kind = sdbs__kind_name(layout->kind),
        .key = *layout->key ? layout->key : NULL,
        .state = *layout->restoring ? "restoring" : sdbs__state_name(layout->state),
        .version = layout->version,
        .own_ids = layout->ids == SDBS__OWN_IDS,
        .lease_ms = layout->own_lease_ms,
        .margin_ms = layout->margin_ms,
        .capacity = layout->capacity,
        .active = &layout->active,
        .next_tag = report->next_tag.text,
        .shard_count = count,
        .shards = report->shard_pointers,
        .format = layout->format,
        .auto_grow = layout->auto_grow,
        .index_count = sdbs__index_count(layout),
        .indexes = report->index_pointers,
        .index_of = sdbs__layout_is_index(layout) ? layout->index_of.table : NULL,
    };
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);

        report->indexes[i] = (sdbs_index_info){
            index->link.attribute, sdbs__index_state_name(index->state), index->link.table};
        report->index_pointers[i] = &report->indexes[i];
    }
    if (sdbs__is_migrating(layout)) {
        report->split = sdbs__migration_describe(layout);
        report->info.split = &report->split;
    }
    return SDBS_OK;
}

/* Each location has workers of its own, so that a silent one keeps no other waiting. */
typedef struct location_survey {
    table_report *report;
    const char *location;
    bool has_answered;
    const sdbs_error *outage; /* of a domain there */
} location_survey;

static bool is_at(const sdbs_shard_info *shard, const char *location)
{
    return strcmp(shard->location, location) == 0;
}

/* Once a location has failed all that it was asked, its other domains get that failure unasked. */
static void start_measuring(sdbs__worker *worker, sdbs__step *next)
{
    const location_survey *survey = worker->data;
    shard_report *report = &survey->report->shards[worker->index];

    if (!is_at(&report->info, survey->location)) {
        sdbs__task_continue(&worker->task, next);
    } else if (survey->outage && !survey->has_answered) {
        worker->task.error = *survey->outage;
        sdbs__task_continue(&worker->task, next);
    } else {
        sdbs__domain_metadata(&report->metadata, &worker->task, &report->shard.place, next);
    }
}

static void finish_measuring(sdbs__worker *worker)
{
    location_survey *survey = worker->data;
    shard_report *report = &survey->report->shards[worker->index];
    const sdbs_domain_info *metadata = &report->metadata;
    sdbs_shard_info *info = &report->info;
    sdbs__task *task = &worker->task;

    if (!is_at(info, survey->location))
        return;
    info->pairs = metadata->value_count;
    info->items = metadata->item_count;
    info->bytes = sdbs__domain_bytes(metadata);
    info->missing = sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN);
    if (!sdbs__task_failed(task)) {
        survey->has_answered = true;
    } else if (sdbs__is_out_of_reach(task->error.status)) {
        report->error = task->error;
        info->error = &report->error;
        if (sdbs__is_outage(task->error.status))
            survey->outage = info->error;
        sdbs__task_clear_error(task);
    }
}

static void measure_location(sdbs__worker *worker, sdbs__step *next)
{
    static const sdbs__work work = {start_measuring, finish_measuring};
    location_survey *survey = (location_survey *)worker->data + worker->index;

    sdbs__parallel(&worker->task, survey->report->info.shard_count, &work, survey, next);
}

static sdbs_status measure(table_report *report, sdbs__task *task)
{
    static const sdbs__work work = {measure_location};
    const sdbs__layout *layout = report->lease.layout;
    size_t count = 1;

    while (sdbs__table_location(layout, count))
        count++;

    location_survey *surveys = calloc(count, sizeof(*surveys));
    if (!surveys)
        return SDBS__NO_MEMORY(&task->error);
    for (size_t i = 0; i < count; i++)
        surveys[i] = (location_survey){report, sdbs__table_location(layout, i)};
    sdbs__parallel(task, count, &work, surveys, SDBS__AWAITED);
    sdbs__await(task);
    free(surveys);
    return task->error.status;
}

static sdbs_status read_throttling(table_report *report, sdbs__task *task)
{
    const sdbs_throttling **latest = &report->info.throttling;

    sdbs__catalog_read_throttling(&report->throttling, task, report->lease.layout, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    for (size_t i = 0; i < SDBS__COUNT(report->throttling.by_cause); i++) {
        const sdbs_throttling *one = &report->throttling.by_cause[i];

        if (one->cause && one->seconds_ago < (*latest ? (*latest)->seconds_ago : RECENT_S))
            *latest = one;
    }
    return SDBS_OK;
}

static sdbs_status inspect(table_report *report, sdbs__task *task, sdbs_table *table,
                           bool with_counter)
{
    sdbs_status status = sdbs__lease_await(&report->lease, task, table, sdbs__now());

    if (status < 0 || (status = describe(report, &task->error)) < 0)
        return status;
    if (with_counter && table->opened->ids == SDBS__COUNTER_IDS) {
        sdbs__counter_read(&report->info.next_number, task, table, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            return task->error.status;
    }
    if (report->info.auto_grow > 0 && read_throttling(report, task) < 0)
        return task->error.status;
    return measure(report, task);
}

static sdbs_status take(sdbs_table_info **out, sdbs__task *task, sdbs_table *table,
                        bool with_counter)
{
    table_report *report = calloc(1, sizeof(*report));

    *out = NULL;
    if (!report)
        return SDBS__NO_MEMORY(&task->error);

    sdbs_status status = inspect(report, task, table, with_counter);
    if (status == SDBS_OK)
        *out = &report->info;
    else
        sdbs_table_info_free(&report->info);
    if (status == SDBS_OK || status == SDBS_ERR_NO_SUCH_TABLE)
        sdbs__stats_map_note_survey(&table->client->stats, table->opened->table, *out);
    return status;
}

sdbs_status sdbs__status_take(sdbs_table_info **out, sdbs__task *task, sdbs_table *table)
{
    return take(out, task, table, false);
}

/* A domain that is down uses up a deadline, so each index has the time that the table had. */
static sdbs_status survey(sdbs_table_info **out, sdbs__task *task, sdbs_table *table)
{
    const sdbs__time time_limit = task->deadline - sdbs__now();
    sdbs_status status = take(out, task, table, true);
    table_report *report = (table_report *)*out;

    if (!report)
        return status;
    for (size_t i = 0; i < report->info.index_count && !sdbs__task_failed(task); i++) {
        sdbs_table *claims = NULL;

        task->deadline = sdbs__now() + time_limit;
        sdbs__index_table_open(&claims, task, table, sdbs__index_at(report->lease.layout, i));
        if (claims)
            sdbs__status_take(&report->claims[i], task, claims);
        sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE);
        sdbs__task_catch(task, SDBS_ERR_BAD_LAYOUT);
        report->indexes[i].claims = report->claims[i];
        sdbs_table_close(claims);
    }
    if (sdbs__task_failed(task)) {
        sdbs_table_info_free(*out);
        *out = NULL;
    }
    return task->error.status;
}

static const sdbs_error *first_shard_error(const sdbs_table_info *info)
{
    for (size_t i = 0; info && i < info->shard_count; i++) {
        if (info->shards[i]->error)
            return info->shards[i]->error;
    }
    return NULL;
}

const sdbs_error *sdbs__status_first_error(const sdbs_table_info *info)
{
    const sdbs_error *error = first_shard_error(info);

    for (size_t i = 0; !error && i < info->index_count; i++)
        error = first_shard_error(info->indexes[i]->claims);
    return error;
}

bool sdbs__status_shows_down(const sdbs_table_info *info, const char *location)
{
    bool has_failed = false;

    for (size_t i = 0; i < info->shard_count; i++) {
        if (!is_at(info->shards[i], location))
            continue;
        if (!info->shards[i]->error)
            return false;
        has_failed = true;
    }
    return has_failed;
}

const sdbs__layout *sdbs__status_layout(const sdbs_table_info *info)
{
    return ((const table_report *)info)->lease.layout;
}

const sdbs_throttling *sdbs__status_load(const sdbs_table_info *info)
{
    return &((const table_report *)info)->throttling.by_cause[SDBS_THROTTLING_LOAD];
}

const sdbs__shard *sdbs__status_shard(const sdbs_shard_info *info)
{
    return &((const shard_report *)info)->shard;
}

sdbs_status sdbs_table_survey(sdbs_table_info **out, sdbs_table *table,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : survey(out, &task, table), err);
}

sdbs_status sdbs_table_status(sdbs_table_info **out, sdbs_table *table,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs_status status = sdbs_table_survey(out, table, options, err);
    const sdbs_error *error = out && *out ? sdbs__status_first_error(*out) : NULL;

    if (error) {
        status = sdbs__report(error->status, error, err);
        sdbs_table_info_free(*out);
        *out = NULL;
    }
    return status;
}

void sdbs_table_info_free(sdbs_table_info *info)
{
    table_report *report = (table_report *)info;

    if (!report)
        return;
    for (size_t i = 0; report->shards && i < sdbs__shard_count(report->lease.layout); i++)
        sdbs__buffer_dispose(&report->shards[i].leaves);
    for (size_t i = 0; i < report->info.index_count; i++)
        sdbs_table_info_free(report->claims[i]);
    sdbs__lease_release(&report->lease);
    free(report->shards);
    free(report->shard_pointers);
    free(report);
}
