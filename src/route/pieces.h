/*
 * Long ASCII text as the values of one attribute, each "<i>/<n>:<part>". A single replacing put
 * swaps them all, so no stale piece can stay behind, and a missing one shows.
 */
#ifndef SDBS_ROUTE_PIECES_H
#define SDBS_ROUTE_PIECES_H

#include "base/buffer.h"
#include "sdbshard/item.h"

/* Appends the values, each with its NUL, and returns their number; 0 for lack of memory. */
size_t sdbs__pieces_cut(sdbs__buffer *out, const char *text);

/* Appends the text; false unless the values of `name` are exactly one whole set of pieces. */
bool sdbs__pieces_join(sdbs__buffer *out, const sdbs_item *item, const char *name);

/* How many pieces it would take. */
size_t sdbs__pieces_count(const char *text);

#endif
