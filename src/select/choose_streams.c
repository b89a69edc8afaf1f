/* Which domains a selection asks, at its start and after the layout has changed. */
#include <stdlib.h>

#include "query/prune.h"
#include "route/id.h"
#include "route/migration_rules.h"
#include "select/selection.h"

typedef struct choice {
    const sdbs__layout *layout;
    bool *chosen; /* for each shard */
    bool met_unknown_tag;
} choice;

static void choose_owner(sdbs__span value, bool is_item_name, void *data)
{
    choice *self = data;
    sdbs_error not_an_id;
    const sdbs__shard *owner = NULL;
    sdbs_id id;

    if (!is_item_name)
        self->chosen[sdbs__map_find(&self->layout->map, 0, sdbs__hash(value.bytes, value.length))
                         ->shard] = true;
    else if (sdbs__id_parse(&id, self->layout->kind, value.bytes, value.length, &not_an_id) < 0)
        return;
    else if ((owner = sdbs__shard_of(self->layout, &id)))
        self->chosen[owner->index] = true;
    else
        self->met_unknown_tag = true;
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

static sdbs_status choose_streams(sdbs__selection *self, sdbs_error *error)
{
    const sdbs__layout *layout = self->layout;
    size_t shard_count = sdbs__shard_count(layout);
    choice owners = {layout, calloc(shard_count, sizeof(bool))};

    if (!owners.chosen)
        return SDBS__NO_MEMORY(error);

    bool pruned = sdbs__prune(self->plan.query.where, sdbs_table_key(self->router.table),
                              choose_owner, &owners);
    bool has_room =
        make_room(self, pruned ? SDBS__MIN(shard_count, self->plan.query.test_count) : shard_count);

    for (size_t i = 0; has_room && i < shard_count; i++) {
        if (pruned && !owners.chosen[i])
            continue;

        sdbs__stream *stream = add_stream(self);
        stream->shard = *sdbs__shard_at(layout, i);
        stream->lists_names = sdbs__selection_counts(self) &&
                              sdbs__rules_for_select(layout, &stream->shard, true).has_old_copies;
        has_room =
            self->delivered == 0 || sdbs__stream_go_on_after(stream, sdbs__selection_last(self));
    }
    free(owners.chosen);
    /* Another client may have added a tag, and written to it, since this layout was read. */
    self->may_lack_tags = layout->kind == SDBS_TABLE_TAGGED &&
                          self->router.lease.read_at < self->router.started_at &&
                          (pruned ? owners.met_unknown_tag : self->consistent);
    return has_room ? SDBS_OK : SDBS__NO_MEMORY(error);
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
    self->heap = self->pending = self->asked = NULL;
    self->stream_count = self->heap_count = self->pending_count = 0;
    self->layout = NULL;
    self->may_lack_tags = self->confirmed = false;
    self->count = 0;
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
    bool can_start_over = self->plan.by_name || self->delivered == 0;

    if (self->layout) {
        bool lacks_tags = self->may_lack_tags && layout->active.next != self->layout->active.next;

        if (!lacks_tags && !has_moved_stream(self, layout)) {
            self->may_lack_tags =
                self->may_lack_tags && self->router.lease.read_at < self->router.started_at;
            return SDBS_OK;
        }
        if (!can_start_over)
            return sdbs__selection_fail_as_stale(self, error);
        sdbs__selection_forget_streams(self);
    }

    self->layout = sdbs__layout_retain(layout);
    sdbs_status status = can_start_over ? choose_streams(self, error) : resume_streams(self, error);
    if (status < 0)
        sdbs__selection_forget_streams(self);
    return status;
}
