/* Building results: items, pages and lists of names. */
#ifndef SDBS_BASE_ITEM_H
#define SDBS_BASE_ITEM_H

#include "base/buffer.h"
#include "base/error.h"
#include "sdbshard/item.h"

/* One allocation: this header, the pairs, then their text. */
struct sdbs_item {
    const char *name;
    size_t name_length;
    size_t attr_count;
    size_t text_size; /* of the pairs, whose text comes before the name */
    sdbs_attr attrs[];
};

/* A deep copy, or NULL for lack of memory. Lengths must be exact; NULL values stay NULL. */
sdbs_item *sdbs__item_new(const char *name, size_t name_length, const sdbs_attr *attrs,
                          size_t attr_count);

/* An item whose pairs have all their text, with NULs, in one array, which is quicker to copy. */
typedef struct sdbs__item_parts {
    const char *name;
    size_t name_length;
    const sdbs_attr *attrs;
    size_t attr_count;
    const char *text;
    size_t text_size;
} sdbs__item_parts;

/* Deep copies too. */
sdbs_item *sdbs__item_assemble(const sdbs__item_parts *parts);
sdbs_item *sdbs__item_copy(const sdbs_item *item);

/* A deep copy with one more pair, whose lengths are exact. */
sdbs_item *sdbs__item_with(const sdbs_item *item, const sdbs_attr *pair);

/* Takes out one pair, in place. Those after it move up. */
void sdbs__item_remove(sdbs_item *item, size_t index);

/* The bytes of its allocation. */
size_t sdbs__item_size(const sdbs_item *item);

bool sdbs__item_has_pair(const sdbs_item *item, const sdbs_attr *pair);

/* Whether `item` holds every pair of `part`. */
bool sdbs__item_includes(const sdbs_item *item, const sdbs_item *part);

struct sdbs_page {
    sdbs__buffer items; /* an array of sdbs_item * */
    char *next_token;
};

/* Takes the item, even if it fails for lack of memory. */
bool sdbs__page_add(sdbs_page *page, sdbs_item *item);

/* Leaves it empty, with nothing to free. */
void sdbs__page_clear(sdbs_page *page);

/* Adds the count in one reply to a `select count(*)`. */
sdbs_status sdbs__add_partial_count(uint64_t *total, const sdbs_page *page, sdbs_error *error);

struct sdbs_names {
    sdbs__buffer names; /* an array of char * */
    char *next_token;
};

/* Adds a copy; false for lack of memory. */
bool sdbs__names_add(sdbs_names *names, const char *name);

void sdbs__names_sort(sdbs_names *names);

#endif
