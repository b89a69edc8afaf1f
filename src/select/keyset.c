#include "select/keyset.h"

#include <stdlib.h>

#include "base/item.h"
#include "base/text.h"

typedef struct row {
    const sdbs__plan *plan;
    sdbs__position position;
    sdbs_item *item;
} row;

static sdbs_item **items_of(sdbs_page *page)
{
    return (sdbs_item **)(void *)page->items.data;
}

static sdbs__position position_at(const sdbs__plan *plan, const sdbs_page *page, size_t index)
{
    return sdbs__plan_position(plan, sdbs_page_item(page, index));
}

static int compare_rows(const void *first, const void *second)
{
    const row *a = first;
    const row *b = second;

    return sdbs__plan_compare_positions(a->plan, a->position, b->position);
}

static bool sort_page(sdbs_page *page, const sdbs__plan *plan)
{
    size_t count = sdbs_page_count(page);
    row *rows = calloc(count + 1, sizeof(*rows));

    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i] = (row){plan, position_at(plan, page, i), items_of(page)[i]};
    qsort(rows, count, sizeof(*rows), compare_rows);
    for (size_t i = 0; i < count; i++)
        items_of(page)[i] = rows[i].item;
    free(rows);
    return true;
}

/* How many items of a sorted page come before the position. */
static size_t rank_in(const sdbs_page *page, const sdbs__plan *plan, sdbs__position position)
{
    size_t low = 0;

    for (size_t high = sdbs_page_count(page); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (sdbs__plan_compare_positions(plan, position_at(plan, page, middle), position) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool holds(const sdbs_page *page, const sdbs__plan *plan, sdbs__position position)
{
    size_t rank = rank_in(page, plan, position);

    return rank < sdbs_page_count(page) &&
           sdbs__plan_compare_positions(plan, position_at(plan, page, rank), position) == 0;
}

/* A reply need not agree with its select: the item may have changed meanwhile. */
static bool is_in_range(const sdbs__stream *stream, const sdbs__plan *plan, sdbs__position position)
{
    if (!position.key.bytes || !stream->from.bytes)
        return position.key.bytes != NULL;

    int order = sdbs__plan_compare(plan, position.key, sdbs__span_of(stream->from));
    return order == 0 ? stream->range != SDBS__PAST_KEY
                      : order > 0 && stream->range != SDBS__AT_KEY;
}

static bool is_new(const sdbs__stream *stream, const sdbs__plan *plan, sdbs__position position)
{
    sdbs__position last = {sdbs__span_of(stream->from), sdbs__span_of(stream->after)};

    return is_in_range(stream, plan, position) &&
           (!last.name.bytes || sdbs__plan_compare_positions(plan, position, last) > 0);
}

static bool is_new_before_frontier(const sdbs__stream *stream, const sdbs__plan *plan,
                                   sdbs__position position)
{
    return is_new(stream, plan, position) &&
           sdbs__plan_compare(plan, position.key, sdbs__span_of(stream->frontier)) < 0;
}

typedef bool position_test(const sdbs__stream *stream, const sdbs__plan *plan,
                           sdbs__position position);

static void keep_if(position_test *test, sdbs_page *page, const sdbs__stream *stream,
                    const sdbs__plan *plan)
{
    size_t kept = 0;

    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        if (test(stream, plan, position_at(plan, page, i)))
            items_of(page)[kept++] = items_of(page)[i];
        else
            sdbs_item_free(items_of(page)[i]);
    }
    page->items.length = kept * sizeof(sdbs_item *);
}

static bool is_at_start(const sdbs__stream *stream, sdbs__span key)
{
    return stream->from.bytes && sdbs__span_compare(key, sdbs__span_of(stream->from)) == 0;
}

/* Gives the unchecked page up to the frontier, from which the stream then goes on. */
static sdbs_page *advance(sdbs__stream *stream, const sdbs__plan *plan)
{
    sdbs_page *page = stream->unchecked;
    sdbs__span frontier = sdbs__span_of(stream->frontier);
    size_t count = sdbs_page_count(page);
    bool ends_in_long_run =
        sdbs__span_compare(position_at(plan, page, (count - 1) / 2).key, frontier) == 0;

    keep_if(is_new_before_frontier, page, stream, plan);
    if (!is_at_start(stream, frontier))
        sdbs__owned_text_clear(&stream->after);
    sdbs__owned_text_clear(&stream->from);
    stream->from = stream->frontier;
    stream->frontier = (sdbs__owned_text){0};
    stream->range = ends_in_long_run || sdbs_page_count(page) == 0 ? SDBS__AT_KEY : SDBS__FROM_KEY;
    stream->unchecked = NULL;
    return page;
}

static bool accept_range(sdbs_page **out, sdbs__stream *stream, const sdbs__plan *plan,
                         sdbs_page *page)
{
    keep_if(is_in_range, page, stream, plan);
    if (!sort_page(page, plan))
        return false;
    if (!page->next_token || sdbs_page_count(page) == 0) {
        keep_if(is_new, page, stream, plan);
        stream->exhausted = !page->next_token;
        sdbs__stream_follow_token(stream, page);
        *out = page;
        return true;
    }

    sdbs__span last = position_at(plan, page, sdbs_page_count(page) - 1).key;
    if (!sdbs__owned_text_set(&stream->frontier, last))
        return false;
    sdbs__stream_follow_token(stream, NULL);
    stream->unchecked = page;
    if (!plan->seeks_stragglers || is_at_start(stream, last))
        *out = advance(stream, plan);
    return true;
}

static bool accept_straddlers(sdbs_page **out, sdbs__stream *stream, const sdbs__plan *plan,
                              sdbs_page *page)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        sdbs__position position = position_at(plan, page, i);

        if (is_new_before_frontier(stream, plan, position) &&
            !holds(stream->unchecked, plan, position) &&
            !sdbs__owned_text_set(&stream->frontier, position.key))
            return false;
    }
    sdbs__stream_follow_token(stream, page);
    sdbs_page_free(page);
    if (!stream->token)
        *out = advance(stream, plan);
    return true;
}

