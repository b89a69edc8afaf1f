/* Rows from CSV with a header. Cells are kept byte for byte, and nothing is guessed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <csv.h>

#include "csv_columns.h"
#include "text.h"

#define USUAL_DELIMITERS ",;\t|"

enum {
    NEVER_IN_UTF8 = 0xFF
};

typedef struct csv_reader {
    row_reader base;
    input *in;
    struct csv_parser parser;
    csv_dialect dialect;
    char delimiter;
    bool delimiter_assumed; /* neither the user nor the header named one */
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
        else if (!quoted && text_is_one_of(c, USUAL_DELIMITERS) && !text_is_one_of(c, found))
            found[strlen(found)] = c;
    }
}

/* Takes the delimiter from the header. If that had none, makes sure that no row has one. */
static bool settle_delimiter(csv_reader *reader, const input_line *line, bool starts_quoted)
{
    char found[sizeof(USUAL_DELIMITERS)];

    if (reader->delimiter && !reader->delimiter_assumed)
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
    reader->delimiter = *(found[0] ? found : ",");
    return true;
}

/* Spreadsheets save a blank row as bare delimiters. In a file of one column, spaces are a value. */
static bool is_blank_row(const csv_reader *reader, const input_line *line)
{
    const char delimiter[] = {reader->delimiter, '\0'};
    size_t length = line->length;

    if (text_is_one_of(line->text[length - 1], "\r\n"))
        length--;
    if (text_span(line->text, length, *delimiter ? delimiter : USUAL_DELIMITERS) == length)
        return true;
    return reader->header.count != 1 && text_span(line->text, length, BLANKS) == length;
}

/* Excel's way to name the delimiter is a first line such as "sep=;". */
static bool take_delimiter_line(csv_reader *reader, const input_line *line)
{
    const size_t at = strlen("sep=");

    if (line->number != reader->in->options.skip_lines + 1 || line->length != at + 2 ||
        memcmp(line->text, "sep=", at) != 0 || !text_is_one_of(line->text[at], USUAL_DELIMITERS))
        return false;
    if (!reader->delimiter)
        reader->delimiter = line->text[at];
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
    csv_set_delim(&reader->parser, (unsigned char)reader->delimiter);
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
        if (!settle_delimiter(reader, line, quoted) || !parse_line(reader, into, line))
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
    } while (result == READ_OK &&
             (is_blank_row(reader, &line) || take_delimiter_line(reader, &line)));

    if (result != READ_OK)
        return result;
    return parse_record(reader, into, &line) ? READ_OK : READ_FAILED;
}

static read_result read_header(csv_reader *reader)
{
    record *header = &reader->header;
    read_result result = read_record(reader, header);

    if (result != READ_OK)
        return result;
    if (reader->delimiter_assumed && header->cells[0].text[0] == '#') {
        input_fault(reader->in, header->lines.first,
                    "this looks like a comment; give --skip-lines with the count of lines above "
                    "the header, or if it names the only column, give --delimiter");
        return READ_FAILED;
    }
    input_end_preamble(reader->in);
    return csv_columns_settle(header, &reader->dialect, reader->in) ? READ_OK : READ_FAILED;
}

static read_result next_row(row_reader *base, file_row *row)
{
    csv_reader *reader = (csv_reader *)base;
    read_result result = reader->header.count == 0 ? read_header(reader) : READ_OK;

    if (result != READ_OK || (result = read_record(reader, &reader->current)) != READ_OK)
        return result;
    return csv_columns_fill(row, &reader->header, &reader->current, &reader->dialect, reader->in)
               ? READ_OK
               : READ_FAILED;
}

static void close_reader(row_reader *base)
{
    csv_reader *reader = (csv_reader *)base;

    csv_free(&reader->parser);
    free(reader);
}

row_reader *csv_reader_open(input *in, const csv_dialect *dialect)
{
    csv_reader *reader = allocate(sizeof(*reader));

    reader->base = (row_reader){next_row, close_reader};
    reader->in = in;
    reader->dialect = *dialect;
    reader->delimiter = dialect->delimiter;
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (dialect->no_quotes)
        csv_set_quote(&reader->parser, NEVER_IN_UTF8);
    csv_set_space_func(&reader->parser, is_never_space);
    csv_set_realloc_func(&reader->parser, grow_within_limit);
    return &reader->base;
}
