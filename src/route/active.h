#ifndef SDBS_ROUTE_ACTIVE_H
#define SDBS_ROUTE_ACTIVE_H

#include "base/buffer.h"
#include "route/tag.h"

typedef struct sdbs__active_tag {
    sdbs__tag tag;
    sdbs__tag_name name;
} sdbs__active_tag;

/* Zeroed, it is the empty list that a first grow turns into A, B, C, ... */
struct sdbs_active_list {
    sdbs__active_tag *tags;
    size_t count;
    sdbs__tag next; /* the first tag never used */
};

/* These two fill a zeroed list. Dispose of it even if they fail. */
sdbs_status sdbs__active_parse(sdbs_active_list *out, const char *tags, const char *next_tag,
                               sdbs_error *error);
sdbs_status sdbs__active_copy(sdbs_active_list *out, const sdbs_active_list *list,
                              sdbs_error *error);

void sdbs__active_print(sdbs__buffer *out, const sdbs_active_list *list);
bool sdbs__active_contains(const sdbs_active_list *list, sdbs__tag tag);
/* Retires an active tag, and puts none in its place. */
void sdbs__active_remove(sdbs_active_list *list, sdbs__tag tag);
sdbs_status sdbs__active_rotate(sdbs_active_list *list, sdbs__tag tag, sdbs_error *error);
sdbs_status sdbs__active_grow(sdbs_active_list *list, size_t count, sdbs_error *error);
void sdbs__active_dispose(sdbs_active_list *list);

#endif
