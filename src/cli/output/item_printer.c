#include "output/item_printer.h"

#include <stdlib.h>
#include <string.h>

#include <csv.h>
#include <sdbshard/backup.h>

#include "output/dynamodb.h"
#include "output/output.h"
#include "report.h"
#include "str.h"
#include "tempfile.h"
#include "values/csv_marks.h"

/* Widths depend on every row, so a long answer is printed as several tables. */
enum {
    ROWS_PER_TABLE = 200
};

/*
 * A header depends on every item below it, so rows wait: for a table in memory, and for CSV in a
 * temporary file. A row is a JSON array of the ID and the cells, with null for an absent name.
 */
typedef struct item_printer {
    const item_style *style;
    json_t *columns; /* each attribute name's place in a row, in the order first seen */
    json_t *rows;
    FILE *spool;
    size_t row_count; /* of all the items so far */
} item_printer;

/* An item with its values decoded. */
typedef struct shown_item {
    sdbs_attr id; /* as a value, with no name */
    coded_attrs pairs;
} shown_item;

/* Free the pairs even after a failure. */
static bool show(shown_item *out, const sdbs_item *item, const item_style *style)
{
    codec_fault fault;

    out->id = (sdbs_attr){"", 0, sdbs_item_name(item), sdbs_item_name_length(item)};
    return decode_item(&out->pairs, style->codecs, item, &fault) ||
           FAIL("item %s: %s; to see what is stored, leave out --codec", out->id.value, fault.text);
}

static bool print_json(const shown_item *item)
{
    sdbs_error *error = NULL;
    char *line;

    if (sdbs_attrs_to_json(&line, item->id.value, item->id.value_length, item->pairs.attrs,
                           item->pairs.count, &error) < 0)
        return report_and_free(error);
    output_json_text(line, strlen(line));
    free(line);
    return output_ok();
}

static int compare_names(const sdbs_attr *a, const sdbs_attr *b)
{
    return str_compare(a->name, a->name_length, b->name, b->name_length);
}

static int compare_attrs(const void *left, const void *right)
{
    const sdbs_attr *a = left, *b = right;
    int order = compare_names(a, b);

    return order ? order : str_compare(a->value, a->value_length, b->value, b->value_length);
}

/* The item's pairs in the order that its JSON has, for you to free, or NULL after a report. */
static sdbs_attr *sorted_attrs(const shown_item *item)
{
    const sdbs_attr *attrs = item->pairs.attrs;
    size_t count = item->pairs.count;
    bool is_utf8 = str_is_utf8(item->id.value, item->id.value_length);

    for (size_t i = 0; is_utf8 && i < count; i++)
        is_utf8 = str_is_utf8(attrs[i].name, attrs[i].name_length) &&
                  str_is_utf8(attrs[i].value, attrs[i].value_length);
    if (!is_utf8) {
        report("item %s holds text that is not UTF-8, so it cannot be printed", item->id.value);
        return NULL;
    }

    sdbs_attr *sorted = duplicate(attrs, count * sizeof(*attrs));
    qsort(sorted, count, sizeof(*sorted), compare_attrs);
    return sorted;
}

static bool print_dynamodb(const shown_item *item, const item_style *style)
{
    const sdbs_attr key = {style->key, strlen(style->key), item->id.value, item->id.value_length};
    sdbs_attr *attrs = sorted_attrs(item);
    json_t *line = attrs ? dynamodb_item(&key, attrs, item->pairs.count, style->codecs) : NULL;

    free(attrs);
    if (!line)
        return false;
    output_json(line);
    return output_ok();
}

static bool print_values(const shown_item *item)
{
    sdbs_attr *attrs = sorted_attrs(item);
    if (!attrs)
        return false;

    json_t *rows = json_pack("[[s, s]]", "NAME", "VALUE");
    for (const sdbs_attr *attr = attrs; attr < attrs + item->pairs.count; attr++)
        json_array_append_new(rows, json_pack("[s%, s%]", attr->name, attr->name_length,
                                              attr->value, attr->value_length));
    output_table(rows, "");
    free(attrs);
    return true;
}

