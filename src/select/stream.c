#include "select/stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"
#include "select/keyset.h"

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

bool sdbs__owned_text_set(sdbs__owned_text *text, sdbs__span value)
{
    char *bytes = realloc(text->bytes, value.length + 1);

    if (bytes)
        *text = (sdbs__owned_text){memcpy(bytes, value.bytes, value.length + 1), value.length};
    return bytes != NULL;
}

void sdbs__owned_text_clear(sdbs__owned_text *text)
{
    free(text->bytes);
    *text = (sdbs__owned_text){0};
}

bool sdbs__stream_start_after(sdbs__stream *stream, const sdbs__plan *plan, sdbs__position last)
{
    if (!plan->by_key)
        return sdbs__owned_text_set(&stream->after, last.key);
    return sdbs__owned_text_set(&stream->from, last.key) &&
           sdbs__owned_text_set(&stream->after, last.name);
}

sdbs__page_request sdbs__stream_request(const sdbs__stream *stream, const sdbs__plan *plan,
                                        uint64_t limit)
{
    const sdbs_page *page = stream->unchecked;

    return (sdbs__page_request){
        .part = stream->part,
        .limit = limit,
        .after = sdbs__span_of(stream->after),
        .range = stream->range,
        .key = sdbs__span_of(stream->from),
        .straddled = page ? sdbs__plan_key(plan, sdbs_page_item(page, sdbs_page_count(page) - 1))
                          : (sdbs__span){0},
    };
}

void sdbs__stream_follow_token(sdbs__stream *stream, sdbs_page *page)
{
    free(stream->token);
    stream->token = page ? page->next_token : NULL;
    if (page)
        page->next_token = NULL;
}

static size_t bytes_of(const sdbs_page *page)
{
    size_t bytes = 0;

    for (size_t i = 0; i < sdbs_page_count(page); i++)
        bytes += sdbs__item_size(sdbs_page_item(page, i));
    return bytes;
}

static bool accept_by_key(sdbs__stream *stream, const sdbs__plan *plan, sdbs_page *page)
{
    sdbs_page *ready = NULL;

    if (!sdbs__keyset_accept(&ready, stream, plan, page))
        return false;
    stream->unchecked_bytes = stream->unchecked ? bytes_of(stream->unchecked) : 0;
    if (ready && sdbs_page_count(ready) > 0)
        stream->ahead.page = ready;
    else
        sdbs_page_free(ready);
    return true;
}

static bool accept_as_it_is(sdbs__stream *stream, const sdbs__plan *plan, sdbs_page *page)
{
    size_t count = sdbs_page_count(page);
    bool goes_by_name = plan->by_name && count > 0;

    if (goes_by_name && !sdbs__owned_text_set(
                            &stream->after, sdbs__plan_key(plan, sdbs_page_item(page, count - 1))))
        return false;
    stream->ahead = (sdbs__held_page){page, stream->token};
    stream->token = NULL;
    stream->exhausted = !page->next_token;
    stream->to_pass -= SDBS__MIN(stream->to_pass, count);
    sdbs__stream_follow_token(stream, goes_by_name ? NULL : page);
    return true;
}

bool sdbs__stream_accept(sdbs__stream *stream, const sdbs__plan *plan, const sdbs__layout *layout)
{
    sdbs_page *page = stream->unconfirmed;
    size_t count = sdbs_page_count(page);

    /* The reply that looks for stragglers holds only their keys. */
    if (count > 0 && !stream->unchecked)
        stream->item_bytes = SDBS__MAX(bytes_of(page) / count, stream->item_bytes / MAX_GROWTH);
    if (!(plan->by_key ? accept_by_key : accept_as_it_is)(stream, plan, page))
        return false;
    stream->unconfirmed = NULL;
    if (!stream->ahead.page)
        return true;
    if (stream->shard.was_split && plan->query.output != SDBS__OUTPUT_COUNT)
        drop_unowned(stream->ahead.page, &stream->shard, layout);
    stream->ahead.bytes = bytes_of(stream->ahead.page);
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

static sdbs_item **slot_at(const sdbs__stream *stream, size_t position)
{
    return (sdbs_item **)(void *)stream->current.page->items.data + position;
}

sdbs_item *sdbs__stream_head(sdbs__stream *stream)
{
    while (stream->position == count_of(&stream->current) &&
           (stream->current.page || stream->ahead.page)) {
        release(&stream->current);
        stream->current = stream->ahead;
        stream->ahead = (sdbs__held_page){0};
        stream->position = 0;
    }
    return stream->current.page ? *slot_at(stream, stream->position) : NULL;
}

sdbs_item *sdbs__stream_take_passed(sdbs__stream *stream)
{
    sdbs_item **slot = slot_at(stream, stream->position - 1);
    sdbs_item *item = *slot;

    *slot = NULL;
    return item;
}

size_t sdbs__stream_held(const sdbs__stream *stream)
{
    return count_of(&stream->current) - stream->position + count_of(&stream->ahead);
}

size_t sdbs__stream_bytes(const sdbs__stream *stream)
{
    return stream->current.bytes + stream->ahead.bytes + stream->unchecked_bytes;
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
    sdbs_page_free(stream->unchecked);
    sdbs__owned_text_clear(&stream->after);
    sdbs__owned_text_clear(&stream->from);
    sdbs__owned_text_clear(&stream->frontier);
}
