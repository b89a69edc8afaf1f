/* Items on stdout. Each function reports its own failure, unless it says otherwise. */
#ifndef CLI_ITEM_PRINTER_H
#define CLI_ITEM_PRINTER_H

#include <sdbshard/cursor.h>

typedef enum item_format {
    ITEMS_AS_JSON,
    ITEMS_AS_TABLE, /* aligned, with a column for each attribute */
    ITEMS_AS_CSV
} item_format;

/* Prints a line of JSON, or else a table with a row for each value. */
bool print_item(const sdbs_item *item, bool as_json);

bool print_page(const sdbs_page *page, item_format format);

/* Prints the rest of a cursor. A failure to read it is left in `*error`, and not reported. */
bool print_cursor(sdbs_cursor *cursor, item_format format, sdbs_error **error);

#endif
