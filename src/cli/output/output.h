/* Results on stdout. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

#include <jansson.h>

/* Prints text with its control characters escaped, and ends the line. */
void output_escaped(const char *text);

/* Prints an ID on one line. It is escaped on a terminal, or if it holds a line break. */
void output_id(const char *id);

/* Prints JSON that has no line break, and ends the line. */
void output_json_text(const char *json, size_t length);

/* Prints a value on one line, and releases it. */
void output_json(json_t *value);

/*
 * Prints an array of rows, each an array of strings, in aligned columns, and releases it. No row
 * may be longer than the first. A column is aligned to the right if `alignment` has 'r' in its
 * place.
 */
void output_table(json_t *rows, const char *alignment);

/* A new integer. Jansson's are signed, so a larger number keeps its digits as a string. */
json_t *number_to_json(uint64_t number);

/* A new string such as "1.5 GB". */
json_t *readable_size(uint64_t bytes);

/* Whether every write so far has worked. It reports errno once, so call it right after a write. */
bool output_ok(void);

/* The same, after a flush. */
bool output_flush(void);

/* Flushes stdout and points it at /dev/null, so that the reader of a pipe sees EOF. */
void output_end(void);

#endif
