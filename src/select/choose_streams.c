/* Which domains a selection asks, at its start and after the layout has changed. */
#include <stdlib.h>

#include "query/prune.h"
#include "route/id.h"
#include "route/migration_rules.h"
#include "select/selection.h"

/* A stream to be. */
typedef struct target {
    size_t shard;
    size_t part;
} target;

typedef struct choice {
    const sdbs__selection *selection;
    const char *attribute; /* whose values lead to domains: an index's, the table's key, or NULL */
    size_t part;           /* that is being pruned */
    sdbs__buffer targets;  /* in any order, and with repeats */
    bool met_unknown_tag;
} choice;

typedef struct routed_value {
    size_t shard;
    sdbs__span value;
} routed_value;

#define NO_SHARD SIZE_MAX

enum {
    MAX_DIVIDED_STREAMS = 8000 /* each holds a page, however small */
};

static bool can_start_over(const sdbs__selection *self)
{
    return sdbs__plan_goes_by_position(&self->plan) || self->delivered == 0;
}

sdbs_access sdbs__selection_access(const sdbs__selection *self)
{
    if (sdbs__is_confined(self->plan.query.where, sdbs_table_key(self->router.table)))
        return SDBS_ACCESS_ID;
    return self->holders.attribute ? SDBS_ACCESS_INDEX : SDBS_ACCESS_ALL;
}

/* In requests, up to the first item. Each resumed page pays as much again. */
static bool index_costs_less(const sdbs__selection *self, size_t domains)
{
    size_t values = sdbs__holders_count(&self->holders);
    size_t parts = sdbs__division_part_count(&self->plan.division);

    return values + SDBS__MIN(values, parts + domains - 1) < parts * domains;
}

sdbs_status sdbs__selection_choose_index(sdbs__selection *self, sdbs_error *error)
{
    const sdbs__layout *layout = self->router.lease.layout;

    if (sdbs__selection_access(self) == SDBS_ACCESS_ID || !can_start_over(self))
        return SDBS_OK;
    if (sdbs__holders_choose(&self->holders, layout, self->plan.query.where, error) < 0)
        return error->status;
    if (sdbs__holders_count(&self->holders) > 1 &&
        !index_costs_less(self, sdbs__shard_count(layout)))
        sdbs__holders_dispose(&self->holders);
    return SDBS_OK;
}

static size_t shard_of_name(choice *self, const char *name, size_t length)
{
    const sdbs__layout *layout = self->selection->layout;
    sdbs_error not_an_id;
    sdbs_id id;

    if (!name || sdbs__id_parse(&id, layout->kind, name, length, &not_an_id) < 0)
        return NO_SHARD;

    const sdbs__shard *owner = sdbs__shard_of(layout, &id);
    self->met_unknown_tag |= !owner;
    return owner ? owner->index : NO_SHARD;
}

/* The only shard in which an item can have this name, or this value of the attribute. */
static size_t shard_of(choice *self, sdbs__span value, bool is_item_name)
{
    const sdbs__selection *selection = self->selection;

    if (is_item_name)
        return shard_of_name(self, value.bytes, value.length);
    if (selection->holders.attribute)
        return shard_of_name(self, sdbs__holder_of(&selection->holders, value),
                             SDBS_NUL_TERMINATED);
    return sdbs__map_find(&selection->layout->map, 0, sdbs__hash(value.bytes, value.length))->shard;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_routed(const void *first, const void *second)
{
    const routed_value *a = first;
    const routed_value *b = second;

    return a->shard != b->shard ? compare_sizes(a->shard, b->shard)
                                : sdbs__span_compare(a->value, b->value);
}

/* With each shard's values side by side, most parts go to one domain. False for lack of memory. */
static bool group_by_shard(choice *self, const sdbs__divided_list *list)
{
    size_t count = list->test->value_count;

    if (!sdbs__is_confined(list->test, self->attribute))
        return true;

    routed_value *routed = calloc(count, sizeof(*routed));
    if (!routed)
        return false;
    for (size_t i = 0; i < count; i++)
        routed[i] = (routed_value){shard_of(self, list->values[i], !list->test->key.bytes),
                                   list->values[i]};
    qsort(routed, count, sizeof(*routed), compare_routed);
    for (size_t i = 0; i < count; i++)
        list->values[i] = routed[i].value;
    free(routed);
    return true;
}

static void add_target(choice *self, size_t shard)
{
    if (shard != NO_SHARD)
        sdbs__buffer_append(&self->targets, &(target){shard, self->part}, sizeof(target));
}

static void add_owner(sdbs__span value, bool is_item_name, void *data)
{
    add_target(data, shard_of(data, value, is_item_name));
}

static int compare_targets(const void *first, const void *second)
{
    const target *a = first;
    const target *b = second;

    return a->shard != b->shard ? compare_sizes(a->shard, b->shard)
                                : compare_sizes(a->part, b->part);
}

/* Leaves each target once, in order, and gives their number. */
static size_t sort_targets(sdbs__buffer *chosen)
{
    target *targets = (target *)(void *)chosen->data;
    size_t count = chosen->length / sizeof(*targets);
    size_t kept = 0;

    qsort(targets, count, sizeof(*targets), compare_targets);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_targets(&targets[kept - 1], &targets[i]) != 0)
            targets[kept++] = targets[i];
    }
    chosen->length = kept * sizeof(*targets);
    return kept;
}

