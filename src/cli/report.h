/* What goes to stderr: messages, and one line of progress that only a terminal gets. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <sdbshard/error.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    BAR_CELLS = 20
};

/* Each prints one line, with any control characters escaped. */
void report(const char *format, ...) PRINTF_LIKE(1);
void vreport(const char *prefix, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Reports a failure, and yields false. */
#define FAIL(...) (report(__VA_ARGS__), false)

/* Reports an error's message, frees the error and returns false. */
bool report_and_free(sdbs_error *error);

/* "s" or "", to follow a noun that is counted. */
const char *plural(uint64_t count);

/* Returns the result of an allocation. If that is NULL, says so and ends the program. */
void *or_exit(void *memory) __attribute__((returns_nonnull));

/* Closes a stream of open_memstream(), with the same end if it ran out of memory. */
void close_memstream(FILE *stream);

/* Zeroed memory. If there is none, says so and ends the program. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* A copy from allocate(), followed by a NUL. */
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* isatty() for a standard stream, without a system call each time. */
bool is_terminal(int fd);

typedef struct bar_text {
    char text[BAR_CELLS * sizeof("█")];
} bar_text;

/* A bar that is empty only for a share of 0, and full only for 1 or more. */
bar_text progress_bar(double share);

/* Draws plain ASCII, cut to the terminal's width. */
void progress_line(const char *text);

/* Draws a count, after a bar if `total` is not 0. Call it freely: most calls draw nothing. */
void progress_count(uint64_t count, const char *what, uint64_t done, uint64_t total);

void progress_clear(void);

#endif
