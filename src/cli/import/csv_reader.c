/* Rows from CSV. Cells are kept byte for byte, and nothing is guessed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <csv.h>

#include "import/row_reader.h"
#include "str.h"
#include "values/csv_marks.h"

#define USUAL_DELIMITERS ",;\t|"
#define IF_A_TITLE "if line %" PRIu64 " is a title, give --skip-lines %" PRIu64
#define TITLE_LINES(header) (header)->lines.first, (header)->lines.last

enum {
    NEVER_IN_UTF8 = 0xFF,
    MAX_CELL_BYTES = 2000000,   /* the longest list of values fits, even with every byte escaped */
    MAX_EXPORTED_COLUMNS = 5000 /* export has a column for every name in the table */
};

typedef struct cell {
    char *text; /* ends in a NUL */
    size_t length;
    bool is_bare; /* empty, without even quotes */
} cell;

typedef struct record {
    line_range lines;
    size_t count; /* may exceed `capacity`, but only that many are kept */
    size_t capacity;
    size_t quoted_length; /* of the cells, if each but the bare ones had quotes */
    bool complete;
    bool is_bad; /* and reported */
    cell *cells;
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
    return size <= MAX_CELL_BYTES ? realloc(buffer, size) : NULL;
}

static void clear_record(record *self)
{
    for (size_t i = 0; i < self->capacity && self->cells[i].text; i++) {
        free(self->cells[i].text);
        self->cells[i] = (cell){0};
    }
    *self = (record){.capacity = self->capacity, .cells = self->cells};
}

static void on_cell(void *text, size_t length, void *data)
{
    record *into = data;

    if (into->count < into->capacity)
        into->cells[into->count] = (cell){duplicate(text ? text : "", length), length, !text};
    into->quoted_length += text ? csv_write(NULL, 0, text, length) : 0;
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
                           "the %s has both \"%c\" and \"%c\"; say which separates the cells "
                           "with --delimiter",
                           reader->dialect.columns ? "row" : "header", found[0], found[1]);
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
    const record *header = &reader->header;
    bool spans_lines = in_record->lines.last > in_record->lines.first;
    bool has_name = in_record != header && column < header->count;

    return input_fault(reader->in, in_record->lines.first,
                       "the cell in column %zu is over SimpleDB's limit of %d bytes; %sshorten it, "
                       "or store up to %d bytes in pieces with --codec %s=text",
                       column + 1, SDBS_MAX_TEXT_BYTES,
                       spans_lines && !in_record->complete
                           ? "if its quote is never closed, close it; otherwise "
                           : "",
                       SDBS_MAX_LONG_VALUE_BYTES, has_name ? header->cells[column].text : "NAME");
}

static void start_parser(csv_reader *reader)
{
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    if (reader->dialect.no_quotes)
        csv_set_quote(&reader->parser, NEVER_IN_UTF8);
    csv_set_space_func(&reader->parser, is_never_space);
    csv_set_realloc_func(&reader->parser, grow_within_limit);
    csv_set_blk_size(&reader->parser, CHUNK_BYTES);
}

/* Whether the last cell to open with a quote, behind the byte at `from`, runs on to the next line.
 */
static bool leaves_quote_open(const csv_reader *reader, const input_line *line, size_t from)
{
    size_t quotes = 0;

    for (size_t at = line->length - 1; at > from; at--) {
        quotes += line->text[at] == '"';
        if (line->text[at] == '"' && line->text[at - 1] == reader->dialect.delimiter)
            return quotes % 2 == 1;
    }
    return false;
}

static bool parse_line(csv_reader *reader, record *into, const input_line *line)
{
    into->lines.last = line->number;
    csv_set_delim(&reader->parser, (unsigned char)reader->dialect.delimiter);

    size_t parsed =
        csv_parse(&reader->parser, line->text, line->length, on_cell, on_record_end, into);
    if (parsed == line->length)
        return true;
    if (csv_error(&reader->parser) != CSV_EPARSE)
        return cell_too_long(reader, into, into->count);
    input_fault(reader->in, into->lines.first,
                "the cell in column %zu has a stray or unclosed quote; put quotes around the whole "
                "cell, and double each quote inside it; or if no cell is quoted, give --no-quotes",
                into->count + 1);

    /* Only if the row is this one line is it clear where the next begins. */
    if (into->lines.first < line->number || leaves_quote_open(reader, line, parsed))
        return false;
    csv_free(&reader->parser);
    start_parser(reader);
    into->is_bad = into->complete = true;
    return true;
}

