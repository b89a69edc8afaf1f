/* Checking, comparing and showing UTF-8 text that may hold NUL. */
#ifndef CLI_STR_H
#define CLI_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A copy that is safe on a terminal, for you to free. Control characters are spelled as in JSON,
 * so escaped JSON keeps its meaning.
 */
char *str_escape(const char *text, size_t length);

/* The terminal columns that escaped text takes. */
size_t str_width(const char *escaped);

bool str_is_utf8(const char *text, size_t length);

/* Whether `c` is in `set`. Unlike with strchr(), NUL never is. */
bool str_is_one_of(char c, const char *set);

/* How many of the first bytes are in `set`. */
size_t str_span(const char *text, size_t length, const char *set);

/* Orders by bytes, like strcmp(). */
int str_compare(const char *a, size_t a_length, const char *b, size_t b_length);

/* Takes decimal digits only, and refuses a number that does not fit. */
bool str_to_number(uint64_t *out, const char *text, size_t length);

/* The same for a string that may have a sign. */
bool str_to_integer(int64_t *out, const char *text);

/* Formatted text, for you to free. */
char *str_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
