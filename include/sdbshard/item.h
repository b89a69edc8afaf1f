/*
 * Attributes, items, pages of items and lists of names.
 *
 * Items, pages and lists never change, so any thread may read them. Their getters cannot fail,
 * and what a getter returns is borrowed from the object. Each string that the library returns
 * ends in a NUL that its length does not count.
 */
#ifndef SDBSHARD_ITEM_H
#define SDBSHARD_ITEM_H

#include "sdbshard/common.h"

SDBS_BEGIN_DECLS

/* As a length: the text ends at its first NUL. */
#define SDBS_NUL_TERMINATED SIZE_MAX

/* What a put does to the values that a name already has. */
typedef enum sdbs_put_mode {
    SDBS_PUT_DEFAULT = 0, /* tables replace; plain domains add, as SimpleDB does */
    SDBS_PUT_ADD = 1,
    SDBS_PUT_REPLACE = 2
} sdbs_put_mode;

/*
 * One name-value pair; repeat a name to give it several values. Both are UTF-8 and may hold NUL,
 * and a value may be empty. In a delete, a NULL value stands for all the values of the name.
 */
typedef struct sdbs_attr {
    const char *name;
    size_t name_length;
    const char *value;
    size_t value_length;
    sdbs_put_mode mode; /* overrides the call's mode; if one pair of a name replaces, all do */
} sdbs_attr;

/* Initialisers for an sdbs_attr: from two C strings, or with a value of the given length. */
#define SDBS_ATTR(name, value) SDBS_ATTR_BYTES(name, value, SDBS_NUL_TERMINATED)
#define SDBS_ATTR_BYTES(name, value, length)                             \
    {                                                                    \
        (name), SDBS_NUL_TERMINATED, (value), (length), SDBS_PUT_DEFAULT \
    }

/* An item as read from the service. */
typedef struct sdbs_item sdbs_item;

/* The item's name, which in a table is its ID. */
SDBS_API const char *sdbs_item_name(const sdbs_item *item);

/* The length of that name, which may hold NUL. */
SDBS_API size_t sdbs_item_name_length(const sdbs_item *item);

/* The number of pairs. */
SDBS_API size_t sdbs_item_attr_count(const sdbs_item *item);

/* All the pairs, in the service's order, with exact lengths. They can be passed to a put. */
SDBS_API const sdbs_attr *sdbs_item_attrs(const sdbs_item *item);

/* The next pair with this name after `previous` (NULL for the first), or NULL. */
SDBS_API const sdbs_attr *sdbs_item_find(const sdbs_item *item, const char *name,
                                         const sdbs_attr *previous);

/* The first value of `name`, or NULL if it has none. */
SDBS_API const char *sdbs_item_value(const sdbs_item *item, const char *name);

/* Frees an item that you own and no other thread is reading. */
SDBS_API void sdbs_item_free(sdbs_item *item);

/* One reply to a select. */
typedef struct sdbs_page sdbs_page;

/* The number of items. A page may be short or empty and still not be the last. */
SDBS_API size_t sdbs_page_count(const sdbs_page *page);

/* An item, in the service's order, or NULL past the end. */
SDBS_API const sdbs_item *sdbs_page_item(const sdbs_page *page, size_t index);

/* The token that asks for the next page, or NULL on the last. */
SDBS_API const char *sdbs_page_next_token(const sdbs_page *page);

/* Frees a page, and its items, that no other thread is reading. */
SDBS_API void sdbs_page_free(sdbs_page *page);

/* The names of domains or tables. */
typedef struct sdbs_names sdbs_names;

/* The number of names. */
SDBS_API size_t sdbs_names_count(const sdbs_names *names);

/* A name, or NULL past the end. */
SDBS_API const char *sdbs_names_at(const sdbs_names *names, size_t index);

/* The token that asks for more names, or NULL if there are none. */
SDBS_API const char *sdbs_names_next_token(const sdbs_names *names);

/* Frees a list that no other thread is reading. */
SDBS_API void sdbs_names_free(sdbs_names *names);

SDBS_END_DECLS

#endif
