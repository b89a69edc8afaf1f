/* Checking, comparing and showing UTF-8 text that may hold NUL. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A copy that is safe on a terminal, for you to free. Control characters are spelled as in JSON,
 * so escaped JSON keeps its meaning.
 */
char *text_escape(const char *text, size_t length);

/* The terminal columns that escaped text takes. */
size_t text_width(const char *escaped);

bool text_is_utf8(const char *text, size_t length);

/* Whether `c` is in `set`. Unlike with strchr(), NUL never is. */
bool text_is_one_of(char c, const char *set);

/* How many of the first bytes are in `set`. */
size_t text_span(const char *text, size_t length, const char *set);

/* Orders by bytes, like strcmp(). */
int text_compare(const char *a, size_t a_length, const char *b, size_t b_length);

/* Takes decimal digits only, and refuses a number that does not fit. */
bool text_to_number(uint64_t *out, const char *text, size_t length);

#endif
