/* One domain's answer to a query: the page being read, the next, and how to ask for more. */
#ifndef SDBS_SELECT_STREAM_H
#define SDBS_SELECT_STREAM_H

#include "query/cursor_token.h"
#include "query/plan.h"
#include "route/shard.h"

typedef struct sdbs__held_page {
    sdbs_page *page; /* or NULL */
    char *token;     /* that asked for it, or NULL */
    size_t bytes;    /* of its items */
} sdbs__held_page;

/* Zeroed, with its shard set, it is at the start. */
typedef struct sdbs__stream {
    sdbs__shard shard;
    bool lists_names; /* in a count, since the domain still holds items that have moved */
    sdbs__held_page current;
    sdbs__held_page ahead;
    size_t position; /* in `current` */
    sdbs__span key;  /* of the item there, while the stream is in the merge */

    /* The next request. */
    bool exhausted;
    char *token;
    char *after; /* the last name received, if the query runs by name */
    size_t after_length;
    size_t item_bytes;      /* to expect of each item; 0 at first */
    sdbs_page *unconfirmed; /* its reply, until a lease shows that the domain still owns it */

    /* While a resumed stream passes over what was delivered before it was saved. */
    bool seeking;
    struct sdbs__ties {
        uint64_t count;
        uint64_t digest;
    } delivered_ties, passed_ties;
    size_t to_pass;
    size_t passed;
} sdbs__stream;

/* Makes the next request one for the names after `last`. False for lack of memory. */
bool sdbs__stream_go_on_after(sdbs__stream *stream, sdbs__span last);

/* Takes over `unconfirmed`, which needs `ahead` to be free. False for lack of memory. */
bool sdbs__stream_accept(sdbs__stream *stream, const sdbs__plan *plan, const sdbs__layout *layout);

/* The next item, or NULL if none is held. This frees the pages that are behind. */
const sdbs_item *sdbs__stream_head(sdbs__stream *stream);

/* Gives away the item that was just passed. The stream can no longer be marked. */
sdbs_item *sdbs__stream_take_passed(sdbs__stream *stream);

size_t sdbs__stream_held(const sdbs__stream *stream);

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
