#include "select/stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"

enum {
    KEY_START_BYTES = 64,
    /* A token for a plain domain's client is not trusted to name a place that is near. */
    MAX_PASSED_AS_DOMAIN = 4 * SDBS__QUERY_LARGEST_PAGE,
    MAX_GROWTH = 4 /* from page to page, as a few small items say little of the next */
};

static void drop_unowned(sdbs_page *page, const sdbs__shard *shard, const sdbs__layout *layout)
{
    sdbs_item **items = (sdbs_item **)(void *)page->items.data;
    size_t kept = 0;

    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        if (sdbs__shard_shows(layout, shard, items[i]))
            items[kept++] = items[i];
        else
            sdbs_item_free(items[i]);
    }
    page->items.length = kept * sizeof(sdbs_item *);
}

bool sdbs__stream_go_on_after(sdbs__stream *stream, sdbs__span last)
{
    char *name = realloc(stream->after, last.length + 1);

    if (!name)
        return false;
    stream->after = memcpy(name, last.bytes, last.length + 1);
    stream->after_length = last.length;
    return true;
}

static size_t bytes_of(const sdbs_page *page)
{
    size_t bytes = 0;

    for (size_t i = 0; i < sdbs_page_count(page); i++)
        bytes += sdbs__item_size(sdbs_page_item(page, i));
    return bytes;
}

bool sdbs__stream_accept(sdbs__stream *stream, const sdbs__plan *plan, const sdbs__layout *layout)
{
    sdbs_page *page = stream->unconfirmed;
    size_t count = sdbs_page_count(page);
    bool goes_by_name = plan->by_name && count > 0;

    if (goes_by_name &&
        !sdbs__stream_go_on_after(stream, sdbs__plan_key(plan, sdbs_page_item(page, count - 1))))
        return false;
    stream->unconfirmed = NULL;
    stream->ahead = (sdbs__held_page){page, stream->token, bytes_of(page)};
    if (count > 0)
        stream->item_bytes =
            SDBS__MAX(stream->ahead.bytes / count, stream->item_bytes / MAX_GROWTH);
    stream->exhausted = !page->next_token;
    stream->to_pass -= SDBS__MIN(stream->to_pass, count);
    stream->token = NULL;
    if (!goes_by_name) {
        stream->token = page->next_token;
        page->next_token = NULL;
    }
    if (stream->shard.was_split && plan->query.output != SDBS__OUTPUT_COUNT)
        drop_unowned(page, &stream->shard, layout);
    return true;
}

static size_t count_of(const sdbs__held_page *held)
{
    return held->page ? sdbs_page_count(held->page) : 0;
}

static void release(sdbs__held_page *held)
{
    sdbs_page_free(held->page);
    free(held->token);
    *held = (sdbs__held_page){0};
}

const sdbs_item *sdbs__stream_head(sdbs__stream *stream)
{
    while (stream->position == count_of(&stream->current) &&
           (stream->current.page || stream->ahead.page)) {
        release(&stream->current);
        stream->current = stream->ahead;
        stream->ahead = (sdbs__held_page){0};
        stream->position = 0;
    }
    return stream->current.page ? sdbs_page_item(stream->current.page, stream->position) : NULL;
}

sdbs_item *sdbs__stream_take_passed(sdbs__stream *stream)
{
    sdbs_item **slot =
        (sdbs_item **)(void *)stream->current.page->items.data + stream->position - 1;
    sdbs_item *item = *slot;

    *slot = NULL;
    return item;
}

size_t sdbs__stream_held(const sdbs__stream *stream)
{
    return count_of(&stream->current) - stream->position + count_of(&stream->ahead);
}

sdbs__span sdbs__key_start(sdbs__span key)
{
    return (sdbs__span){key.bytes, SDBS__MIN(key.length, KEY_START_BYTES)};
}

static int compare_to_last(const sdbs__plan *plan, const sdbs_item *item, sdbs__span last)
{
    return sdbs__plan_compare(plan, sdbs__key_start(sdbs__plan_key(plan, item)), last);
}

