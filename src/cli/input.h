/* A file or pipe of UTF-8 text, read a line at a time in bounded memory. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stdbool.h>

#include "report.h"

#define BLANKS " \t\r\n"

typedef enum read_result {
    READ_OK,
    READ_END,
    READ_FAILED /* and reported, unless the idle function called a halt */
} read_result;

/* Called a few times a second while a pipe has nothing to read. Returns whether to wait on. */
typedef bool input_idle_fn(void *data);

typedef struct input {
    const char *name; /* for messages */
    int fd;
    input_idle_fn *on_idle;
    void *idle_data;

    char *buffer;
    size_t start, end; /* the bytes that are read but not yet taken */
    bool ended;
    bool after_cr;
    uint64_t line_number;
} input;

/*
 * A line with the byte that ends it, borrowed until the next read. That byte is CR or LF, so the
 * LF of a CRLF comes by itself, under the same number.
 */
typedef struct input_line {
    const char *text;
    size_t length;
    uint64_t number;
} input_line;

/* Opens a path, or standard input for "-". Reports a failure, after which you must still close. */
bool input_open(input *in, const char *path, input_idle_fn *on_idle, void *idle_data);

/* Skips a byte-order mark, and looks ahead to the first byte that is not blank (NUL if none). */
bool input_begin(input *in, char *first);

read_result input_read_line(input *in, input_line *line);

/* Reports what is wrong with a line, and returns false. */
bool input_fault(const input *in, uint64_t line_number, const char *format, ...) PRINTF_LIKE(3);

void input_close(input *in);

#endif
