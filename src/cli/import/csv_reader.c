/* Rows from CSV with a header. Cells are kept byte for byte, and nothing is guessed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <csv.h>

#include "import/row_reader.h"
#include "str.h"

#define USUAL_DELIMITERS ",;\t|"
#define IF_A_TITLE "if line %" PRIu64 " is a title, give --skip-lines %" PRIu64
#define TITLE_LINES(header) (header)->lines.first, (header)->lines.last

enum {
    NEVER_IN_UTF8 = 0xFF
};

typedef struct cell {
    size_t length;
    char text[SDBS_MAX_TEXT_BYTES + 1];
} cell;

typedef struct record {
    line_range lines;
    size_t count; /* may exceed SDBS_MAX_PAIRS, but only that many are kept */
    bool complete;
    cell cells[SDBS_MAX_PAIRS];
} record;

typedef struct csv_reader {
    input *in;
    struct csv_parser parser;
    csv_dialect dialect;    /* with the delimiter filled in, once it is detected */
    bool delimiter_assumed; /* neither the user nor the header gave a delimiter */
    record header;
    record current;
} csv_reader;

static int is_never_space(unsigned char c)
{
    (void)c;
    return 0;
}

/* Makes libcsv give up on a cell that is too long, rather than read on to its end. */
static void *grow_within_limit(void *buffer, size_t size)
{
    /* libcsv also buffers the closing quote, and wants one byte to spare. */
    return size <= SDBS_MAX_TEXT_BYTES + 2 ? realloc(buffer, size) : NULL;
}

static void on_cell(void *text, size_t length, void *data)
{
    record *into = data;

    if (into->count < SDBS_MAX_PAIRS) {
        cell *next = &into->cells[into->count];
        size_t kept = length < SDBS_MAX_TEXT_BYTES ? length : SDBS_MAX_TEXT_BYTES;

        memcpy(next->text, text, kept);
        next->text[kept] = '\0';
        next->length = length;
    }
    into->count++;
}

static void on_record_end(int terminator, void *data)
{
    record *into = data;

    (void)terminator;
    into->complete = true;
}

/* Lists, as a string, which of the usual delimiters a line has outside quotes. */
static void find_delimiters(char found[sizeof(USUAL_DELIMITERS)], const input_line *line,
                            const csv_dialect *dialect, bool quoted)
{
    memset(found, 0, sizeof(USUAL_DELIMITERS));
    for (size_t i = 0; i < line->length; i++) {
        char c = line->text[i];

        if (c == '"' && !dialect->no_quotes)
            quoted = !quoted;
        else if (!quoted && str_is_one_of(c, USUAL_DELIMITERS) && !str_is_one_of(c, found))
            found[strlen(found)] = c;
    }
}

/* Takes the delimiter from the header. If the header has none, no row may have one. */
static bool detect_delimiter(csv_reader *reader, const input_line *line, bool starts_quoted)
{
    char found[sizeof(USUAL_DELIMITERS)];

    if (reader->dialect.delimiter && !reader->delimiter_assumed)
        return true;
    find_delimiters(found, line, &reader->dialect, starts_quoted);
    if (reader->header.complete && found[0])
        return input_fault(reader->in, line->number,
                           "the row has \"%c\", but the header on line %" PRIu64 " is one cell; "
                           "if that line is a title, give --skip-lines %" PRIu64 "; if the file is "
                           "one column, name a character that it lacks with --delimiter",
                           found[0], reader->header.lines.first, line->number - 1);
    if (reader->dialect.prefers_tab && strchr(found, '\t'))
        memcpy(found, "\t", sizeof("\t"));
    else if (reader->dialect.prefers_tab && found[0])
        return input_fault(reader->in, line->number,
                           "this is read as TSV, but the header has \"%c\" and no tab; say which "
                           "separates the cells with --delimiter, or if the line is a title, give "
                           "--skip-lines %" PRIu64,
                           found[0], line->number);
    if (found[1])
        return input_fault(reader->in, line->number,
                           "the header has both \"%c\" and \"%c\"; say which separates the cells "
                           "with --delimiter",
                           found[0], found[1]);
    reader->delimiter_assumed = !found[0];
    reader->dialect.delimiter = *(found[0] ? found : ",");
    return true;
}

