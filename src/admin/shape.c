/* Reading a table's shape. */
#include "sdbshard/shape.h"

#include <stdlib.h>

#include "client/client.h"
#include "domain/call_options.h"
#include "route/layout_codec.h"
#include "route/shard_codec.h"
#include "table/lease.h"

/* The public struct, followed by the storage for what it points to. */
typedef struct shape_report {
    sdbs_table_shape shape;
    sdbs__lease lease;
    sdbs__tag_name next_tag;
    sdbs__buffer active, locations, branches;
} shape_report;

static sdbs_status describe(shape_report *report, sdbs_error *error)
{
    const sdbs__layout *layout = report->lease.layout;

    report->next_tag = sdbs__tag_spell(layout->active.next);
    sdbs__active_print(&report->active, &layout->active);
    sdbs__locations_print(&report->locations, layout);
    sdbs__branches_print(&report->branches, layout);
    if (report->active.failed || report->locations.failed || report->branches.failed)
        return SDBS__NO_MEMORY(error);
    report->shape = (sdbs_table_shape){
        .size = sizeof(report->shape),
        .kind = sdbs__kind_name(layout->kind),
        .key = layout->key,
        .active = sdbs__buffer_text(&report->active),
        .next_tag = report->next_tag.text,
        .locations = sdbs__buffer_text(&report->locations),
        .branches = sdbs__buffer_text(&report->branches),
        .capacity = layout->capacity,
        .lease_ms = layout->lease_ms,
        .margin_ms = layout->margin_ms,
    };
    return SDBS_OK;
}

static sdbs_status take_shape(sdbs_table_shape **out, sdbs__task *task, sdbs_table *table)
{
    shape_report *report = calloc(1, sizeof(*report));

    if (!report)
        return SDBS__NO_MEMORY(&task->error);

    sdbs_status status = sdbs__lease_await(&report->lease, task, table, sdbs__now());
    if (status == SDBS_OK)
        status = describe(report, &task->error);
    if (status == SDBS_OK && !report->lease.layout->own_ids) {
        sdbs__catalog_read_counter(&report->shape.next_number, task, report->lease.layout,
                                   SDBS__AWAITED);
        status = sdbs__await(task);
    }
    if (status == SDBS_OK)
        *out = &report->shape;
    else
        sdbs_table_shape_free(&report->shape);
    return status;
}

sdbs_status sdbs_table_shape_of(sdbs_table_shape **out, sdbs_table *table,
                                const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    return sdbs__blocking_end(&task, status < 0 ? status : take_shape(out, &task, table), err);
}

void sdbs_table_shape_free(sdbs_table_shape *shape)
{
    shape_report *report = (shape_report *)shape;

    if (!report)
        return;
    sdbs__lease_release(&report->lease);
    sdbs__buffer_dispose(&report->active);
    sdbs__buffer_dispose(&report->locations);
    sdbs__buffer_dispose(&report->branches);
    free(report);
}
