/* What every part of the mock shares. */
#ifndef SDBS_MOCK_COMMON_H
#define SDBS_MOCK_COMMON_H

#include "sdbshard/mock.h"
#include "server/text.h"

/* UTF-8 never has this byte. */
#define ABOVE_ALL_TEXT "\xFF"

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