/* Spreadsheets save a blank row as bare delimiters. In a file of one column, spaces are a value. */
static bool is_blank_row(const csv_reader *reader, const input_line *line)
{
    const char delimiter[] = {reader->dialect.delimiter, '\0'};
    size_t length = line->length;

    if (str_is_one_of(line->text[length - 1], "\r\n"))
        length--;
    if (str_span(line->text, length, *delimiter ? delimiter : USUAL_DELIMITERS) == length)
        return true;
    return reader->header.count != 1 && str_span(line->text, length, BLANKS) == length;
}

/* Excel's way to name the delimiter is a first line such as "sep=;". */
static bool parse_sep_line(csv_reader *reader, const input_line *line)
{
    const size_t at = strlen("sep=");

    if (line->number != reader->in->skip_lines + 1 || line->length != at + 2 ||
        memcmp(line->text, "sep=", at) != 0 || !str_is_one_of(line->text[at], USUAL_DELIMITERS))
        return false;
    if (!reader->dialect.delimiter)
        reader->dialect.delimiter = line->text[at];
    return true;
}

static bool cell_too_long(const csv_reader *reader, const record *in_record, size_t column)
{
    bool spans_lines = in_record->lines.last > in_record->lines.first;

    return input_fault(reader->in, in_record->lines.first,
                       "the cell in column %zu is over SimpleDB's limit of %d bytes; %sshorten it "
                       "or spread it over several columns",
                       column + 1, SDBS_MAX_TEXT_BYTES,
                       spans_lines ? "if its quote is never closed, close it; otherwise " : "");
}

static bool parse_line(csv_reader *reader, record *into, const input_line *line)
{
    into->lines.last = line->number;
    csv_set_delim(&reader->parser, (unsigned char)reader->dialect.delimiter);
    if (csv_parse(&reader->parser, line->text, line->length, on_cell, on_record_end, into) ==
        line->length)
        return true;
    if (csv_error(&reader->parser) != CSV_EPARSE)
        return cell_too_long(reader, into, into->count);
    return input_fault(reader->in, into->lines.first,
                       "the cell in column %zu has a stray or unclosed quote; put quotes around "
                       "the whole cell, and double each quote inside it; or if no cell is "
                       "quoted, give --no-quotes",
                       into->count + 1);
}

static bool check_cell_lengths(const csv_reader *reader, const record *whole)
{
    for (size_t i = 0; i < whole->count && i < SDBS_MAX_PAIRS; i++) {
        if (whole->cells[i].length > SDBS_MAX_TEXT_BYTES)
            return cell_too_long(reader, whole, i);
    }
    return true;
}

/* Parses a record's first line, and as many more as its quoted cells span. */
static bool parse_record(csv_reader *reader, record *into, input_line *line)
{
    read_result result = READ_OK;

    into->lines.first = line->number;
    into->count = 0;
    into->complete = false;
    for (bool quoted = false; result == READ_OK; quoted = true) {
        if (!detect_delimiter(reader, line, quoted) || !parse_line(reader, into, line))
            return false;
        if (into->complete || into->count > SDBS_MAX_PAIRS)
            break;
        result = input_read_line(reader->in, line);
    }
    if (result == READ_END && csv_fini(&reader->parser, on_cell, on_record_end, into) != 0)
        return input_fault(reader->in, into->lines.first,
                           "the quote in column %zu is never closed; close it, or if no cell is "
                           "quoted, give --no-quotes",
                           into->count + 1);
    return result != READ_FAILED && check_cell_lengths(reader, into);
}

static read_result read_record(csv_reader *reader, record *into)
{
    input_line line;
    read_result result;

    do {
        if (into != &reader->header) /* what is above the header belongs to the preamble */
            input_release(reader->in);
        result = input_read_line(reader->in, &line);
    } while (result == READ_OK && (is_blank_row(reader, &line) || parse_sep_line(reader, &line)));

    if (result != READ_OK)
        return result;
    return parse_record(reader, into, &line) ? READ_OK : READ_FAILED;
}

static bool is_blank(const cell *c)
{
    return str_span(c->text, c->length, BLANKS) == c->length;
}