static void add_tie(struct sdbs__ties *ties, const sdbs__plan *plan, const sdbs_item *item)
{
    const uint64_t odd_factor = 0x9E3779B97F4A7C15U;
    sdbs__span key = sdbs__plan_key(plan, item);

    ties->count++;
    ties->digest = (ties->digest + sdbs__hash(item->name, item->name_length)) * odd_factor;
    ties->digest += key.bytes ? sdbs__hash(key.bytes, key.length) : 0;
}

/*
 * Skips the items whose keys sort before `last`, and then the ties with `last` that were delivered.
 * Those must be the same items in the same order as before, unless all of them are gone.
 */
bool sdbs__stream_seek(sdbs__stream *stream, const sdbs__plan *plan, sdbs__span last)
{
    const struct sdbs__ties *delivered = &stream->delivered_ties;
    struct sdbs__ties *passed = &stream->passed_ties;

    while (stream->seeking) {
        const sdbs_item *item = sdbs__stream_head(stream);

        if (!item && !stream->exhausted)
            return true;

        int order = item ? compare_to_last(plan, item, last) : 1;
        if (order > 0 || (order == 0 && delivered->count == 0))
            break;
        if (++stream->passed > MAX_PASSED_AS_DOMAIN && plan->as_domain)
            return false;
        stream->position++;
        if (order == 0)
            add_tie(passed, plan, item);
        stream->seeking = order < 0 || passed->count < delivered->count;
    }
    stream->seeking = false;
    return passed->count == 0 || passed->digest == delivered->digest;
}

bool sdbs__stream_mark(sdbs__mark *out, const sdbs__stream *stream, const sdbs__plan *plan,
                       sdbs__span last)
{
    const char *token = stream->ahead.page ? stream->ahead.token : stream->token;

    *out =
        (sdbs__mark){stream->shard.label.tag, stream->shard.label.migration, stream->shard.stamp};
    if (stream->position < count_of(&stream->current)) {
        struct sdbs__ties ties = {0};

        for (size_t i = 0; i < stream->position; i++) {
            const sdbs_item *item = sdbs_page_item(stream->current.page, i);

            if (compare_to_last(plan, item, last) == 0)
                add_tie(&ties, plan, item);
        }
        token = stream->current.token;
        out->consumed = stream->position;
        out->ties = ties.count;
        out->digest = ties.digest;
    }
    out->token = (sdbs__span){token, token ? strlen(token) : 0};
    return !stream->exhausted || sdbs__stream_held(stream) > 0;
}

bool sdbs__stream_is_among_ties(const sdbs__stream *stream, const sdbs__plan *plan, sdbs__span last)
{
    sdbs__mark mark;

    if (!sdbs__stream_mark(&mark, stream, plan, last) || mark.ties == 0)
        return false;
    return mark.ties > 1 ||
           compare_to_last(plan, sdbs_page_item(stream->current.page, stream->position), last) == 0;
}

void sdbs__stream_pin(sdbs__stream *stream, sdbs_page *page)
{
    sdbs__buffer *held = &stream->current.page->items;
    sdbs_item **items = (sdbs_item **)(void *)held->data;
    const sdbs_item *last = items[stream->position - 1];
    size_t count = sdbs_page_count(page);
    const sdbs_item *end = count > 0 ? sdbs_page_item(page, count - 1) : NULL;

    if (!end || !page->next_token ||
        !sdbs__text_equal(end->name, end->name_length, last->name, last->name_length))
        return;
    for (size_t i = 0; i < stream->position; i++)
        sdbs_item_free(items[i]);
    held->length -= stream->position * sizeof(sdbs_item *);
    memmove((void *)items, (void *)(items + stream->position), held->length);
    stream->position = 0;
    free(stream->current.token);
    stream->current.token = page->next_token;
    page->next_token = NULL;
}

bool sdbs__stream_resume(sdbs__stream *stream, const sdbs__mark *mark)
{
    stream->seeking = true;
    stream->delivered_ties = (struct sdbs__ties){mark->ties, mark->digest};
    stream->to_pass = (uint32_t)mark->consumed;
    return mark->token.length == 0 || (stream->token = strdup(mark->token.bytes)) != NULL;
}

void sdbs__stream_dispose(sdbs__stream *stream)
{
    release(&stream->current);
    release(&stream->ahead);
    sdbs_page_free(stream->unconfirmed);
    free(stream->token);
    free(stream->after);
}
