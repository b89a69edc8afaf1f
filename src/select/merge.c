/* Yielding the items of all the streams in the query's order. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "select/selection.h"

static bool comes_before(const sdbs__selection *self, const sdbs__stream *a, const sdbs__stream *b)
{
    int order = sdbs__plan_compare(&self->plan, a->key, b->key);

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

/* The service has been seen to return an item twice. In name order, the two are neighbours. */
static const sdbs_item *head_of(const sdbs__selection *self, sdbs__stream *stream)
{
    const sdbs_item *item;

    while ((item = sdbs__stream_head(stream)) && self->plan.by_name &&
           sdbs__span_compare(sdbs__plan_key(&self->plan, item), sdbs__selection_last(self)) == 0)
        stream->position++;
    return item;
}

/* Leaves pending only the streams that need a fetch. */
static bool sort_out_pending(sdbs__selection *self)
{
    for (size_t i = self->pending_count; i-- > 0;) {
        sdbs__stream *stream = self->pending[i];

        if (!sdbs__stream_seek(stream, &self->plan, sdbs__selection_last(self)))
            return false;

        const sdbs_item *item = head_of(self, stream);
        if (item) {
            stream->key = sdbs__plan_key(&self->plan, item);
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

static sdbs_status deliver_first(const sdbs_item **out, sdbs__selection *self, sdbs_error *error)
{
    sdbs__stream *stream = self->heap[0];
    const sdbs_item *item = sdbs__stream_head(stream);

    if (!sdbs__buffer_reserve(&self->last, stream->key.length) ||
        (self->plan.hides_sort_key &&
         !(item = self->lent = sdbs__plan_project(&self->plan, item)))) {
        self->last.failed = false; /* its key is whole, so the step can be tried again */
        return SDBS__NO_MEMORY(error);
    }
    if (!fits_page(self, item))
        return SDBS_DONE;
    sdbs__buffer_clear(&self->last);
    sdbs__buffer_append(&self->last, stream->key.bytes, stream->key.length);
    self->delivered++;
    stream->position++;
    self->pending[self->pending_count++] = heap_pop(self);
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
    if (self->stale || (self->confirmed && !sort_out_pending(self)))
        return sdbs__selection_fail_as_stale(self, error);
    if (!self->confirmed || (self->pending_count > 0 && sdbs__selection_room(self) > 0))
        return SDBS_OK;
    if (sdbs__selection_counts(self))
        return deliver_count(out, self, error);
    return self->heap_count > 0 ? deliver_first(out, self, error) : SDBS_DONE;
}

sdbs_item *sdbs__selection_keep(sdbs__selection *self, const sdbs_item *item)
{
    /* In any other order, saving the place reads the items that were passed. */
    if (self->plan.by_name && item != self->lent)
        return sdbs__stream_take_passed(self->pending[self->pending_count - 1]);
    return sdbs__item_copy(item);
}
