/* What every part of the mock shares. */
#ifndef SDBS_MOCK_COMMON_H
#define SDBS_MOCK_COMMON_H

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "query/query.h"
#include "sdbshard/mock.h"

/* Borrowed bytes, which may include NUL. NULL `bytes` mean "absent", which is not "empty". */
typedef sdbs__span mock_text;

/* UTF-8 never has this byte. */
#define ABOVE_ALL_TEXT "\xFF"

static inline mock_text text_of(const char *string)
{
    return (mock_text){string, string ? strlen(string) : 0};
}

static inline mock_text text_in(const sdbs__buffer *buffer)
{
    return (mock_text){sdbs__buffer_text(buffer), buffer->length};
}

static inline bool text_equal(mock_text a, mock_text b)
{
    return sdbs__text_equal(a.bytes, a.length, b.bytes, b.length);
}

static inline bool text_is(mock_text text, const char *string)
{
    return text_equal(text, text_of(string));
}

/* A user's text as a short C string, to pass to a message's %s. */
#define EXCERPT(given) (sdbs__excerpt((given).bytes, (given).length).text)

/* The room that copies of some strings need. Any of them may be NULL. */
static inline size_t strings_size(const char **const *strings, size_t count)
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
    return size;
}

/* Copies the strings into that room, and points each at its copy. */
static inline void strings_move(char *room, const char **const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *original = *strings[i];

        if (original) {
            *strings[i] = room;
            room = stpcpy(room, original) + 1;
        }
    }
}

/* Fills in an error of the public API, which may be NULL. */
void sdbs__mock_error_set(sdbs_mock_error *error, bool bad_argument, const char *format, ...)
    SDBS__PRINTF(3, 4);

/* These set the error and yield false. Macros, so that analysers can see that. */
#define BAD_ARGUMENT(error, ...) (sdbs__mock_error_set(error, true, __VA_ARGS__), false)
#define SYSTEM_FAILURE(error, ...) (sdbs__mock_error_set(error, false, __VA_ARGS__), false)
#define NO_MEMORY(error) SYSTEM_FAILURE(error, "out of memory")

#endif