static bool accept_ties(sdbs_page **out, sdbs__stream *stream, const sdbs__plan *plan,
                        sdbs_page *page)
{
    keep_if(is_new, page, stream, plan);

    size_t count = sdbs_page_count(page);
    if (count > 0 && !sdbs__owned_text_set(&stream->after, position_at(plan, page, count - 1).name))
        return false;
    if (!page->next_token)
        stream->range = SDBS__PAST_KEY;
    sdbs__stream_follow_token(stream, count > 0 ? NULL : page);
    *out = page;
    return true;
}

/* UTF-16 puts the characters above U+FFFF before those from U+E000, and UTF-8 after them. */
static bool utf16_disagrees(sdbs__span a, sdbs__span b)
{
    enum {
        LEAD_OF_E000 = 0xEE,
        LEAD_OF_10000 = 0xF0
    };

    for (size_t i = 0; i < a.length && i < b.length; i++) {
        unsigned char x = (unsigned char)a.bytes[i], y = (unsigned char)b.bytes[i];

        if (x != y)
            return SDBS__MIN(x, y) >= LEAD_OF_E000 && (x >= LEAD_OF_10000) != (y >= LEAD_OF_10000);
    }
    return false;
}

static bool follows_only_in_utf16(const sdbs__plan *plan, sdbs__span text, sdbs__owned_text start)
{
    return utf16_disagrees(text, sdbs__span_of(start)) &&
           sdbs__plan_compare(plan, text, sdbs__span_of(start)) < 0;
}

sdbs_status sdbs__keyset_check(const sdbs__stream *stream, const sdbs__plan *plan,
                               const sdbs_page *page, sdbs_error *error)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        sdbs__position position = position_at(plan, page, i);

        if (follows_only_in_utf16(plan, position.key, stream->from) ||
            (stream->range == SDBS__AT_KEY &&
             follows_only_in_utf16(plan, position.name, stream->after)))
            return SDBS__FAIL(error, SDBS_ERR_BAD_REPLY,
                              "domain %s sorts item \"%s\" by UTF-16 and not by UTF-8 bytes, so a "
                              "sorted query would lose items; leave out `order by`, or encode keys "
                              "and IDs that have characters from U+E000 on",
                              stream->shard.place.domain,
                              sdbs__excerpt(position.name.bytes, position.name.length).text);
    }
    return SDBS_OK;
}

bool sdbs__keyset_accept(sdbs_page **out, sdbs__stream *stream, const sdbs__plan *plan,
                         sdbs_page *page)
{
    *out = NULL;
    if (stream->unchecked)
        return accept_straddlers(out, stream, plan, page);
    if (stream->range == SDBS__AT_KEY)
        return accept_ties(out, stream, plan, page);
    return accept_range(out, stream, plan, page);
}
