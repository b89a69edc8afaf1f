/* Yielding the items of all the streams in the query's order. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/version_attr.h"
#include "select/selection.h"

static const sdbs__plan *order_of(const sdbs__selection *self)
{
    return sdbs__selection_counts(self) ? &self->listing : &self->plan;
}

static bool comes_before(const sdbs__selection *self, const sdbs__stream *a, const sdbs__stream *b)
{
    int order = sdbs__plan_compare_positions(order_of(self), a->head, b->head);

    return order ? order < 0 : a < b;
}

static void heap_push(sdbs__selection *self, sdbs__stream *stream)
{
    size_t at = self->heap_count++;

    for (; at > 0 && comes_before(self, stream, self->heap[(at - 1) / 2]); at = (at - 1) / 2)
        self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = stream;
}

static sdbs__stream *heap_pop(sdbs__selection *self)
{
    sdbs__stream *top = self->heap[0];
    sdbs__stream *moved = self->heap[--self->heap_count];
    size_t at = 0;

    for (size_t child = 1; child < self->heap_count; child = 2 * at + 1) {
        if (child + 1 < self->heap_count &&
            comes_before(self, self->heap[child + 1], self->heap[child]))
            child++;
        if (!comes_before(self, self->heap[child], moved))
            break;
        self->heap[at] = self->heap[child];
        at = child;
    }
    self->heap[at] = moved;
    return top;
}

void sdbs__selection_sort_heap(sdbs__selection *self)
{
    size_t count = self->heap_count;

    while (self->heap_count > 0) {
        sdbs__stream *first = heap_pop(self);

        self->heap[self->heap_count] = first;
    }
    for (size_t i = 0; i < count / 2; i++) {
        sdbs__stream *last = self->heap[i];

        self->heap[i] = self->heap[count - 1 - i];
        self->heap[count - 1 - i] = last;
    }
    self->heap_count = count;
}

/* Leaves pending only the streams that need a fetch. */
static bool sort_out_pending(sdbs__selection *self)
{
    for (size_t i = self->pending_count; i-- > 0;) {
        sdbs__stream *stream = self->pending[i];

        if (!sdbs__stream_seek(stream, &self->plan, sdbs__selection_last(self).key))
            return false;

        const sdbs_item *item = sdbs__stream_head(stream);
        if (item) {
            stream->head = sdbs__plan_position(order_of(self), item);
            heap_push(self, stream);
        }
        if (item || stream->exhausted)
            self->pending[i] = self->pending[--self->pending_count];
    }
    return true;
}

static bool fits_page(sdbs__selection *self, const sdbs_item *item)
{
    if (!self->plan.as_domain || self->plan.tallies)
        return true;
    self->page_bytes += item->name_length;
    for (size_t i = 0; i < item->attr_count; i++)
        self->page_bytes += item->attrs[i].name_length + item->attrs[i].value_length;
    return self->page_bytes <= SDBS__QUERY_PAGE_BYTES;
}

static void pass_first(sdbs__selection *self)
{
    sdbs__stream *stream = heap_pop(self);

    stream->position++;
    stream->merged++;
    self->pending[self->pending_count++] = stream;
}

/* A buffer that could not grow still has its text, so the step can be tried again. */
static bool make_room(sdbs__buffer *buffer, sdbs__span text)
{
    bool has_room = sdbs__buffer_reserve(buffer, text.length) != NULL;

    buffer->failed = false;
    return has_room;
}

static bool can_remember_first(sdbs__selection *self)
{
    return make_room(&self->last, self->heap[0]->head.key) &&
           make_room(&self->last_name, self->heap[0]->head.name);
}

static void take_first(sdbs__selection *self)
{
    sdbs__position first = self->heap[0]->head;

    sdbs__buffer_clear(&self->last);
    sdbs__buffer_append(&self->last, first.key.bytes, first.key.length);
    sdbs__buffer_clear(&self->last_name);
    sdbs__buffer_append(&self->last_name, first.name.bytes, first.name.length);
    self->last_source = self->heap[0];
    pass_first(self);
}

