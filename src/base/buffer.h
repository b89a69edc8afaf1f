/*
 * A growing run of bytes, always followed by a NUL once it holds any. A zeroed buffer is empty.
 * Lack of memory sets `failed` and turns later appends into no-ops, so one check at the end serves
 * a whole series of them.
 */
#ifndef SDBS_BASE_BUFFER_H
#define SDBS_BASE_BUFFER_H

#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

typedef struct sdbs__buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} sdbs__buffer;

/* The slow path of sdbs__buffer_reserve(). The rest is inline, as it runs for each XML element. */
bool sdbs__buffer_grow(sdbs__buffer *buffer, size_t count);

/* Room for `count` more bytes and a NUL, or NULL. Commit the part that you fill. */
static inline char *sdbs__buffer_reserve(sdbs__buffer *buffer, size_t count)
{
    if (!buffer->failed && count >= buffer->capacity - buffer->length)
        buffer->failed = !sdbs__buffer_grow(buffer, count);
    return buffer->failed ? NULL : buffer->data + buffer->length;
}

static inline void sdbs__buffer_commit(sdbs__buffer *buffer, size_t count)
{
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
}

static inline void sdbs__buffer_append(sdbs__buffer *buffer, const void *bytes, size_t count)
{
    char *room = sdbs__buffer_reserve(buffer, count);

    if (room && count > 0) {
        memcpy(room, bytes, count);
        sdbs__buffer_commit(buffer, count);
    }
}

void sdbs__buffer_puts(sdbs__buffer *buffer, const char *text);
void sdbs__buffer_printf(sdbs__buffer *buffer, const char *format, ...) SDBS__PRINTF(2, 3);

/* The contents as a C string; "" if there are none. */
static inline const char *sdbs__buffer_text(const sdbs__buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

/* Empties the buffer and forgets a failure, but keeps its memory. */
static inline void sdbs__buffer_clear(sdbs__buffer *buffer)
{
    buffer->length = 0;
    buffer->failed = false;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void sdbs__buffer_dispose(sdbs__buffer *buffer);

/* Disposes of a buffer that has held a secret. */
void sdbs__buffer_wipe(sdbs__buffer *buffer);

#endif
