#include "csv_writer.h"

#include <stdlib.h>
#include <string.h>

#include <csv.h>

#include "output.h"
#include "report.h"
#include "scratch.h"
#include "text.h"

bool csv_writer_open(csv_writer *writer)
{
    *writer = (csv_writer){.columns = json_object(), .spool = scratch_open()};
    return writer->spool != NULL;
}

void csv_writer_close(csv_writer *writer)
{
    json_decref(writer->columns);
    if (writer->spool)
        fclose(writer->spool);
}

/* Whether a spreadsheet might run the text, or a reader take it for a guarded cell or a list. */
static bool needs_guard(const char *text, size_t length)
{
    size_t start = 0;

    /* A spreadsheet may drop control characters, NUL among them, as well as blanks. */
    while (start < length && (unsigned char)text[start] <= ' ')
        start++;
    if (start == length)
        return false;
    if (text[start] == '-')
        return start + 1 + text_span(text + start + 1, length - start - 1, "0123456789.") < length;
    return text_is_one_of(text[start], "=+@'[");
}

static json_t *text_cell(const char *text, size_t length)
{
    return json_pack("s+%", needs_guard(text, length) ? "'" : "", text, length);
}

static json_t *values_cell(const json_t *values)
{
    const json_t *first = json_array_get(values, 0);

    if (json_array_size(values) == 1)
        return text_cell(json_string_value(first), json_string_length(first));

    char *list = json_dumps(values, JSON_COMPACT);
    json_t *cell = json_string(list);
    free(list);
    return cell;
}

/* The place of a name's cell in a row. The ID has place 0. */
static size_t column_of(csv_writer *writer, const char *name, size_t length)
{
    json_t *place = json_object_getn(writer->columns, name, length);

    if (!place) {
        place = json_integer((json_int_t)json_object_size(writer->columns) + 1);
        json_object_setn_new(writer->columns, name, length, place);
    }
    return (size_t)json_integer_value(place);
}

bool csv_writer_add(csv_writer *writer, json_t *item)
{
    const json_t *id = json_object_get(item, "id");
    json_t *row = json_pack("[o]", text_cell(json_string_value(id), json_string_length(id)));
    const char *name;
    size_t length;
    json_t *values;

    json_object_keylen_foreach (json_object_get(item, "attributes"), name, length, values) {
        size_t column = column_of(writer, name, length);

        while (json_array_size(row) <= column)
            json_array_append_new(row, json_null());
        json_array_set_new(row, column, values_cell(values));
    }

    bool ok = json_dumpf(row, writer->spool, JSON_COMPACT) == 0 || scratch_failed();
    writer->row_count++;
    json_decref(row);
    json_decref(item);
    return ok;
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

static json_t *header_row(json_t *columns)
{
    json_t *row = json_pack("[s]", "id");
    const char *name;
    size_t length;
    json_t *place;

    json_object_keylen_foreach (columns, name, length, place) {
        bool clashes = text_compare(name, length, "id", 2) == 0;

        json_array_append_new(row, clashes ? renamed_id(columns) : text_cell(name, length));
    }
    return row;
}

static void print_cell(const json_t *cell)
{
    if (output_is_terminal()) {
        char *escaped = text_escape(json_string_value(cell), json_string_length(cell));

        csv_fwrite(stdout, escaped, strlen(escaped));
        free(escaped);
    } else {
        csv_fwrite(stdout, json_string_value(cell), json_string_length(cell));
    }
}

/* Prints a row, padded to `width` cells, and releases it. */
static bool print_row(json_t *row, size_t width)
{
    for (size_t column = 0; column < width; column++) {
        const json_t *cell = json_array_get(row, column);

        if (json_is_string(cell))
            print_cell(cell);
        putchar(column + 1 < width ? ',' : '\n');
    }
    json_decref(row);
    return output_ok();
}

bool csv_writer_print(csv_writer *writer)
{
    size_t width = 1 + json_object_size(writer->columns);

    if (fflush(writer->spool) != 0 || fseek(writer->spool, 0, SEEK_SET) != 0)
        return scratch_failed();

    bool ok = print_row(header_row(writer->columns), width);
    for (size_t i = 0; ok && i < writer->row_count; i++) {
        json_t *row = json_loadf(writer->spool, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);

        ok = row ? print_row(row, width) : scratch_failed();
    }
    return ok;
}
