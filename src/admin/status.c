#include "admin/status.h"

#include <stdlib.h>

#include "client/client.h"
#include "domain/call_options.h"
#include "engine/parallel.h"
#include "route/layout_codec.h"
#include "route/split_rules.h"
#include "table/counter.h"
#include "table/lease.h"

/* Each public struct, followed by the storage for what it points to. */
typedef struct shard_report {
    sdbs_shard_info info;
    sdbs__shard shard;
    sdbs__tag_name tag;
    sdbs__leaf_name bits;
    sdbs_domain_info metadata;
} shard_report;

typedef struct table_report {
    sdbs_table_info info;
    sdbs__lease lease;
    sdbs__tag_name next_tag;
    sdbs_split_info split;
    sdbs__split_places split_places;
    shard_report *shards;
    const sdbs_shard_info **shard_pointers;
} table_report;

static void describe_shard(shard_report *report, const sdbs__layout *layout, size_t index)
{
    sdbs__shard_at(&report->shard, layout, index);
    report->tag = sdbs__tag_spell(report->shard.tag);
    report->bits = sdbs__leaf_spell(report->shard.leaf);
    report->info = (sdbs_shard_info){
        .domain = report->shard.place.domain,
        .tag = report->tag.text,
        .bits = report->bits.text,
        .location = report->shard.place.location,
        .active = sdbs__active_contains(&layout->active, report->shard.tag),
    };
}

/* Within a tag, by bits from the lowest up: the order of the leaves in a drawing of the trie. */
static int by_tag_and_leaf(const void *first, const void *second)
{
    const sdbs__shard *a = sdbs__status_shard(*(const sdbs_shard_info *const *)first);
    const sdbs__shard *b = sdbs__status_shard(*(const sdbs_shard_info *const *)second);
    uint64_t differing = a->leaf.bits ^ b->leaf.bits;

    if (a->tag != b->tag)
        return a->tag < b->tag ? -1 : 1;
    return (a->leaf.bits & differing & -differing) ? 1 : -(differing != 0);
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
    }

    qsort(report->shard_pointers, count, sizeof(const sdbs_shard_info *), by_tag_and_leaf);
    report->next_tag = sdbs__tag_spell(layout->active.next);
    report->info = (sdbs_table_info){
        .name = layout->table,
        .kind = sdbs__kind_name(layout->kind),
        .key = *layout->key ? layout->key : NULL,
        .state = sdbs__state_name(layout->state),
        .version = layout->version,
        .own_ids = layout->ids == SDBS__OWN_IDS,
        .lease_ms = layout->own_lease_ms,
        .margin_ms = layout->margin_ms,
        .capacity = layout->capacity,
        .active = &layout->active,
        .next_tag = report->next_tag.text,
        .shard_count = count,
        .shards = report->shard_pointers,
    };
    if (sdbs__is_splitting(layout)) {
        sdbs__split_locate(&report->split_places, layout);
        report->split = sdbs__split_describe(&layout->split, &report->split_places);
        report->info.split = &report->split;
    }
    return SDBS_OK;
}

static shard_report *report_of(const sdbs__worker *worker)
{
    return &((table_report *)worker->data)->shards[worker->index];
}

static void start_measuring(sdbs__worker *worker, sdbs__step *next)
{
    shard_report *report = report_of(worker);

    sdbs__domain_metadata(&report->metadata, &worker->task, &report->shard.place, next);
}

static void finish_measuring(sdbs__worker *worker)
{
    const sdbs_domain_info *metadata = &report_of(worker)->metadata;
    sdbs_shard_info *info = &report_of(worker)->info;

    info->pairs = metadata->value_count;
    info->items = metadata->item_count;
    info->bytes = metadata->item_name_bytes + metadata->attr_name_bytes + metadata->value_bytes;
    info->missing = sdbs__task_catch(&worker->task, SDBS_ERR_NO_SUCH_DOMAIN);
}

static sdbs_status inspect(table_report *report, sdbs__task *task, sdbs_table *table)
{
    static const sdbs__work measuring = {start_measuring, finish_measuring};
    sdbs_status status = sdbs__lease_await(&report->lease, task, table, sdbs__now());

    if (status < 0 || (status = describe(report, &task->error)) < 0)
        return status;
    if (table->opened->ids == SDBS__COUNTER_IDS) {
        sdbs__counter_read(&report->info.next_number, task, table, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            return task->error.status;
    }
    sdbs__parallel(task, report->info.shard_count, &measuring, report, SDBS__AWAITED);
    return sdbs__await(task);
}

sdbs_status sdbs__status_take(sdbs_table_info **out, sdbs__task *task, sdbs_table *table)
{
    table_report *report = calloc(1, sizeof(*report));

    *out = NULL;
    if (!report)
        return SDBS__NO_MEMORY(&task->error);

    sdbs_status status = inspect(report, task, table);
    if (status == SDBS_OK)
        *out = &report->info;
    else
        sdbs_table_info_free(&report->info);
    return status;
}

const sdbs__layout *sdbs__status_layout(const sdbs_table_info *info)
{
    return ((const table_report *)info)->lease.layout;
}

const sdbs__shard *sdbs__status_shard(const sdbs_shard_info *info)
{
    return &((const shard_report *)info)->shard;
}

sdbs_status sdbs_table_status(sdbs_table_info **out, sdbs_table *table,
                              const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : sdbs__status_take(out, &task, table),
                              err);
}

void sdbs_table_info_free(sdbs_table_info *info)
{
    table_report *report = (table_report *)info;

    if (!report)
        return;
    sdbs__lease_release(&report->lease);
    free(report->shards);
    free(report->shard_pointers);
    free(report);
}
