/*
 * Reading a table's shape, and creating a table of one. Its layout is recorded last, and as stable:
 * whoever finishes a table that is "creating" knows nothing of branches or of a counter above 1.
 */
#include "sdbshard/shape.h"

#include <stdlib.h>

#include "admin/create.h"
#include "admin/unclaimed.h"
#include "base/options.h"
#include "base/text.h"
#include "client/client.h"
#include "domain/call_options.h"
#include "migrate/plan.h"
#include "route/branch_codec.h"
#include "route/layout_codec.h"
#include "route/map_codec.h"
#include "sdbshard/index.h"
#include "table/counter.h"
#include "table/layout_update.h"

/* The public struct, followed by the storage for what it points to. */
typedef struct shape_report {
    sdbs_table_shape shape;
    sdbs__lease lease;
    sdbs__tag_name next_tag;
    sdbs__buffer active, locations, branches, domains;
    const char *indexes[SDBS_MAX_INDEXES];
} shape_report;

/* Whether the layout's tags, locations and branches alone give every domain its leaves (F1). */
static sdbs_status check_fits_branches(const sdbs__layout *layout, const char *branches)
{
    sdbs__layout *again = NULL;
    sdbs_error ignored;

    if (sdbs__layout_successor(&again, layout, &ignored) < 0)
        return SDBS_ERR_NO_MEMORY;
    sdbs__map_dispose(&again->map);
    again->mapped_tags = 0;

    sdbs_status status = sdbs__branches_parse(again, branches);
    for (size_t i = 0; status == SDBS_OK && i < sdbs__shard_count(layout); i++) {
        const sdbs__shard *own = sdbs__shard_at(layout, i);
        const sdbs__shard *same =
            sdbs__shard_find(again, own->label.tag, own->label.migration, own->stamp);

        if (!same || strcmp(same->place.location, own->place.location) != 0)
            status = SDBS_ERR_INVALID;
    }
    sdbs__layout_release(again);
    return status;
}

static sdbs_status describe(shape_report *report, sdbs_error *error)
{
    const sdbs__layout *layout = report->lease.layout;

    report->next_tag = sdbs__tag_spell(layout->active.next);
    sdbs__active_print(&report->active, &layout->active);
    sdbs__locations_print(&report->locations, layout);
    sdbs__branches_print(&report->branches, layout);

    sdbs_status fit = layout->format < 2
                          ? SDBS_OK
                          : check_fits_branches(layout, sdbs__buffer_text(&report->branches));
    if (fit == SDBS_ERR_INVALID) {
        sdbs__buffer_clear(&report->branches);
        sdbs__map_print(&report->domains, &layout->map, layout);
    }
    if (fit == SDBS_ERR_NO_MEMORY || report->active.failed || report->locations.failed ||
        report->branches.failed || report->domains.failed)
        return SDBS__NO_MEMORY(error);
    report->shape = (sdbs_table_shape){
        .size = sizeof(report->shape),
        .kind = sdbs__kind_name(layout->kind),
        .key = layout->key,
        .active = sdbs__buffer_text(&report->active),
        .next_tag = report->next_tag.text,
        .locations = sdbs__buffer_text(&report->locations),
        .branches = sdbs__buffer_text(&report->branches),
        .domains = sdbs__buffer_text(&report->domains),
        .restoring = layout->restoring,
        .capacity = layout->capacity,
        .lease_ms = layout->own_lease_ms,
        .margin_ms = layout->margin_ms,
        .random_ids = layout->ids == SDBS__RANDOM_IDS,
        .auto_grow = layout->auto_grow,
        .indexes = report->indexes,
    };
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);

        if (sdbs__index_is_kept(index))
            report->indexes[report->shape.index_count++] = index->link.attribute;
    }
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
    sdbs__buffer_dispose(&report->domains);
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

static sdbs_status set_mark(sdbs__layout *layout, const char *mark, sdbs_error *error)
{
    size_t length = strlen(mark);

    if (length >= sizeof(layout->restoring))
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG, "the mark of a restore may have up to %d bytes",
                          SDBS__MAX_RESTORE_MARK);
    if (sdbs__utf8_valid_prefix(mark, length) < length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8, "the mark of a restore must be UTF-8");
    memcpy(layout->restoring, mark, length + 1);
    return SDBS_OK;
}

static sdbs_status edit_to_mark(const sdbs__edit *edit)
{
    const char *mark = *(const char **)edit->data;

    return strcmp(edit->current->restoring, mark) == 0 ? SDBS_DONE
                                                       : set_mark(edit->next, mark, edit->error);
}