/* The first column before `end` with this name, or `end`. */
static size_t find_column(const record *header, const cell *name, size_t end)
{
    size_t at = 0;

    while (at < end && str_compare(header->cells[at].text, header->cells[at].length, name->text,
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

static bool check_names(csv_reader *reader)
{
    record *header = &reader->header;
    size_t named = 0;

    for (size_t i = 0; i < header->count; i++) {
        const cell *name = &header->cells[i];

        if (reader->dialect.number_columns && (is_blank(name) || find_column(header, name, i) < i))
            number_column(header, i);
        if (is_blank(name))
            continue;
        named++;
        if (find_column(header, name, i) < i)
            return input_fault(reader->in, header->lines.first,
                               "columns %zu and %zu are both named \"%s\"; rename one, or give "
                               "--number-columns to store the second as \"%s_%zu\"",
                               find_column(header, name, i) + 1, i + 1, name->text, name->text,
                               i + 1);
    }
    /* A lone name among empty cells is how a spreadsheet saves a title. */
    if (named < header->count && named <= 1)
        return input_fault(reader->in, header->lines.first,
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

/* Checks the header, and numbers the columns that the dialect asks for. */
static bool name_columns(csv_reader *reader)
{
    record *header = &reader->header;

    if (header->count > SDBS_MAX_PAIRS)
        return input_fault(reader->in, header->lines.first,
                           "the header has more columns than the %d that an item can hold; leave "
                           "some out",
                           SDBS_MAX_PAIRS);
    if (!check_names(reader))
        return false;
    for (size_t i = header->count; reader->dialect.ragged && i < SDBS_MAX_PAIRS; i++)
        number_column(header, i);
    warn_of_padding(header);
    return true;
}

static bool check_width(const csv_reader *reader, const record *header, const record *cells)
{
    if (cells->count > SDBS_MAX_PAIRS)
        return input_fault(reader->in, cells->lines.first,
                           "the row has more cells than the %d that an item can hold; leave some "
                           "out",
                           SDBS_MAX_PAIRS);
    if (cells->count == header->count || reader->dialect.ragged)
        return true;
    if (cells->count < header->count)
        return input_fault(reader->in, cells->lines.first,
                           "the row has %zu cell%s, but the header on line %" PRIu64 " has %zu; "
                           "add the missing cells, remove the line if it is not data, or give "
                           "--ragged to store it without the last columns; " IF_A_TITLE,
                           cells->count, plural(cells->count), header->lines.first, header->count,
                           TITLE_LINES(header));
    return input_fault(reader->in, cells->lines.first,
                       "the row has %zu cells, but the header on line %" PRIu64 " has %zu; quote "
                       "any cell that holds the delimiter, or give --ragged to store extra "
                       "cells as \"column_%zu\" and so on; " IF_A_TITLE,
                       cells->count, header->lines.first, header->count, header->count + 1,
                       TITLE_LINES(header));
}

/* Spreadsheets save unused columns too, so a column with no name is fine if it is empty. */
static bool fill_row(file_row *row, const csv_reader *reader)
{
    const record *header = &reader->header, *cells = &reader->current;

    if (!check_width(reader, header, cells))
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
            return input_fault(reader->in, row->lines.first,
                               "column %zu holds \"%s\", but has no name in the header; name or "
                               "remove the column, or give --number-columns; " IF_A_TITLE,
                               i + 1, value->text, TITLE_LINES(header));
    }
    return true;
}

static bool check_header(csv_reader *reader)
{
    if (reader->delimiter_assumed && reader->header.cells[0].text[0] == '#')
        return input_fault(
            reader->in, reader->header.lines.first,
            "this looks like a comment; give --skip-lines with the count of lines above "
            "the header, or if it names the only column, give --delimiter");
    input_end_preamble(reader->in);
    return name_columns(reader);
}

bool read_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data)
{
    csv_reader *reader = allocate(sizeof(*reader));
    file_row row;

    reader->in = in;
    reader->dialect = *dialect;
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (dialect->no_quotes)
        csv_set_quote(&reader->parser, NEVER_IN_UTF8);
    csv_set_space_func(&reader->parser, is_never_space);
    csv_set_realloc_func(&reader->parser, grow_within_limit);

    read_result result = read_record(reader, &reader->header);
    if (result == READ_OK && check_header(reader)) {
        do
            result = read_record(reader, &reader->current);
        while (result == READ_OK && fill_row(&row, reader) && on_row(&row, data));
    }
    csv_free(&reader->parser);
    free(reader);
    return result == READ_END;
}
