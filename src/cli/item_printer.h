/* Many items on stdout: JSON lines, or aligned tables with a column for each attribute. */
#ifndef CLI_ITEM_PRINTER_H
#define CLI_ITEM_PRINTER_H

#include <jansson.h>

#include "cli.h"

/* Zeroed, with `as_json` set, it is ready. */
typedef struct item_printer {
    bool as_json;
    json_t *block; /* the items that wait for their table */
    size_t blocks_printed;
} item_printer;

/* Reports its own failure. */
bool item_printer_add(item_printer *printer, const sdbs_item *item);

/* Prints what is waiting, and releases it. */
void item_printer_flush(item_printer *printer);

/* Prints the rest of a cursor. A failure to read it is left in `cli->error`. */
bool print_items(invocation *cli, sdbs_cursor *cursor, bool as_json);

#endif