sdbs_status sdbs_table_mark_restoring(sdbs_table *table, const char *mark,
                                      const sdbs_call_options *options, sdbs_error **err)
{
    sdbs__task task;

    if (!table)
        return sdbs__report_null_argument(err);
    mark = or_empty(mark);

    sdbs_status status = sdbs__call_begin(&task, table->client, options);
    if (status == SDBS_OK) {
        sdbs__layout_update(&task, table, edit_to_mark, (void *)&mark, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    return sdbs__blocking_end(&task, status, err);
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
    if (shape->auto_grow > SDBS_MAX_TAGS)
        return SDBS__FAIL(&self->creation.task.error, SDBS_ERR_INVALID,
                          "no table can have this shape: its \"auto_grow\" is over %d",
                          SDBS_MAX_TAGS);
    if (sdbs__creation_draft(&self->creation, &options) < 0)
        return self->creation.task.error.status;
    self->creation.draft->auto_grow = shape->auto_grow;
    return set_mark(self->creation.draft, or_empty(shape->restoring), &self->creation.task.error);
}

static bool is_power_of_two(size_t count)
{
    return (count & (count - 1)) == 0;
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
        (list->count != list->next || !is_power_of_two(list->count)))
        return refuse(self, "active", self->shape.active);
    return status;
}

static sdbs_status draft_map(shape_creation *self)
{
    const char *domains = or_empty(self->shape.domains);
    const char *branches = or_empty(self->shape.branches);
    sdbs__layout *layout = self->creation.draft;

    layout->version = INT64_MAX - 1;
    if (*domains)
        layout->format = 2;

    sdbs_status status =
        *domains ? sdbs__domains_parse(layout, domains) : sdbs__branches_parse(layout, branches);
    if (status == SDBS_ERR_INVALID || (*domains && *branches))
        return *domains ? refuse(self, "domains", domains) : refuse(self, "branches", branches);
    return status < 0 ? SDBS__NO_MEMORY(&self->creation.task.error) : SDBS_OK;
}

/* Every tag keeps its domains, since IDs name their tags. */
static sdbs_status set_active_count(sdbs__layout *layout, size_t count, sdbs_error *error)
{
    sdbs_active_list *active = &layout->active;

    while (active->count > count)
        sdbs__active_remove(active, active->tags[0].tag);
    if (sdbs__active_grow(active, count - active->count, error) < 0)
        return error->status;
    return sdbs__layout_map_tags(layout, error);
}

/* A power of two is what a new table has, and so fits format 1. Any other is as after a reshard. */
static sdbs_status spread_evenly(sdbs__layout *layout, size_t count, sdbs_error *error)
{
    sdbs__map even = {0};

    sdbs__map_dispose(&layout->map);
    layout->mapped_tags = 0;
    layout->active.count = layout->active.next = 0;
    layout->format = is_power_of_two(count) && layout->ids != SDBS__RANDOM_IDS ? 1 : 2;
    if (set_active_count(layout, is_power_of_two(count) ? count : 1, error) < 0)
        return error->status;
    if (is_power_of_two(count))
        return SDBS_OK;

    sdbs_status status = sdbs__plan_reshard(&even, layout, count, NULL, error);
    for (size_t i = 0; i < sdbs__map_shard_count(&even); i++)
        sdbs__map_edit_shard(&even, i)->label = (sdbs__label){0, 1, (unsigned)i + 1};
    sdbs__map_dispose(&layout->map);
    layout->map = even;
    return status;
}

static sdbs_status apply_domain_count(shape_creation *self)
{
    sdbs__layout *layout = self->creation.draft;
    sdbs_error *error = &self->creation.task.error;
    size_t count = self->options.domain_count;

    if (count == 0)
        return SDBS_OK;
    if (count > SDBS_MAX_TAGS)
        return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT, "a table can have up to %d domains",
                          SDBS_MAX_TAGS);
    return layout->kind == SDBS_TABLE_TAGGED ? set_active_count(layout, count, error)
                                             : spread_evenly(layout, count, error);
}

/*
 * A domain is named after a version, so the table goes on from that of its last. An adopted one
 * belongs to the old table, and is replaced by one of the new table's own.
 */
static sdbs_status name_domains(shape_creation *self)
{
    sdbs__layout *layout = self->creation.draft;
    uint64_t last = 0;

    for (size_t i = 0; i < sdbs__shard_count(layout); i++)
        last = SDBS__MAX(last, sdbs__shard_at(layout, i)->label.migration);
    layout->version = SDBS__MAX(last, 1);
    for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
        sdbs__shard *shard = sdbs__map_edit_shard(&layout->map, i);

        if (shard->is_adopted) {
            layout->version = last + 1;
            shard->label = (sdbs__label){shard->label.tag, layout->version, (unsigned)i + 1};
            shard->is_adopted = false;
        }
        shard->place = sdbs__label_place(
            layout, shard->label, self->options.ignore_locations ? "" : shard->place.location);
    }
    if (sdbs__map_index(&layout->map) < 0)
        return SDBS__NO_MEMORY(&self->creation.task.error);
    return sdbs__layout_check_size(layout, &self->creation.task.error);
}

static sdbs_status draft(shape_creation *self)
{
    if (draft_settings(self) < 0 || draft_tags(self) < 0)
        return self->creation.task.error.status;
    if (!self->options.ignore_locations &&
        !sdbs__locations_parse(self->creation.draft, or_empty(self->shape.locations)))
        return refuse(self, "locations", self->shape.locations);
    if (draft_map(self) < 0 || apply_domain_count(self) < 0)
        return self->creation.task.error.status;
    return name_domains(self);
}

/* Looks at every domain before it creates one, so that a refusal leaves nothing behind. */
static sdbs_status create(shape_creation *self)
{
    if (draft(self) < 0 || sdbs__creation_check_absent(&self->creation, IF_IT_EXISTS) < 0 ||
        sdbs__check_unclaimed(&self->creation, &self->creation.draft->map) < 0 ||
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
