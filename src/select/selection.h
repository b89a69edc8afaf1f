/*
 * A query under way on a table. choose_streams.c chooses a stream for each domain that can hold a
 * match, fetch.c fills the streams in parallel rounds as far as rations.c allows, and merge.c
 * yields their items in order.
 */
#ifndef SDBS_SELECT_SELECTION_H
#define SDBS_SELECT_SELECTION_H

#include "select/holders.h"
#include "select/stream.h"
#include "table/router.h"

typedef struct sdbs__selection {
    sdbs__router router; /* it holds a reference to the table */
    sdbs__plan plan;
    sdbs__plan listing; /* of the names that a count would count; it borrows from `plan` */
    bool consistent;
    size_t page_size;         /* or 0 */
    sdbs__cursor_token start; /* zeroed unless it was resumed */

    uint64_t delivered;
    size_t page_bytes; /* of the names and values delivered, if they must fit a domain's page */
    sdbs__buffer last; /* the key of the last item delivered */
    sdbs__buffer last_name; /* of that item, in a plan `by_key` */
    sdbs_item *lent;        /* that item, if it had to be made */
    uint64_t count;         /* of a count(*), so far */
    bool stale;             /* it cannot go on exactly */

    sdbs__holders holders;
    sdbs__layout *layout; /* that the streams follow; NULL until they are chosen */
    bool may_lack_tags;   /* until it has seen a layout that was read after its start */
    bool confirmed;       /* a round has ended since the streams were chosen */
    sdbs__stream *streams;
    size_t stream_count;
    sdbs__stream **heap; /* those that have an item, with the first in the query's order on top */
    size_t heap_count;
    sdbs__stream **pending; /* those whose next item is not known */
    size_t pending_count;
    sdbs__stream **asked;            /* in the round under way */
    const sdbs__stream *last_source; /* of the last item delivered, if it is one of these */
} sdbs__selection;

/* selection.c. It fills a zeroed struct; dispose of that even on failure. */
sdbs_status sdbs__selection_init(sdbs__selection *self, sdbs_table *table, const sdbs_query *query,
                                 sdbs_consistency consistency, sdbs_error *error);
/* Goes back to where it was opened. */
void sdbs__selection_rewind(sdbs__selection *self);
/* The place after the last item delivered, for the caller to free; NULL for lack of memory. */
char *sdbs__selection_save(const sdbs__selection *self);
sdbs_status sdbs__selection_fail_as_stale(sdbs__selection *self, sdbs_error *error);
void sdbs__selection_dispose(sdbs__selection *self);

/* choose_streams.c. Chooses the index that serves under the router's layout, if any. */
sdbs_status sdbs__selection_choose_index(sdbs__selection *self, sdbs_error *error);
sdbs_access sdbs__selection_access(const sdbs__selection *self);
/* Follows the router's layout, and the holders so far. New streams clear `confirmed`. */
sdbs_status sdbs__selection_follow_layout(sdbs__selection *self, sdbs_error *error);
void sdbs__selection_forget_streams(sdbs__selection *self);

/*
 * merge.c. Lends the next item until the next call, or gives NULL if it needs a fetch first. With
 * `as_domain` it is done once the next item would not fit the page.
 */
sdbs_status sdbs__selection_next(const sdbs_item **out, sdbs__selection *self, sdbs_error *error);
/* A count as the service gives it, for the caller to free; NULL for lack of memory. */
sdbs_item *sdbs__count_item(uint64_t count);
/* The item just lent, or a copy, for the caller to free; NULL for lack of memory. */
sdbs_item *sdbs__selection_keep(sdbs__selection *self, const sdbs_item *item);
/* Whether it is known, without a fetch, that no item is left. */
bool sdbs__selection_is_over(const sdbs__selection *self);
/* Puts `heap` wholly in the query's order, in which it is still a heap. */
void sdbs__selection_sort_heap(sdbs__selection *self);

typedef struct sdbs__rations {
    size_t count; /* of the streams in `asked` */
    bool has_large_items;
    sdbs__reply_cap cap;
} sdbs__rations;

/* rations.c. Chooses the streams of the next round. */
sdbs__rations sdbs__selection_ration(sdbs__selection *self);
/* The `limit` of a stream's next request, or 0 for none. */
uint64_t sdbs__selection_limit(const sdbs__selection *self, const sdbs__stream *stream);
/* For a stream whose reply was over the cap. Its next request is for one item. */
void sdbs__selection_expect_large_items(const sdbs__selection *self, sdbs__stream *stream);

/* Whether a reply that is too large could be asked for again with a lower limit. */
bool sdbs__selection_can_ask_for_less(const sdbs__selection *self, const sdbs__stream *stream);

/* fetch.c. Appends the select that a stream would send now. */
void sdbs__selection_print_request(sdbs__buffer *out, const sdbs__selection *self,
                                   const sdbs__stream *stream);
/* One round; after a failure nothing has changed. */
void sdbs__selection_fetch(sdbs__selection *self, sdbs__task *parent, sdbs__step *next);

/* collect.c. Fills an empty page with up to `most` items, or with their tally. */
void sdbs__selection_collect(sdbs__selection *self, sdbs_page *page, uint64_t most,
                             sdbs__task *parent, sdbs__step *next);

/* pin.c. Tries to make the place one that no later write can unsettle. Only saving may follow. */
void sdbs__selection_pin(sdbs__selection *self, sdbs__task *parent, sdbs__step *next);

/* table_cursor.c. Whether the item that it just gave lies elsewhere than where its name leads. */
bool sdbs__table_cursor_gave_misplaced(sdbs_cursor *cursor, const sdbs_item *item);

/* The items delivered since it was opened. */
static inline uint64_t sdbs__selection_progress(const sdbs__selection *self)
{
    return self->delivered - self->start.delivered;
}

static inline bool sdbs__selection_counts(const sdbs__selection *self)
{
    return self->plan.query.output == SDBS__OUTPUT_COUNT;
}

/* How many more items, or counted items, the query's limit allows. */
static inline uint64_t sdbs__selection_room(const sdbs__selection *self)
{
    uint64_t limit = self->plan.query.has_limit ? self->plan.query.limit : UINT64_MAX;

    return limit - SDBS__MIN(limit, sdbs__selection_counts(self) ? self->count : self->delivered);
}

static inline sdbs__position sdbs__selection_last(const sdbs__selection *self)
{
    return (sdbs__position){{sdbs__buffer_text(&self->last), self->last.length},
                            {sdbs__buffer_text(&self->last_name), self->last_name.length}};
}

/* The parts of a divided count may share items, so their names go through the merge. */
static inline bool sdbs__selection_merges_names(const sdbs__selection *self)
{
    return sdbs__selection_counts(self) && sdbs__plan_is_divided(&self->plan);
}

#endif
