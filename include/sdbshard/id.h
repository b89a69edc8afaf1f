/* Tagged IDs, the active list and the capacity planner. None of this needs a client. */
#ifndef SDBSHARD_ID_H
#define SDBSHARD_ID_H

#include "sdbshard/error.h"

SDBS_BEGIN_DECLS

#define SDBS_MAX_TAG_LETTERS 6
#define SDBS_MAX_TAGS 10000 /* that one table can use in its life */

/* An item's ID. It is a plain value: copy it freely, and free nothing. */
typedef struct sdbs_id {
    uint64_t number;                    /* 6 */
    size_t length;                      /* of `text` */
    char tag[SDBS_MAX_TAG_LETTERS + 1]; /* "D"; "" in a hashed table */
    char text[SDBS_MAX_TEXT_BYTES + 1]; /* "6D" */
} sdbs_id;

/*
 * Decodes an ID such as "6D" or "1234@42" into your struct. "6d" is read as "6D".
 * Errors: SDBS_ERR_BAD_ID, with a message that names the flaw. Threads: safe.
 */
SDBS_API sdbs_status sdbs_id_parse(sdbs_id *out, const char *text, sdbs_error **err);

/* The key of an ID such as "1234@42", borrowed from it, or NULL. Cannot fail; thread-safe. */
SDBS_API const char *sdbs_id_key(const sdbs_id *id);

/* The ordered tags that take new items: number n goes to tag n mod count. */
typedef struct sdbs_active_list sdbs_active_list;

/*
 * Makes the list A, B, C, ... of `count` tags. Free it with sdbs_active_list_free().
 * Errors: SDBS_ERR_INVALID for 0, SDBS_ERR_TABLE_LIMIT, SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_active_list_new(sdbs_active_list **out, size_t count, sdbs_error **err);

/*
 * Makes a list from text such as "A,C,D" and the first tag never used, such as "E". Free it with
 * sdbs_active_list_free().
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_active_list_parse(sdbs_active_list **out, const char *tags,
                                            const char *next_tag, sdbs_error **err);

/* The number of active tags. Cannot fail. Threads: safe while none changes the list. */
SDBS_API size_t sdbs_active_list_count(const sdbs_active_list *list);

/*
 * The tag at `index`, borrowed until the list changes, or NULL past the end. Cannot fail.
 * Threads: safe while none changes the list.
 */
SDBS_API const char *sdbs_active_list_tag(const sdbs_active_list *list, size_t index);

/*
 * Writes the ID that a new item with this number gets. Cannot fail.
 * Threads: safe while none changes the list.
 */
SDBS_API void sdbs_active_list_place(sdbs_id *out, const sdbs_active_list *list, uint64_t number);

/*
 * Removes `tag` and appends the next unused one. A failure leaves the list as it was.
 * Errors: SDBS_ERR_NO_SUCH_TAG if it is not active, SDBS_ERR_INVALID, SDBS_ERR_TABLE_LIMIT.
 * Threads: one at a time per list.
 */
SDBS_API sdbs_status sdbs_active_list_rotate(sdbs_active_list *list, const char *tag,
                                             sdbs_error **err);

/*
 * Appends the next `count` unused tags. A failure leaves the list as it was.
 * Errors: SDBS_ERR_TABLE_LIMIT, SDBS_ERR_NO_MEMORY. Threads: one at a time per list.
 */
SDBS_API sdbs_status sdbs_active_list_grow(sdbs_active_list *list, size_t count, sdbs_error **err);

/* Frees a list that no other thread is using. Cannot fail. */
SDBS_API void sdbs_active_list_free(sdbs_active_list *list);

/*
 * How many domains take this many writes an hour, if one takes `writes_per_second` (0 means 25).
 * At least 1. Cannot fail; thread-safe.
 */
SDBS_API uint64_t sdbs_plan_domains(uint64_t requests_per_hour, uint32_t writes_per_second);

SDBS_END_DECLS

#endif