/* Parses a record's first line, and as many more as its quoted cells span. */
static bool parse_record(csv_reader *reader, record *into, input_line *line)
{
    const input *in = reader->in;
    read_result result = READ_OK;

    clear_record(into);
    into->lines.first = line->number;
    for (bool quoted = false; result == READ_OK; quoted = true) {
        if (!detect_delimiter(reader, line, quoted) || !parse_line(reader, into, line))
            return false;
        if (into->complete)
            break;
        result = input_read_line(reader->in, line);
    }
    if (result != READ_END || csv_fini(&reader->parser, on_cell, on_record_end, into) == 0)
        return result != READ_FAILED;
    if (in->start - in->held > into->quoted_length + into->count + SDBS_MAX_TEXT_BYTES)
        return cell_too_long(reader, into, into->count);
    return input_fault(in, into->lines.first,
                       "the quote in column %zu is never closed; close it, or if no cell is "
                       "quoted, give --no-quotes",
                       into->count + 1);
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
    cell *old = &header->cells[column];
    size_t kept = is_blank(old) ? 0 : old->length;
    cell name = {allocate(kept + strlen("column_5000") + header->count + 1), kept};

    if (kept > 0)
        memcpy(name.text, old->text, kept);
    name.length += (size_t)sprintf(name.text + kept, "%s_%zu", kept ? "" : "column", column + 1);
    while (find_column(header, &name, header->count) < header->count)
        name.text[name.length++] = '_';
    free(old->text);
    *old = name;
}

