/*
 * Which streams a round asks, and for how much. This is what bounds a selection's memory.
 *
 * SimpleDB takes a limit only in items, whose size is unknown until some have come. So a stream
 * starts as if they were small, replies that prove too large are dropped as they arrive, and each
 * page tells how many items the next may have.
 */
#include "domain/actions.h"
#include "select/selection.h"

enum {
    ITEMS_PER_ROUND = 8000, /* over all the domains, as are the bytes */
    BYTES_PER_ROUND = 8 * 1024 * 1024,
    MIN_PAGE = 25,
    MIN_DIVIDED_PAGE = 2, /* as there may be thousands of streams */
    SHARE_MARGIN = 5,
    PAGE_GROWTH = 4,
    FEW_STREAMS = 4,
    SMALL_ITEM_BYTES = 1024, /* a page of these is never shortened */
    /* For the streams together, beyond two pages each: the odd large item, and reading ahead. */
    SPARE_BYTES = 4 * 1024 * 1024,
    /* A resumed stream that must skip this many items asks for just those. It then gets a later
     * token, so that the next saved cursor has fewer to skip. */
    MAX_TO_PASS = 100
};

static size_t usual_page(const sdbs__selection *self)
{
    bool is_divided = sdbs__plan_is_divided(&self->plan);
    size_t least = is_divided ? MIN_DIVIDED_PAGE : MIN_PAGE;
    size_t size = SDBS__MAX(ITEMS_PER_ROUND / self->stream_count, least);

    /* A divided query has so many streams that each cannot have the user's whole page. */
    if (self->page_size && !sdbs__selection_merges_names(self))
        size = is_divided ? SDBS__MIN(size, self->page_size) : self->page_size;
    return SDBS__MIN(size, SDBS__MAX_PAGE_SIZE);
}

/*
 * Going on from a key may take several requests, and what is not delivered is read again after the
 * next saved cursor. So a stream asks for its share, and for more once the merge draws on it.
 */
static size_t next_page(const sdbs__selection *self, const sdbs__stream *stream)
{
    size_t size = usual_page(self);
    size_t share = 2 * size / self->stream_count + SHARE_MARGIN; /* that chance seldom exceeds */

    if (!stream->from.bytes)
        return size;
    return SDBS__MIN(size, SDBS__MAX(share, PAGE_GROWTH * stream->merged));
}

/* Whether the items with the last key of the next reply will have to be read again. */
static bool loses_last_key(const sdbs__selection *self, const sdbs__stream *stream)
{
    return self->plan.by_key && stream->range != SDBS__AT_KEY;
}

static uint64_t least_limit(const sdbs__selection *self, const sdbs__stream *stream)
{
    return loses_last_key(self, stream) ? 2 : 1;
}

static size_t page_bytes(const sdbs__selection *self)
{
    return SDBS__MAX(BYTES_PER_ROUND / self->stream_count, usual_page(self) * SMALL_ITEM_BYTES);
}

static size_t items_that_fit(const sdbs__selection *self, const sdbs__stream *stream)
{
    return SDBS__MIN(page_bytes(self) / SDBS__MAX(stream->item_bytes, 1), SDBS__MAX_PAGE_SIZE);
}

static bool has_large_items(const sdbs__selection *self, const sdbs__stream *stream)
{
    return items_that_fit(self, stream) == 0;
}

void sdbs__selection_expect_large_items(const sdbs__selection *self, sdbs__stream *stream)
{
    stream->item_bytes = page_bytes(self) + 1;
}

uint64_t sdbs__selection_limit(const sdbs__selection *self, const sdbs__stream *stream)
{
    uint64_t room = sdbs__selection_room(self) - sdbs__stream_held(stream);

    if (sdbs__selection_merges_names(self))
        return usual_page(self);
    if (stream->lists_names)
        return SDBS__MAX_PAGE_SIZE;
    /* A count's limit may be of any size, but what the service does with a huge one is unknown. */
    if (sdbs__selection_counts(self))
        return room <= INT32_MAX ? room : 0;

    uint64_t fresh = stream->to_pass >= MAX_TO_PASS ? 0 : SDBS__MIN(room, next_page(self, stream));
    /* One stream of a few may have to fill the page alone. */
    if (loses_last_key(self, stream) && self->stream_count <= FEW_STREAMS)
        fresh++;
    /* A reply that ends the answer needs no search for stragglers, which costs more than some rows.
     */
    if (loses_last_key(self, stream) && self->stream_count == 1 && self->plan.seeks_stragglers)
        fresh = SDBS__MAX(fresh, SDBS__MIN(room, MIN_PAGE));
    /* Its place is further on than its token said. Doubling gets there in a few requests. */
    if (self->plan.as_domain && stream->seeking && stream->to_pass == 0)
        fresh = SDBS__MAX(fresh, stream->passed);
    return SDBS__MAX(SDBS__MIN(stream->to_pass + fresh, items_that_fit(self, stream)),
                     least_limit(self, stream));
}

bool sdbs__selection_can_ask_for_less(const sdbs__selection *self, const sdbs__stream *stream)
{
    return !sdbs__selection_counts(self) &&
           sdbs__selection_limit(self, stream) > least_limit(self, stream);
}

static bool can_take_page(const sdbs__selection *self, const sdbs__stream *stream)
{
    return !stream->exhausted && !stream->ahead.page &&
           sdbs__stream_held(stream) < sdbs__selection_room(self);
}

/* Streams drain at much the same pace, so topping up early saves each a round of its own. */
static bool is_running_low(const sdbs__selection *self, const sdbs__stream *stream)
{
    return can_take_page(self, stream) &&
           sdbs__stream_held(stream) <=
               SDBS__MIN(next_page(self, stream) / 2, items_that_fit(self, stream));
}

/* The merge needs an item from each stream, however large that is. */
static size_t spare_bytes(const sdbs__selection *self)
{
    size_t spare = SPARE_BYTES;

    for (size_t i = 0; i < self->stream_count; i++) {
        const sdbs__stream *stream = &self->streams[i];
        size_t held = sdbs__stream_bytes(stream);
        size_t due = SDBS__MAX(2 * page_bytes(self), stream->item_bytes);

        spare -= SDBS__MIN(held - SDBS__MIN(held, due), spare);
    }
    return spare;
}

/* Each large item would take a round of its own, so the streams whose turn is next are asked early.
 */
static size_t read_ahead(sdbs__selection *self, size_t count, size_t *spare)
{
    sdbs__selection_sort_heap(self);
    for (size_t i = 0; i < self->heap_count; i++) {
        sdbs__stream *stream = self->heap[i];

        if (has_large_items(self, stream) && can_take_page(self, stream) &&
            sdbs__stream_held(stream) == 1 && stream->item_bytes <= *spare) {
            *spare -= stream->item_bytes;
            self->asked[count++] = stream;
        }
    }
    return count;
}

sdbs__rations sdbs__selection_ration(sdbs__selection *self)
{
    sdbs__rations rations = {0};

    for (size_t i = 0; i < self->stream_count; i++) {
        sdbs__stream *stream = &self->streams[i];

        if (is_running_low(self, stream)) {
            self->asked[rations.count++] = stream;
            rations.has_large_items |= has_large_items(self, stream);
        }
    }
    if (rations.count == 0)
        return rations;

    size_t spare = spare_bytes(self);
    if (rations.has_large_items)
        rations.count = read_ahead(self, rations.count, &spare);
    /* A reply is larger than its items, by its markup. Half is kept back for reading ahead. */
    rations.cap = (sdbs__reply_cap){2 * page_bytes(self), spare / 2};
    return rations;
}
