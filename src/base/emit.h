/* Writing into room that is known to suffice. Each returns the end of its text, and adds no NUL. */
#ifndef SDBS_BASE_EMIT_H
#define SDBS_BASE_EMIT_H

#include <stdint.h>
#include <string.h>

static inline char *sdbs__emit_bytes(char *at, const char *bytes, size_t count)
{
    memcpy(at, bytes, count);
    return at + count;
}

static inline char *sdbs__emit_text(char *at, const char *text)
{
    return sdbs__emit_bytes(at, text, strlen(text));
}

/* In decimal: at most 20 digits. */
static inline char *sdbs__emit_u64(char *at, uint64_t number)
{
    char *end = at + 1;

    if (number < 10) {
        *at = (char)('0' + number);
        return end;
    }
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* The last `width` digits, with leading zeros. */
static inline char *sdbs__emit_padded(char *at, unsigned number, size_t width)
{
    for (size_t i = width; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    return at + width;
}

#endif
