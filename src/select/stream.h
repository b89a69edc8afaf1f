/* One domain's answer to a query, or to a part of it: the page being read, the next, and how to ask
 * for more. */
#ifndef SDBS_SELECT_STREAM_H
#define SDBS_SELECT_STREAM_H

#include "query/cursor_token.h"
#include "query/rewrite.h"
#include "route/shard.h"

typedef struct sdbs__held_page {
    sdbs_page *page; /* or NULL */
    char *token;     /* that asked for it, or NULL */
    size_t bytes;    /* of its items */
} sdbs__held_page;

typedef struct sdbs__owned_text {
    char *bytes; /* or NULL */
    size_t length;
} sdbs__owned_text;

/* False for lack of memory, and then it is unchanged. */
bool sdbs__owned_text_set(sdbs__owned_text *text, sdbs__span value);
void sdbs__owned_text_clear(sdbs__owned_text *text);

static inline sdbs__span sdbs__span_of(sdbs__owned_text text)
{
    return (sdbs__span){text.bytes, text.length};
}

/* Zeroed, with its shard set, it is at the start. */
typedef struct sdbs__stream {
    sdbs__shard shard;
    size_t part; /* of the plan's division */
    bool
        lists_names; /* in a count, since it is divided or the domain holds items that have moved */
    sdbs__held_page current;
    sdbs__held_page ahead;
    size_t position;     /* in `current` */
    sdbs__position head; /* of the item there, while the stream is in the merge */
    size_t merged;       /* items that the merge has taken from it */

    /* The next request. */
    bool exhausted;
    char *token;
    sdbs__owned_text after; /* the last name received, by name or among the ties with `from` */
    size_t item_bytes;      /* to expect of each item; 0 at first */
    sdbs_page *unconfirmed; /* its reply, until a lease shows that the domain still owns it */

    /* In a plan `by_key`; see keyset.h. */
    sdbs__key_range range;
    sdbs__owned_text from; /* the key at which that range starts; none at first */
    sdbs_page *unchecked;  /* sorted, while its stragglers are sought; or NULL */
    size_t unchecked_bytes;
    sdbs__owned_text frontier; /* the key before which that page lacks nothing, so far */

    /* While a resumed stream passes over what was delivered before it was saved. */
    bool seeking;
    struct sdbs__ties {
        uint64_t count;
        uint64_t digest;
    } delivered_ties, passed_ties;
    size_t to_pass;
    size_t passed;
} sdbs__stream;

/* Makes a new stream start after an item. False for lack of memory. */
bool sdbs__stream_start_after(sdbs__stream *stream, const sdbs__plan *plan, sdbs__position last);

/* What to ask next, borrowed from the stream. Its `token` goes with that. */
sdbs__page_request sdbs__stream_request(const sdbs__stream *stream, const sdbs__plan *plan,
                                        uint64_t limit);

/* Takes the page's token for the next request, which has none if the page is NULL. */
void sdbs__stream_follow_token(sdbs__stream *stream, sdbs_page *page);

/* Takes over `unconfirmed`, which needs `ahead` to be free. False for lack of memory. */
bool sdbs__stream_accept(sdbs__stream *stream, const sdbs__plan *plan, const sdbs__layout *layout);

/* The next item, or NULL if none is held. This frees the pages that are behind. */
sdbs_item *sdbs__stream_head(sdbs__stream *stream);

/* Gives away the item that was just passed. The stream can no longer be marked. */
sdbs_item *sdbs__stream_take_passed(sdbs__stream *stream);

size_t sdbs__stream_held(const sdbs__stream *stream);
size_t sdbs__stream_bytes(const sdbs__stream *stream);

/* Passes over the items delivered up to the key `last`. False if it cannot tell which they were. */
bool sdbs__stream_seek(sdbs__stream *stream, const sdbs__plan *plan, sdbs__span last);

/* The part of a key that a saved cursor holds. Keys that share it count as ties. */
sdbs__span sdbs__key_start(sdbs__span key);

/* The stream's place, borrowed from it; false if it is finished. */
bool sdbs__stream_mark(sdbs__mark *out, const sdbs__stream *stream, const sdbs__plan *plan,
                       sdbs__span last);

/* Whether a write to one of the ties with `last` would make its mark stale. */
bool sdbs__stream_is_among_ties(const sdbs__stream *stream, const sdbs__plan *plan,
                                sdbs__span last);

/* Forgets the items passed, and takes the page's token, if that page ends with the last of them. */
void sdbs__stream_pin(sdbs__stream *stream, sdbs_page *page);

/* False for lack of memory. */
bool sdbs__stream_resume(sdbs__stream *stream, const sdbs__mark *mark);

void sdbs__stream_dispose(sdbs__stream *stream);

#endif
