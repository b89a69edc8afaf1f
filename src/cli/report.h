/* Messages on stderr, and the exit codes that go with them. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <sdbshard/error.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    MESSAGE_BYTES = 4096
};

typedef enum exit_code {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2
} exit_code;

/* Prints one line, with any control characters escaped. */
void report(const char *format, ...) PRINTF_LIKE(1);

/* Reports an error's message, frees the error and returns false. */
bool report_and_free(sdbs_error *error);

/* "s" or "", to follow a noun that is counted. */
const char *plural(uint64_t count);

/* Zeroed memory. If there is none, says so and ends the program. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* A copy from allocate(), followed by a NUL. */
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));

#endif
