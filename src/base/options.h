#ifndef SDBS_BASE_OPTIONS_H
#define SDBS_BASE_OPTIONS_H

#include "base/error.h"

/*
 * Copies a struct that starts with its size into this release's version of it. Fields that the
 * caller's release lacks become zero; fields that ours lacks must be zero. For that to work, no
 * such struct may end in padding: end it with a pointer, a size_t or a uint64_t.
 */
sdbs_status sdbs__options_copy(void *out, size_t size, const void *given, sdbs_error *error);

#endif
