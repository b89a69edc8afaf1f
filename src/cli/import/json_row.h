/* The shapes of one item in JSON: a flat object, export's own, and those of other tools. */
#ifndef CLI_JSON_ROW_H
#define CLI_JSON_ROW_H

#include <jansson.h>

#include "import/row_reader.h"

/* Integers are parsed as reals so that a long one is accepted. Only their text is used. */
#define JSON_DECODING (JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL)

/* SdbNavigator's name for an item's name, as in a select. */
#define ITEM_NAME "itemName()"

/* Whether an object is an item as export or a known tool writes it. */
bool json_is_known_item(json_t *object);

/*
 * Fills a started row from an object and the text that it was parsed from, or reports why not. It
 * changes the object, which the row then borrows from.
 */
bool json_fill_row(file_row *row, const input *in, json_t *object, const char *text);

#endif
