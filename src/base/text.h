/* Checks and conversions on text that carries a length. */
#ifndef SDBS_BASE_TEXT_H
#define SDBS_BASE_TEXT_H

#include <string.h>

#include "base/error.h"
#include "sdbshard/item.h"

/* Resolves SDBS_NUL_TERMINATED. */
static inline size_t sdbs__text_length(const char *text, size_t length)
{
    if (!text)
        return 0;
    return length == SDBS_NUL_TERMINATED ? strlen(text) : length;
}

/* The first that is neither NULL nor empty, or NULL. */
static inline const char *sdbs__first_set(const char *first, const char *second)
{
    if (first && *first)
        return first;
    return second && *second ? second : NULL;
}

static inline bool sdbs__text_equal(const char *a, size_t a_length, const char *b, size_t b_length)
{
    return a_length == b_length && (a_length == 0 || memcmp(a, b, a_length) == 0);
}

static inline uint64_t sdbs__text_word(const char *text, size_t width)
{
    uint64_t word = 0;

    memcpy(&word, text, width);
    return word;
}

/* The last word overlaps the one before it, which spares a loop over the bytes that are left. */
static inline bool sdbs__text_is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;

    if (length >= 8) {
        bits = sdbs__text_word(text + length - 8, 8);
        for (size_t at = 0; at < length - 8; at += 8)
            bits |= sdbs__text_word(text + at, 8);
    } else if (length >= 4) {
        bits = sdbs__text_word(text, 4) | sdbs__text_word(text + length - 4, 4);
    } else {
        while (length > 0)
            bits |= (unsigned char)text[--length];
    }
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

/* The width in bytes of the character at `text`, or 0 if no valid UTF-8 starts there. */
size_t sdbs__utf8_next(uint32_t *code_point, const char *text, size_t length);

/* The offset of the first byte that is not valid UTF-8, or `length`. */
size_t sdbs__utf8_valid_prefix(const char *text, size_t length);

/* Copies what fits, with control characters and invalid bytes as \xNN. False if it is cut. */
bool sdbs__text_printable(char *out, size_t size, const char *text, size_t length);

/* The start of a user's text, fit for a message: sdbs__excerpt(name, length).text */
typedef struct sdbs__short_text {
    char text[68];
} sdbs__short_text;
sdbs__short_text sdbs__excerpt(const char *text, size_t length);

/* Accepts only digits, and only a number that fits. */
bool sdbs__parse_u64(uint64_t *out, const char *text, size_t length);

/* Whether a C string has `least` to `most` characters, all allowed in a domain's name. */
bool sdbs__is_domain_text(const char *text, size_t least, size_t most);

sdbs_status sdbs__domain_name_check(const char *domain, sdbs_error *error);
sdbs_status sdbs__table_name_check(const char *name, sdbs_error *error);

/* A location's name, which "." is not: that stands for the client's own endpoint. */
bool sdbs__is_location_name(const char *text);
sdbs_status sdbs__location_name_check(const char *name, sdbs_error *error);

/* For a hash table of domains or tables. */
static inline size_t sdbs__name_hash(const char *name)
{
    size_t hash = 0;

    for (; *name; name++)
        hash = hash * 31 + (unsigned char)*name;
    return hash;
}

#endif