/* False for lack of memory. */
static bool group_lists(choice *self, const sdbs__division *division)
{
    for (size_t i = 0; i < division->branch_count; i++) {
        const sdbs__branch *branch = &division->branches[i];

        for (size_t j = 0; j < branch->list_count; j++) {
            if (!group_by_shard(self, &branch->lists[j]))
                return false;
        }
    }
    return true;
}

static bool has_too_many_targets(choice *self)
{
    return sdbs__plan_is_divided(&self->selection->plan) &&
           self->targets.length / sizeof(target) > MAX_DIVIDED_STREAMS &&
           sort_targets(&self->targets) > MAX_DIVIDED_STREAMS;
}

/* SDBS_ERR_INVALID if they are too many, which it leaves to the caller to word. */
static sdbs_status find_targets(choice *self)
{
    const sdbs__plan *plan = &self->selection->plan;
    size_t parts = sdbs__division_part_count(&plan->division);
    size_t domains = sdbs__shard_count(self->selection->layout);

    if (!group_lists(self, &plan->division))
        return SDBS_ERR_NO_MEMORY;
    for (; self->part < parts; self->part++) {
        sdbs__part room;

        if (!sdbs__prune(sdbs__division_part(&room, &plan->division, plan->query.where, self->part),
                         self->attribute, add_owner, self)) {
            for (size_t i = 0; i < domains; i++)
                add_target(self, i);
        }
        if (has_too_many_targets(self))
            return SDBS_ERR_INVALID;
    }
    return self->targets.failed ? SDBS_ERR_NO_MEMORY : SDBS_OK;
}

static bool make_room(sdbs__selection *self, size_t count)
{
    self->streams = calloc(count + 1, sizeof(*self->streams));
    self->heap = calloc(count + 1, sizeof(sdbs__stream *));
    self->pending = calloc(count + 1, sizeof(sdbs__stream *));
    self->asked = calloc(count + 1, sizeof(sdbs__stream *));
    return self->streams && self->heap && self->pending && self->asked;
}

static sdbs__stream *add_stream(sdbs__selection *self)
{
    return self->pending[self->pending_count++] = &self->streams[self->stream_count++];
}

