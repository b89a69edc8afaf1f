/* The marks in export's CSV: an apostrophe before a formula, and a JSON array for several values.
 */
#ifndef CLI_CSV_MARKS_H
#define CLI_CSV_MARKS_H

#include <stdbool.h>

#include <jansson.h>

/* Whether a spreadsheet might run the text as a formula, or it starts with our own ' or [. */
bool csv_needs_guard(const char *text, size_t length);

/* Whether a cell starts with an apostrophe that export would have added. */
bool csv_has_guard(const char *text, size_t length);

/* A new array of the strings in a cell of several values, or NULL if it is no such cell. */
json_t *csv_list(const char *text, size_t length);

#endif