static bool check_names(csv_reader *reader)
{
    record *header = &reader->header;
    size_t named = 0;

    for (size_t i = 0; i < header->count; i++) {
        const cell *name = &header->cells[i];

        if (name->length - (reader->dialect.exported && csv_has_guard(name->text, name->length)) >
            SDBS_MAX_TEXT_BYTES)
            return input_fault(
                reader->in, header->lines.first,
                "the name of column %zu is over SimpleDB's limit of %d bytes; shorten it", i + 1,
                SDBS_MAX_TEXT_BYTES);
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
    if (named < header->count && named <= 1 && !reader->dialect.columns)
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

    if (header->count > header->capacity)
        return input_fault(reader->in, header->lines.first,
                           "the header has more columns than the %zu that a row can hold; leave "
                           "some out, or use JSON Lines",
                           header->capacity);
    if (!check_names(reader))
        return false;
    for (size_t i = header->count; reader->dialect.ragged && i < header->capacity; i++)
        number_column(header, i);
    if (!reader->in->is_quiet)
        warn_of_padding(header);
    return true;
}

static bool check_width(const csv_reader *reader, const record *header, const record *cells)
{
    if (cells->count > cells->capacity)
        return input_fault(reader->in, cells->lines.first,
                           "the row has more cells than the %d that an item can hold; leave some "
                           "out",
                           SDBS_MAX_PAIRS);
    if (cells->count == header->count || reader->dialect.ragged)
        return true;
    if (reader->dialect.columns && cells->count == header->count + 1 &&
        cells->cells[header->count].is_bare) /* a delimiter ends the line */
        return true;
    if (reader->dialect.columns)
        return input_fault(reader->in, cells->lines.first,
                           "the row has %zu cell%s, but --columns has %zu; name every column, mend "
                           "the row, or give --ragged",
                           cells->count, plural(cells->count), header->count);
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

static bool add_cell(file_row *row, const csv_reader *reader, size_t column)
{
    const csv_dialect *dialect = &reader->dialect;
    const cell *name = &reader->header.cells[column], *value = &reader->current.cells[column];

    if (value->length > SDBS_MAX_TEXT_BYTES && !dialect->exported &&
        codec_of(dialect->codecs, name->text, name->length) != CODEC_TEXT)
        return cell_too_long(reader, &reader->current, column);
    if (row->attr_count > SDBS_MAX_PAIRS)
        return input_fault(
            reader->in, row->lines.first,
            "the row has more values than the %d that an item can hold; leave some out",
            SDBS_MAX_PAIRS);
    row->attrs[row->attr_count++] =
        (sdbs_attr){name->text, name->length, value->text, value->length};
    return true;
}

/* Spreadsheets save unused columns too, so a column with no name is fine if it is empty. */
static bool fill_row(file_row *row, const csv_reader *reader)
{
    const record *header = &reader->header, *cells = &reader->current;
    const input *in = reader->in;
    size_t length = in->start - in->held - str_is_one_of(in->buffer[in->start - 1], "\r\n");

    if (cells->is_bad || !check_width(reader, header, cells))
        return false;
    row->is_all_quoted = length + 1 == cells->quoted_length + cells->count;
    for (size_t i = 0; i < cells->count; i++) {
        const cell *value = &cells->cells[i];

        if ((i >= header->count && value->length == 0) ||
            (reader->dialect.exported && value->is_bare))
            continue;
        if (!is_blank(&header->cells[i])) {
            if (!add_cell(row, reader, i))
                return false;
        } else if (!is_blank(value) && !reader->dialect.columns) {
            return input_fault(
                in, row->lines.first,
                "column %zu holds \"%.100s\", but has no name in the header; name or "
                "remove the column, or give --number-columns; " IF_A_TITLE,
                i + 1, value->text, TITLE_LINES(header));
        }
    }
    return true;
}

static bool check_header(csv_reader *reader)
{
    if (reader->header.is_bad)
        return false;
    if (reader->delimiter_assumed && reader->header.cells[0].text[0] == '#')
        return input_fault(
            reader->in, reader->header.lines.first,
            "this looks like a comment; give --skip-lines with the count of lines above "
            "the header, or if it names the only column, give --delimiter");
    input_end_preamble(reader->in);
    return name_columns(reader);
}

/* The list is itself CSV, so a name in quotes may hold a comma. */
static bool take_columns(csv_reader *reader)
{
    const char *list = reader->dialect.columns;
    record *header = &reader->header;

    if (csv_parse(&reader->parser, list, strlen(list), on_cell, NULL, header) < strlen(list) ||
        csv_fini(&reader->parser, on_cell, NULL, header) != 0)
        return FAIL("--columns has a stray quote; put quotes around the name, and double that one");
    header->lines = (line_range){1, 1};
    input_end_preamble(reader->in);
    return name_columns(reader);
}

static bool is_no_header(const csv_reader *reader)
{
    const record *header = &reader->header, *cells = &reader->current;

    for (size_t i = 0; i < header->count; i++) {
        if (cells->count != header->count ||
            str_compare(header->cells[i].text, header->cells[i].length, cells->cells[i].text,
                        cells->cells[i].length) != 0)
            return true;
    }
    return input_fault(reader->in, cells->lines.first,
                       "this row is a header with the names of --columns; leave that flag out");
}

static bool read_all(csv_reader *reader, row_fn *on_row, void *data)
{
    bool may_be_header = reader->dialect.columns != NULL;
    read_result result = may_be_header ? READ_OK : read_record(reader, &reader->header);
    file_row row;

    if (result != READ_OK)
        return result == READ_END;
    if (!(may_be_header ? take_columns(reader) : check_header(reader)))
        return false;
    for (; (result = read_record(reader, &reader->current)) == READ_OK; may_be_header = false) {
        if (may_be_header && !is_no_header(reader))
            return false;
        row_start(&row, reader->current.lines);
        row.is_bad = !fill_row(&row, reader);
        if (!on_row(&row, data))
            return false;
    }
    return result == READ_END;
}

bool read_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data)
{
    size_t capacity = dialect->exported ? MAX_EXPORTED_COLUMNS : SDBS_MAX_PAIRS;
    csv_reader reader = {
        in, .dialect = *dialect,
        .header = {.capacity = capacity, .cells = allocate(capacity * sizeof(cell))},
        .current = {.capacity = capacity, .cells = allocate(capacity * sizeof(cell))}};

    start_parser(&reader);

    bool ok = read_all(&reader, on_row, data);
    csv_free(&reader.parser);
    clear_record(&reader.header);
    clear_record(&reader.current);
    free(reader.header.cells);
    free(reader.current.cells);
    return ok;
}