/* False for lack of memory. */
static bool open_streams(sdbs__selection *self, sdbs__buffer *chosen)
{
    const target *targets = (const target *)(const void *)chosen->data;
    size_t count = targets ? sort_targets(chosen) : 0;

    if (!make_room(self, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        sdbs__stream *stream = add_stream(self);

        stream->shard = *sdbs__shard_at(self->layout, targets[i].shard);
        stream->part = targets[i].part;
        stream->lists_names =
            sdbs__selection_merges_names(self) ||
            (sdbs__selection_counts(self) &&
             sdbs__rules_for_select(self->layout, &stream->shard, true).has_old_copies);
        if (self->delivered > 0 &&
            !sdbs__stream_start_after(stream, &self->plan, sdbs__selection_last(self)))
            return false;
    }
    return true;
}

static sdbs_status choose_streams(sdbs__selection *self, sdbs_error *error)
{
    const char *indexed = self->holders.attribute;
    choice chosen = {self, indexed ? indexed : sdbs_table_key(self->router.table)};
    sdbs_status status = find_targets(&chosen);

    /* Too many parts, but the service may take short lists whole. */
    if (status == SDBS_ERR_INVALID && self->delivered == 0 &&
        !sdbs__has_long_list(self->plan.query.where)) {
        sdbs__plan_keep_whole(&self->plan);
        self->listing = sdbs__plan_listing(&self->plan);
        sdbs__buffer_clear(&chosen.targets);
        chosen.part = 0;
        status = find_targets(&chosen);
    }
    if (status == SDBS_OK && !open_streams(self, &chosen.targets))
        status = SDBS_ERR_NO_MEMORY;
    sdbs__buffer_dispose(&chosen.targets);
    /* Another client may have added a tag, and written to it, since this layout was read. */
    self->may_lack_tags =
        self->layout->kind == SDBS_TABLE_TAGGED &&
        self->router.lease.read_at < self->router.started_at &&
        (sdbs__selection_access(self) == SDBS_ACCESS_ALL ? self->consistent
                                                         : chosen.met_unknown_tag);
    if (status == SDBS_ERR_INVALID)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the `in` lists make %zu parts, which on %zu domains is over the limit "
                          "of %d selects; use fewer values in each query",
                          sdbs__division_part_count(&self->plan.division),
                          sdbs__shard_count(self->layout), MAX_DIVIDED_STREAMS);
    return status == SDBS_OK ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static sdbs_status resume_streams(sdbs__selection *self, sdbs_error *error)
{
    const sdbs__mark *marks = (const sdbs__mark *)(const void *)self->start.marks.data;
    size_t count = self->start.marks.length / sizeof(*marks);

    if (count > sdbs__shard_count(self->layout))
        return sdbs__selection_fail_as_stale(self, error);
    if (!make_room(self, count))
        return SDBS__NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        sdbs__stream *stream = add_stream(self);
        const sdbs__shard *shard = sdbs__shard_find(self->layout, (sdbs__tag)marks[i].tag,
                                                    marks[i].migration, marks[i].stamp);

        if (!shard)
            return sdbs__selection_fail_as_stale(self, error);
        stream->shard = *shard;
        if (!sdbs__stream_resume(stream, &marks[i]))
            return SDBS__NO_MEMORY(error);
    }
    return SDBS_OK;
}

void sdbs__selection_forget_streams(sdbs__selection *self)
{
    for (size_t i = 0; i < self->stream_count; i++)
        sdbs__stream_dispose(&self->streams[i]);
    free(self->streams);
    free(self->heap);
    free(self->pending);
    free(self->asked);
    sdbs__layout_release(self->layout);
    self->streams = NULL;
    self->last_source = NULL;
    self->heap = self->pending = self->asked = NULL;
    self->stream_count = self->heap_count = self->pending_count = 0;
    self->layout = NULL;
    self->may_lack_tags = self->confirmed = false;
    self->count = 0;
    if (sdbs__selection_counts(self))
        sdbs__buffer_clear(&self->last);
}

/* Whether a domain that has more to give has lost items to another. */
static bool has_moved_stream(const sdbs__selection *self, const sdbs__layout *layout)
{
    if (layout->version == self->layout->version)
        return false;
    for (const sdbs__stream *stream = self->streams; stream < self->streams + self->stream_count;
         stream++) {
        if (!stream->exhausted && !sdbs__shard_is_unchanged(layout, &stream->shard))
            return true;
    }
    return false;
}

sdbs_status sdbs__selection_follow_layout(sdbs__selection *self, sdbs_error *error)
{
    sdbs__layout *layout = self->router.lease.layout;

    if (self->layout) {
        bool lacks_tags = self->may_lack_tags && layout->active.next != self->layout->active.next;

        if (!lacks_tags && !has_moved_stream(self, layout)) {
            self->may_lack_tags =
                self->may_lack_tags && self->router.lease.read_at < self->router.started_at;
            return SDBS_OK;
        }
        if (!can_start_over(self))
            return sdbs__selection_fail_as_stale(self, error);
        sdbs__selection_forget_streams(self);
    }

    self->layout = sdbs__layout_retain(layout);
    sdbs_status status =
        can_start_over(self) ? choose_streams(self, error) : resume_streams(self, error);
    if (status < 0)
        sdbs__selection_forget_streams(self);
    return status;
}