bool print_item(const sdbs_item *item, const item_style *style)
{
    shown_item shown;
    bool ok = show(&shown, item, style) &&
              (style->format == ITEMS_AS_JSON ? print_json(&shown) : print_values(&shown));

    coded_attrs_free(&shown.pairs);
    return ok;
}

/* The place of a name's cell in a row. The ID has place 0. */
static size_t column_of(json_t *columns, const sdbs_attr *attr)
{
    json_t *place = json_object_getn(columns, attr->name, attr->name_length);

    if (!place) {
        place = json_integer((json_int_t)json_object_size(columns) + 1);
        json_object_setn_new(columns, attr->name, attr->name_length, place);
    }
    return (size_t)json_integer_value(place);
}

/* Makes a cell of all the values of one name. */
typedef json_t *cell_fn(const sdbs_attr *values, size_t count);

/* Returns NULL after a report. */
static json_t *item_row(json_t *columns, const shown_item *item, cell_fn *make_cell)
{
    size_t count = item->pairs.count;
    sdbs_attr *attrs = sorted_attrs(item);

    if (!attrs)
        return NULL;

    json_t *row = json_pack("[o]", make_cell(&item->id, 1));
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t column = column_of(columns, &attrs[first]);

        while (end < count && compare_names(&attrs[first], &attrs[end]) == 0)
            end++;
        while (json_array_size(row) <= column)
            json_array_append_new(row, json_null());
        json_array_set_new(row, column, make_cell(&attrs[first], end - first));
    }
    free(attrs);
    return row;
}

static json_t *table_cell(const sdbs_attr *values, size_t count)
{
    json_t *cell = json_stringn(values[0].value, values[0].value_length);

    for (size_t i = 1; i < count; i++) {
        json_t *longer = json_pack("s%++%", json_string_value(cell), json_string_length(cell), ", ",
                                   values[i].value, values[i].value_length);

        json_decref(cell);
        cell = longer;
    }
    return cell;
}

static json_t *unguarded_cell(const sdbs_attr *values, size_t count)
{
    if (count == 1)
        return json_stringn(values->value, values->value_length);

    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_stringn(values[i].value, values[i].value_length));

    char *text = json_dumps(list, JSON_COMPACT);
    json_t *cell = json_string(text);
    free(text);
    json_decref(list);
    return cell;
}

static json_t *guarded_cell(const sdbs_attr *values, size_t count)
{
    if (count == 1 && csv_needs_guard(values->value, values->value_length))
        return json_pack("s+%", "'", values->value, values->value_length);
    return unguarded_cell(values, count);
}

static cell_fn *cell_maker(const item_style *style)
{
    if (style->format != ITEMS_AS_CSV)
        return table_cell;
    return style->no_formula_guard ? unguarded_cell : guarded_cell;
}

/* The heading for an attribute named id: the first of id_, id__, ... that no other has. */
static json_t *renamed_id(const json_t *columns)
{
    json_t *heading = json_string("id");

    while (json_object_get(columns, json_string_value(heading))) {
        json_t *longer = json_sprintf("%s_", json_string_value(heading));

        json_decref(heading);
        heading = longer;
    }
    report("column id holds the IDs, so the attribute named id is in column %s",
           json_string_value(heading));
    return heading;
}

static json_t *header_row(const item_printer *printer)
{
    bool is_csv = printer->style->format == ITEMS_AS_CSV;
    json_t *row = json_pack("[s]", is_csv ? "id" : "ID");
    const char *name;
    size_t length;
    json_t *place;

    json_object_keylen_foreach (printer->columns, name, length, place) {
        if (is_csv && str_compare(name, length, "id", 2) == 0)
            json_array_append_new(row, renamed_id(printer->columns));
        else
            json_array_append_new(row,
                                  cell_maker(printer->style)(&(sdbs_attr){"", 0, name, length}, 1));
    }
    return row;
}

