/* Items on stdout. Each function reports its own failure, unless it says otherwise. */
#ifndef CLI_ITEM_PRINTER_H
#define CLI_ITEM_PRINTER_H

#include <sdbshard/cursor.h>

#include "values/codecs.h"

typedef enum item_format {
    ITEMS_AS_JSON,
    ITEMS_AS_TABLE, /* aligned, with a column for each attribute */
    ITEMS_AS_CSV,
    ITEMS_AS_DYNAMODB
} item_format;

typedef struct item_style {
    item_format format;
    const codec_list *codecs;
    bool no_formula_guard; /* for CSV */
    const char *key;       /* for DynamoDB: the attribute that holds the ID */
    uint64_t limit;        /* of the items from a cursor; 0 for none */
} item_style;

/* Prints a line of JSON, or else a table with a row for each value. */
bool print_item(const sdbs_item *item, const item_style *style);

bool print_page(const sdbs_page *page, const item_style *style);

/* Prints the rest of a cursor. A failure to read it is left in `*error`, and not reported. */
bool print_cursor(sdbs_cursor *cursor, const item_style *style, sdbs_error **error);

#endif
