/* A file or pipe of text, read as UTF-8 a line at a time in bounded memory. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "decoder.h"
#include "report.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum read_result {
    READ_OK,
    READ_END,
    READ_FAILED /* and reported, unless the idle function called a halt */
} read_result;

typedef struct input_options {
    const char *encoding; /* NULL for UTF-8 */
    uint64_t skip_lines;
} input_options;

typedef struct input {
    const char *name; /* for messages */
    input_options options;
    source source;
    decoder *decoder; /* or NULL */

    char *buffer;
    size_t held;       /* lines from here on are taken, but not yet released */
    size_t start, end; /* the bytes that are read but not yet taken */
    bool ended;
    bool after_cr;
    uint64_t line_number;

    char *preamble; /* what stands above the first row */
    size_t preamble_length;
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
bool input_open(input *in, const char *path, const input_options *options);

/*
 * Passes a byte-order mark and the lines to skip, and looks ahead to the first byte that is not
 * blank (NUL if none).
 */
bool input_begin(input *in, char *first);

/* The line is held, after any others, until input_release(). */
read_result input_read_line(input *in, input_line *line);

/* Releases what is held, and reads the next line that is not blank. */
read_result input_read_filled_line(input *in, input_line *line);

void input_release(input *in);

/* Releases what is held, keeping a copy as the preamble. */
void input_end_preamble(input *in);

/* Reports what is wrong with a line, and returns false. */
bool input_fault(const input *in, uint64_t line_number, const char *format, ...) PRINTF_LIKE(3);

void input_close(input *in);

#endif