/* Prints the rows that wait, if any, and starts the next table. */
static void print_table(item_printer *printer)
{
    if (json_array_size(printer->rows) == 0)
        return;
    if (printer->row_count > ROWS_PER_TABLE)
        putchar('\n');
    json_array_insert_new(printer->rows, 0, header_row(printer));
    output_table(printer->rows, "");
    printer->rows = json_array();
    json_object_clear(printer->columns);
}

/* Prints a row, padded to `width` cells, and releases it. */
static bool print_csv_row(json_t *row, size_t width)
{
    for (size_t column = 0; column < width; column++) {
        const char *cell = json_string_value(json_array_get(row, column));
        size_t length = json_string_length(json_array_get(row, column));
        char *escaped = cell && is_terminal(STDOUT_FILENO) ? str_escape(cell, length) : NULL;

        if (cell)
            csv_fwrite(stdout, escaped ? escaped : cell, escaped ? strlen(escaped) : length);
        putchar(column + 1 < width ? ',' : '\n');
        free(escaped);
    }
    json_decref(row);
    return output_ok();
}

static bool print_csv(const item_printer *printer)
{
    size_t width = 1 + json_object_size(printer->columns);

    if (fflush(printer->spool) != 0 || fseek(printer->spool, 0, SEEK_SET) != 0)
        return tempfile_failed();

    bool ok = print_csv_row(header_row(printer), width);
    for (size_t i = 0; ok && i < printer->row_count; i++) {
        json_t *row = json_loadf(printer->spool, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);

        ok = row ? print_csv_row(row, width) : tempfile_failed();
    }
    return ok;
}

/* Call finish() even if this fails. */
static bool start(item_printer *printer, const item_style *style)
{
    *printer = (item_printer){style, json_object(), json_array()};
    return style->format != ITEMS_AS_CSV || (printer->spool = tempfile_open());
}

static bool add_shown(item_printer *printer, const shown_item *item)
{
    if (printer->style->format == ITEMS_AS_JSON)
        return print_json(item);
    if (printer->style->format == ITEMS_AS_DYNAMODB)
        return print_dynamodb(item, printer->style);

    json_t *row = item_row(printer->columns, item, cell_maker(printer->style));
    if (!row)
        return false;
    printer->row_count++;
    if (printer->spool) {
        bool ok = json_dumpf(row, printer->spool, JSON_COMPACT) == 0 || tempfile_failed();

        json_decref(row);
        return ok;
    }
    json_array_append_new(printer->rows, row);
    if (printer->row_count % ROWS_PER_TABLE == 0)
        print_table(printer);
    return output_ok();
}

static bool add_item(item_printer *printer, const sdbs_item *item)
{
    shown_item shown;
    bool ok = show(&shown, item, printer->style) && add_shown(printer, &shown);

    coded_attrs_free(&shown.pairs);
    return ok;
}

/* Prints the rows that wait, but as CSV only if all is `ok`. Returns whether it still is. */
static bool finish(item_printer *printer, bool ok)
{
    print_table(printer);
    if (printer->spool) {
        ok = ok && print_csv(printer);
        fclose(printer->spool);
    }
    json_decref(printer->columns);
    json_decref(printer->rows);
    return ok;
}

bool print_page(const sdbs_page *page, const item_style *style)
{
    item_printer printer;
    bool ok = start(&printer, style);

    for (size_t i = 0; ok && i < sdbs_page_count(page); i++)
        ok = add_item(&printer, sdbs_page_item(page, i));
    return finish(&printer, ok);
}

bool print_cursor(sdbs_cursor *cursor, const item_style *style, sdbs_error **error)
{
    item_printer printer;
    const sdbs_item *item;
    sdbs_status status = SDBS_OK;
    bool ok = start(&printer, style);

    for (uint64_t count = 0; ok && status == SDBS_OK && (!style->limit || count < style->limit);
         count++) {
        status = sdbs_cursor_next(&item, cursor, error);
        ok = status == SDBS_DONE || (status == SDBS_OK && add_item(&printer, item));
    }
    return finish(&printer, ok);
}
