#include "item_printer.h"

#include <stdlib.h>
#include <string.h>

#include "item_json.h"
#include "output.h"

/* Widths depend on every row, so a long answer is printed as several tables. */
enum {
    BLOCK_ITEMS = 200
};

static json_t *cell_of(json_t *values)
{
    json_t *cell = json_string("");

    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        json_t *longer =
            json_pack("s%++%", json_string_value(cell), json_string_length(cell), i > 0 ? ", " : "",
                      json_string_value(value), json_string_length(value));

        json_decref(cell);
        cell = longer;
    }
    return cell;
}

/* With no item, the header. */
static json_t *row_of(json_t *item, json_t *columns)
{
    json_t *row = item ? json_pack("[O]", json_object_get(item, "id")) : json_pack("[s]", "ID");
    json_t *attributes = json_object_get(item, "attributes");
    const char *name;
    size_t length;
    json_t *unused;

    json_object_keylen_foreach (columns, name, length, unused)
        json_array_append_new(row, item ? cell_of(json_object_getn(attributes, name, length))
                                        : json_stringn(name, length));
    return row;
}

void item_printer_flush(item_printer *printer)
{
    json_t *block = printer->block;

    if (!block)
        return;

    json_t *columns = json_object();
    for (size_t i = 0; i < json_array_size(block); i++)
        json_object_update(columns, json_object_get(json_array_get(block, i), "attributes"));

    json_t *rows = json_pack("[o]", row_of(NULL, columns));
    for (size_t i = 0; i < json_array_size(block); i++)
        json_array_append_new(rows, row_of(json_array_get(block, i), columns));

    size_t width = json_object_size(columns) + 1;
    char *alignment = memset(allocate(width + 1), 'l', width);
    if (printer->blocks_printed++ > 0)
        putchar('\n');
    output_table(rows, alignment);
    free(alignment);
    json_decref(columns);
    json_decref(block);
    printer->block = NULL;
}

bool item_printer_add(item_printer *printer, const sdbs_item *item)
{
    json_t *json = item_to_json(item);

    if (!json)
        return false;
    if (printer->as_json) {
        output_json(json);
        return output_ok();
    }
    if (!printer->block)
        printer->block = json_array();
    json_array_append_new(printer->block, json);
    if (json_array_size(printer->block) == BLOCK_ITEMS)
        item_printer_flush(printer);
    return output_ok();
}

bool print_items(invocation *cli, sdbs_cursor *cursor, bool as_json)
{
    item_printer printer = {as_json};
    const sdbs_item *item;
    sdbs_status status;

    do
        status = sdbs_cursor_next(&item, cursor, &cli->error);
    while (status == SDBS_OK && item_printer_add(&printer, item));
    item_printer_flush(&printer);
    return status == SDBS_DONE;
}