/*
 * Several parts may give one item, and the service has been seen to return one twice. But the same
 * name in another domain is another item, a misplaced one, which a backup must get to see.
 */
static bool first_is_repeated(const sdbs__selection *self)
{
    const sdbs__plan *plan = order_of(self);
    const sdbs__stream *first = self->heap[0], *source = self->last_source;

    return sdbs__plan_goes_by_position(plan) &&
           sdbs__plan_compare_positions(plan, first->head, sdbs__selection_last(self)) == 0 &&
           (!source || strcmp(source->shard.place.domain, first->shard.place.domain) == 0);
}

/* Takes out the item's version (V3). False if that is known to be all it held (V2). */
static bool hide_version_of_first(sdbs__selection *self)
{
    return sdbs__item_hide_version(sdbs__stream_head(self->heap[0])) ||
           self->plan.query.output != SDBS__OUTPUT_ALL;
}

static sdbs_status deliver_first(const sdbs_item **out, sdbs__selection *self, sdbs_error *error)
{
    const sdbs_item *item = sdbs__stream_head(self->heap[0]);

    if (self->plan.hides_sort_key && !(item = self->lent = sdbs__plan_project(&self->plan, item)))
        return SDBS__NO_MEMORY(error);
    if (!fits_page(self, item))
        return SDBS_DONE;
    take_first(self);
    self->delivered++;
    *out = item;
    return SDBS_OK;
}

sdbs_item *sdbs__count_item(uint64_t count)
{
    char digits[24];

    snprintf(digits, sizeof(digits), "%" PRIu64, count);

    const sdbs_attr pair = {"Count", strlen("Count"), digits, strlen(digits)};
    return sdbs__item_new("Domain", strlen("Domain"), &pair, 1);
}

static sdbs_status deliver_count(const sdbs_item **out, sdbs__selection *self, sdbs_error *error)
{
    const sdbs__query *query = &self->plan.query;
    uint64_t count = query->has_limit ? SDBS__MIN(self->count, query->limit) : self->count;

    if (!(*out = self->lent = sdbs__count_item(count)))
        return SDBS__NO_MEMORY(error);
    self->delivered++;
    return SDBS_OK;
}

static bool has_delivered_all(const sdbs__selection *self)
{
    return sdbs__selection_counts(self) ? self->delivered > 0 : sdbs__selection_room(self) == 0;
}

bool sdbs__selection_is_over(const sdbs__selection *self)
{
    bool over = self->confirmed && self->heap_count == 0 && !sdbs__selection_counts(self);

    for (size_t i = 0; over && i < self->pending_count; i++)
        over = self->pending[i]->exhausted && sdbs__stream_held(self->pending[i]) == 0;
    return over || has_delivered_all(self);
}

sdbs_status sdbs__selection_next(const sdbs_item **out, sdbs__selection *self, sdbs_error *error)
{
    *out = NULL;
    sdbs_item_free(self->lent);
    self->lent = NULL;

    if (has_delivered_all(self))
        return SDBS_DONE;
    for (bool counts = sdbs__selection_counts(self);;) {
        if (self->stale || (self->confirmed && !sort_out_pending(self)))
            return sdbs__selection_fail_as_stale(self, error);
        if (!self->confirmed || (self->pending_count > 0 && sdbs__selection_room(self) > 0))
            return SDBS_OK;
        if (self->heap_count == 0 || sdbs__selection_room(self) == 0)
            return counts ? deliver_count(out, self, error) : SDBS_DONE;

        if (first_is_repeated(self) || !hide_version_of_first(self)) {
            pass_first(self);
        } else if (!can_remember_first(self)) {
            return SDBS__NO_MEMORY(error);
        } else if (!counts) {
            return deliver_first(out, self, error);
        } else {
            take_first(self);
            self->count++;
        }
    }
}

sdbs_item *sdbs__selection_keep(sdbs__selection *self, const sdbs_item *item)
{
    /* Under any other plan, saving the place reads the items that were passed. */
    if (sdbs__plan_goes_by_position(&self->plan) && item != self->lent)
        return sdbs__stream_take_passed(self->pending[self->pending_count - 1]);
    return sdbs__item_copy(item);
}
