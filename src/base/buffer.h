/*
 * A growing run of bytes, always followed by a NUL once it holds any. A zeroed buffer is empty.
 * Lack of memory sets `failed` and turns later appends into no-ops, so one check at the end serves
 * a whole series of them.
 */
#ifndef SDBS_BASE_BUFFER_H
#define SDBS_BASE_BUFFER_H

#include <stdbool.h>

#include "base/macros.h"

typedef struct sdbs__buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} sdbs__buffer;

/* Room for `count` more bytes and a NUL, or NULL. Commit the part that you fill. */
char *sdbs__buffer_reserve(sdbs__buffer *buffer, size_t count);
void sdbs__buffer_commit(sdbs__buffer *buffer, size_t count);

void sdbs__buffer_append(sdbs__buffer *buffer, const void *bytes, size_t count);
void sdbs__buffer_puts(sdbs__buffer *buffer, const char *text);
void sdbs__buffer_printf(sdbs__buffer *buffer, const char *format, ...) SDBS__PRINTF(2, 3);

/* The contents as a C string; "" if there are none. */
const char *sdbs__buffer_text(const sdbs__buffer *buffer);

/* Empties the buffer and forgets a failure, but keeps its memory. */
void sdbs__buffer_clear(sdbs__buffer *buffer);
void sdbs__buffer_dispose(sdbs__buffer *buffer);

#endif
