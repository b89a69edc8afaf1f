#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <openssl/crypto.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 256
};

bool sdbs__buffer_grow(sdbs__buffer *buffer, size_t count)
{
    if (count > SIZE_MAX / 4 || buffer->capacity > SIZE_MAX / 4)
        return false;

    size_t needed = buffer->length + count + 1;
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
    size_t capacity = SDBS__MAX(needed, doubled);
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    data[buffer->length] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void sdbs__buffer_puts(sdbs__buffer *buffer, const char *text)
{
    sdbs__buffer_append(buffer, text, strlen(text));
}

void sdbs__buffer_printf(sdbs__buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0)
        buffer->failed = true;

    char *room = sdbs__buffer_reserve(buffer, (size_t)length);
    if (!room)
        return;
    va_start(args, format);
    vsnprintf(room, (size_t)length + 1, format, args);
    va_end(args);
    sdbs__buffer_commit(buffer, (size_t)length);
}

void sdbs__buffer_dispose(sdbs__buffer *buffer)
{
    free(buffer->data);
    *buffer = (sdbs__buffer){0};
}

void sdbs__buffer_wipe(sdbs__buffer *buffer)
{
    if (buffer->data)
        OPENSSL_cleanse(buffer->data, buffer->capacity);
    sdbs__buffer_dispose(buffer);
}
