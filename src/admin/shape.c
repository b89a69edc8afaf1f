/*
 * Reading a table's shape, and creating a table of one. Its layout is recorded last, and as stable:
 * whoever finishes a table that is "creating" knows nothing of branches or of a counter above 1.
 */
#include "sdbshard/shape.h"

#include <stdlib.h>

#include "admin/create.h"
#include "base/options.h"
#include "base/text.h"
#include "client/client.h"
#include "domain/call_options.h"
#include "route/layout_codec.h"
#include "route/shard_codec.h"
#include "table/counter.h"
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
        .lease_ms = layout->own_lease_ms,
        .margin_ms = layout->margin_ms,
        .random_ids = layout->ids == SDBS__RANDOM_IDS,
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
    if (status == SDBS_OK && table->opened->ids == SDBS__COUNTER_IDS) {
        sdbs__counter_read(&report->shape.next_number, task, table, SDBS__AWAITED);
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

#define IF_IT_EXISTS "; use another name, or drop it first"

typedef struct shape_creation {
    sdbs__creation creation;
    sdbs_table_shape shape;
    sdbs_shape_options options;
} shape_creation;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static sdbs_status refuse(shape_creation *self, const char *field, const char *text)
{
    return SDBS__FAIL(&self->creation.task.error, SDBS_ERR_INVALID,
                      "no table can have this shape: its \"%s\" is \"%s\"", field,
                      sdbs__excerpt(or_empty(text), SDBS_NUL_TERMINATED).text);
}

static sdbs_status draft_settings(shape_creation *self)
{
    const sdbs_table_shape *shape = &self->shape;
    sdbs_table_options options = {.key = *or_empty(shape->key) ? shape->key : NULL,
                                  .own_ids = shape->next_number == 0 && !shape->random_ids,
                                  .random_ids = shape->random_ids,
                                  .capacity = shape->capacity,
                                  .lease_ms = shape->lease_ms,
                                  .margin_ms = shape->margin_ms};

    if (!sdbs__kind_parse(&options.kind, or_empty(shape->kind)))
        return refuse(self, "kind", shape->kind);
    return sdbs__creation_draft(&self->creation, &options);
}

static sdbs_status draft_tags(shape_creation *self)
{
    sdbs_active_list *list = &self->creation.draft->active;

    sdbs__active_dispose(list);
    *list = (sdbs_active_list){0};

    sdbs_status status =
        sdbs__active_parse(list, or_empty(self->shape.active), or_empty(self->shape.next_tag),
                           &self->creation.task.error);
    if (status == SDBS_OK && self->creation.draft->kind != SDBS_TABLE_TAGGED &&
        (list->count != list->next || (list->count & (list->count - 1)) != 0))
        return refuse(self, "active", self->shape.active);
    return status;
}

/* A branch's domain is named after a version, so the table goes on from that of its last. */
static sdbs_status draft_branches(shape_creation *self)
{
    sdbs__layout *layout = self->creation.draft;

    layout->version = INT64_MAX;

    sdbs_status status = sdbs__branches_parse(layout, or_empty(self->shape.branches));
    if (status == SDBS_ERR_INVALID)
        return refuse(self, "branches", self->shape.branches);
    if (status < 0)
        return SDBS__NO_MEMORY(&self->creation.task.error);
    layout->version =
        layout->branch_count > 0 ? layout->branches[layout->branch_count - 1].split_id : 1;
    return SDBS_OK;
}

static sdbs_status draft(shape_creation *self)
{
    if (draft_settings(self) < 0 || draft_tags(self) < 0 || draft_branches(self) < 0)
        return self->creation.task.error.status;
    if (self->options.ignore_locations) {
        for (size_t i = 0; i < self->creation.draft->branch_count; i++)
            self->creation.draft->branches[i].location = (sdbs__location_name){""};
    } else if (!sdbs__locations_parse(self->creation.draft, or_empty(self->shape.locations))) {
        return refuse(self, "locations", self->shape.locations);
    }
    return SDBS_OK;
}

/* Looks at every domain before it creates one, so that a refusal leaves nothing behind. */
static sdbs_status create(shape_creation *self)
{
    if (draft(self) < 0 || sdbs__creation_check_absent(&self->creation, IF_IT_EXISTS) < 0 ||
        sdbs__creation_check_domains(&self->creation, self->creation.draft, SDBS__LEAVE_ABSENT) <
            0 ||
        sdbs__creation_make_catalog(&self->creation) < 0 ||
        sdbs__creation_check_quota(&self->creation, 0) < 0 ||
        sdbs__creation_check_domains(&self->creation, self->creation.draft, SDBS__CREATE_ABSENT) <
            0)
        return self->creation.task.error.status;
    return sdbs__creation_record_stable(&self->creation, self->shape.next_number, IF_IT_EXISTS);
}

sdbs_status sdbs_table_create_shaped(sdbs_client *client, const char *name,
                                     const sdbs_table_shape *shape,
                                     const sdbs_shape_options *options, sdbs_error **err)
{
    shape_creation self = {0};
    sdbs_error error;

    if (!shape)
        return sdbs__report_null_argument(err);
    if (sdbs__options_copy(&self.shape, sizeof(self.shape), shape, &error) < 0 ||
        sdbs__options_copy(&self.options, sizeof(self.options), options, &error) < 0)
        return sdbs__report(error.status, &error, err);

    sdbs_status status =
        sdbs__creation_begin(&self.creation, client, name, self.options.timeout_ms);
    if (status == SDBS_OK)
        status = create(&self);
    return sdbs__creation_end(&self.creation, status, err);
}
