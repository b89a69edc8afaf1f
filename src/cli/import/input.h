/* A file or pipe of text, read as UTF-8 a line at a time in bounded memory. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "import/byte_source.h"
#include "report.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum read_result {
    READ_OK,
    READ_END,
    READ_FAILED /* and reported, unless the source's `on_idle` returned false */
} read_result;

typedef struct input {
    source source;
    uint64_t skip_lines;

    char *buffer;
    size_t held;       /* where the lines start that were returned, but not yet released */
    size_t start, end; /* the bytes that are buffered, but not yet returned */
    bool ended;
    bool after_cr;
    uint64_t line_number;

    char *preamble; /* the text above the first row, such as a header */
    size_t preamble_length;
    const char *separator,
        *postamble; /* what a document needs between rows and after them, or NULL */
    bool is_quiet;  /* faults are not reported */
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
bool input_open(input *in, const char *path, const char *encoding, uint64_t skip_lines);

/*
 * Skips a byte-order mark and `skip_lines`, and peeks at the first byte that is not
 * blank (NUL if none).
 */
bool input_begin(input *in, char *first);

/* Goes back to where input_begin() ended. It is only for a file in UTF-8. */
bool input_rewind(input *in);

/* Reads until the buffer has `count` bytes from `start` on, or all that are left. */
bool input_fill(input *in, size_t count);

/* Moves past buffered bytes, which are then held like a line. `line_number` counts their line ends.
 */
void input_take(input *in, size_t count);

/* The line stays in the buffer, after any other held lines, until input_release(). */
read_result input_read_line(input *in, input_line *line);

/* Releases the held lines, and reads the next line that is not blank. */
read_result input_read_nonblank_line(input *in, input_line *line);

void input_release(input *in);

/* Releases the held lines, keeping a copy as the preamble. */
void input_end_preamble(input *in);

/* Reports what is wrong with a line, and returns false. */
bool input_fault(const input *in, uint64_t line_number, const char *format, ...) PRINTF_LIKE(3);

void input_close(input *in);

#endif
