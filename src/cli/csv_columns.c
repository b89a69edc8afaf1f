#include "csv_columns.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "text.h"

#define IF_A_TITLE "if line %" PRIu64 " is a title, give --skip-lines %" PRIu64
#define TITLE_LINES(header) (header)->lines.first, (header)->lines.last

static bool is_blank(const cell *c)
{
    return text_span(c->text, c->length, BLANKS) == c->length;
}

/* The first column before `end` with this name, or `end`. */
static size_t find_column(const record *header, const cell *name, size_t end)
{
    size_t at = 0;

    while (at < end && text_compare(header->cells[at].text, header->cells[at].length, name->text,
                                    name->length) != 0)
        at++;
    return at;
}

/* Makes "column_3" of no name and "city_3" of a repeated one, with more "_" if that is taken. */
static void number_column(record *header, size_t column)
{
    cell name = header->cells[column];
    char suffix[32];

    if (is_blank(&name))
        name.length = 0;

    size_t length = (size_t)sprintf(suffix, "%s_%zu", name.length ? "" : "column", column + 1);
    if (name.length + length > SDBS_MAX_TEXT_BYTES)
        return;
    memcpy(name.text + name.length, suffix, length + 1);
    name.length += length;
    while (find_column(header, &name, header->count) < header->count &&
           name.length < SDBS_MAX_TEXT_BYTES) {
        name.text[name.length++] = '_';
        name.text[name.length] = '\0';
    }
    header->cells[column] = name;
}

static bool settle_names(record *header, const csv_dialect *dialect, const input *in)
{
    size_t named = 0;

    for (size_t i = 0; i < header->count; i++) {
        const cell *name = &header->cells[i];

        if (dialect->number_columns && (is_blank(name) || find_column(header, name, i) < i))
            number_column(header, i);
        if (is_blank(name))
            continue;
        named++;
        if (find_column(header, name, i) < i)
            return input_fault(in, header->lines.first,
                               "columns %zu and %zu are both named \"%s\"; rename one, or give "
                               "--number-columns to store the second as \"%s_%zu\"",
                               find_column(header, name, i) + 1, i + 1, name->text, name->text,
                               i + 1);
    }
    /* A lone name among empty cells is how a spreadsheet saves a title. */
    if (named < header->count && named <= 1)
        return input_fault(in, header->lines.first,
                           "column %d of the header has no name; " IF_A_TITLE
                           "; if not, give --number-columns",
                           is_blank(&header->cells[0]) ? 1 : 2, TITLE_LINES(header));
    return true;
}

/* A header such as "a, b" is legal, but its author seldom means the name " b". */
static void warn_of_padding(const record *header)
{
    for (size_t i = 0; i < header->count; i++) {
        const cell *name = &header->cells[i];

        if (!is_blank(name) && (name->text[0] == ' ' || name->text[name->length - 1] == ' ')) {
            report("warning: column %zu is named \"%s\"; spaces around names and cells are stored "
                   "too",
                   i + 1, name->text);
            return;
        }
    }
}

bool csv_columns_settle(record *header, const csv_dialect *dialect, const input *in)
{
    if (header->count > SDBS_MAX_PAIRS)
        return input_fault(in, header->lines.first,
                           "the header has more columns than the %d that an item can hold; leave "
                           "some out",
                           SDBS_MAX_PAIRS);
    if (!settle_names(header, dialect, in))
        return false;
    for (size_t i = header->count; dialect->ragged && i < SDBS_MAX_PAIRS; i++)
        number_column(header, i);
    warn_of_padding(header);
    return true;
}

static bool check_width(const record *header, const record *cells, const csv_dialect *dialect,
                        const input *in)
{
    if (cells->count > SDBS_MAX_PAIRS)
        return input_fault(in, cells->lines.first,
                           "the row has more cells than the %d that an item can hold; leave some "
                           "out",
                           SDBS_MAX_PAIRS);
    if (cells->count == header->count || dialect->ragged)
        return true;
    if (cells->count < header->count)
        return input_fault(in, cells->lines.first,
                           "the row has %zu cell%s, but the header on line %" PRIu64 " has %zu; "
                           "add the missing cells, remove the line if it is not data, or give "
                           "--ragged to store it without the last columns; " IF_A_TITLE,
                           cells->count, plural(cells->count), header->lines.first, header->count,
                           TITLE_LINES(header));
    return input_fault(in, cells->lines.first,
                       "the row has %zu cells, but the header on line %" PRIu64 " has %zu; quote "
                       "any cell that holds the delimiter, or give --ragged to store extra "
                       "cells as \"column_%zu\" and so on; " IF_A_TITLE,
                       cells->count, header->lines.first, header->count, header->count + 1,
                       TITLE_LINES(header));
}

/* Spreadsheets save unused columns too, so one without a name is fine while it holds nothing. */
bool csv_columns_fill(file_row *row, const record *header, const record *cells,
                      const csv_dialect *dialect, const input *in)
{
    if (!check_width(header, cells, dialect, in))
        return false;
    row->lines = cells->lines;
    row->exported_id = NULL;
    row->attr_count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const cell *name = &header->cells[i];
        const cell *value = &cells->cells[i];

        if (i >= header->count && value->length == 0)
            continue;
        if (!is_blank(name))
            row->attrs[row->attr_count++] =
                (sdbs_attr){name->text, name->length, value->text, value->length};
        else if (!is_blank(value))
            return input_fault(in, row->lines.first,
                               "column %zu holds \"%s\", but has no name in the header; name or "
                               "remove the column, or give --number-columns; " IF_A_TITLE,
                               i + 1, value->text, TITLE_LINES(header));
    }
    return true;
}
