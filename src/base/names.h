/* Building a list of names. A zeroed one, from calloc, is empty. */
#ifndef SDBS_BASE_NAMES_H
#define SDBS_BASE_NAMES_H

#include "base/buffer.h"
#include "sdbshard/item.h"

struct sdbs_names {
    sdbs__buffer names; /* an array of char * */
    char *next_token;
};

/* Adds a copy; false for lack of memory. */
bool sdbs__names_add(sdbs_names *names, const char *name);

void sdbs__names_sort(sdbs_names *names);

#endif
