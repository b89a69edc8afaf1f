#include "import/input.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "str.h"

enum {
    MAX_LINE_BYTES = 4000000 /* the largest item fits, even with every byte escaped */
};

bool input_open(input *in, const char *path, const char *encoding, uint64_t skip_lines)
{
    *in = (input){.skip_lines = skip_lines, .buffer = allocate(MAX_LINE_BYTES + CHUNK_BYTES)};
    return source_open(&in->source, path, encoding);
}

void input_close(input *in)
{
    source_close(&in->source);
    free(in->preamble);
    free(in->buffer);
}

bool input_fault(const input *in, uint64_t line_number, const char *format, ...)
{
    char place[PATH_MAX];
    va_list args;

    if (in->is_quiet)
        return false;
    snprintf(place, sizeof(place), "%s, line %" PRIu64 ": ", in->source.name, line_number);
    va_start(args, format);
    vreport(place, format, args);
    va_end(args);
    return false;
}

/* The number of the line at the end of the buffer, which may hold lines not yet returned. */
static uint64_t line_at_end(const input *in)
{
    uint64_t number = in->line_number + 1;
    bool after_cr = in->after_cr;

    for (const char *c = in->buffer + in->start; c < in->buffer + in->end; c++) {
        number += *c == '\r' || (*c == '\n' && !after_cr);
        after_cr = *c == '\r';
    }
    return number;
}

/* Moves the bytes that are still needed to the front, and reads more behind them. */
static bool read_more(input *in)
{
    const decoder *decoding = in->source.decoder;
    size_t count;

    if (in->end - in->held > MAX_LINE_BYTES)
        return input_fault(in, in->line_number + 1,
                           "the row is over %d bytes, more than an item can hold; put each row "
                           "on a line of its own",
                           MAX_LINE_BYTES);
    if (decoding && decoding->failed)
        return input_fault(in, line_at_end(in),
                           "this is not %s text; name the right encoding with --encoding",
                           in->source.encoding);
    memmove(in->buffer, in->buffer + in->held, in->end - in->held);
    in->end -= in->held;
    in->start -= in->held;
    in->held = 0;
    if (!source_read_utf8(&in->source, in->buffer + in->end, &count))
        return false;
    in->end += count;
    in->ended = decoding ? decoding->ended : in->source.ended;
    return true;
}

/* Reads until the buffer holds a whole line, or the input's last bytes. */
static read_result next_line(input *in, input_line *line)
{
    line->length = 0;
    for (char last = '\0'; last != '\n' && last != '\r';) {
        if (in->start + line->length < in->end)
            last = in->buffer[in->start + line->length++];
        else if (in->ended)
            break;
        else if (!read_more(in))
            return READ_FAILED;
    }
    if (line->length == 0)
        return READ_END;

    line->text = in->buffer + in->start;
    in->start += line->length;
    if (!in->after_cr || line->text[0] != '\n')
        in->line_number++;
    in->after_cr = line->text[line->length - 1] == '\r';
    line->number = in->line_number;
    return READ_OK;
}

static bool refuse_encoding(const input *in, uint64_t line_number, const char *cause,
                            const char *likely)
{
    return input_fault(in, line_number,
                       "%s; name its encoding, as with --encoding %s; or save a spreadsheet as "
                       "\"CSV UTF-8\", or unpack a compressed file",
                       cause, likely);
}

/* With or without a byte-order mark, UTF-16 has one of these in its first two bytes. */
static bool starts_like_utf16(const input *in)
{
    return in->end >= 2 && (memchr(in->buffer, '\0', 2) || memchr(in->buffer, 0xFF, 2));
}

bool input_begin(input *in, char *first)
{
    const size_t mark_length = strlen(BYTE_ORDER_MARK);
    read_result result = READ_OK;
    input_line line;

    if (!input_fill(in, mark_length))
        return false;
    if (starts_like_utf16(in))
        return refuse_encoding(in, 1, "this is UTF-16 or binary data, not UTF-8", "UTF-16");
    if (in->end >= mark_length && memcmp(in->buffer, BYTE_ORDER_MARK, mark_length) == 0)
        in->held = in->start = mark_length;
    else if (source_has_mark(&in->source, BYTE_ORDER_MARK))
        return input_fault(in, 1, "the file is marked as UTF-8, not %s; leave out --encoding",
                           in->source.encoding);
    while (result == READ_OK && in->line_number < in->skip_lines)
        result = next_line(in, &line);
    if (result == READ_FAILED)
        return false;

    for (;;) {
        size_t at = in->start + str_span(in->buffer + in->start, in->end - in->start, BLANKS);

        *first = *(at < in->end ? in->buffer + at : "");
        if (at < in->end || in->ended)
            return true;
        if (!read_more(in))
            return false;
    }
}

bool input_rewind(input *in)
{
    char first;

    free(in->preamble);
    *in = (input){in->source, in->skip_lines, in->buffer};
    return source_rewind(&in->source) && input_begin(in, &first);
}

bool input_fill(input *in, size_t count)
{
    while (in->end - in->start < count && !in->ended) {
        if (!read_more(in))
            return false;
    }
    return true;
}

void input_take(input *in, size_t count)
{
    for (; count > 0; count--) {
        char c = in->buffer[in->start++];

        in->line_number += c == '\r' || (c == '\n' && !in->after_cr);
        in->after_cr = c == '\r';
    }
}

read_result input_read_line(input *in, input_line *line)
{
    read_result result = next_line(in, line);

    if (result != READ_OK || str_is_utf8(line->text, line->length))
        return result;
    refuse_encoding(in, line->number, "this is not UTF-8 text", "WINDOWS-1252");
    return READ_FAILED;
}

read_result input_read_nonblank_line(input *in, input_line *line)
{
    read_result result;

    do {
        input_release(in);
        result = input_read_line(in, line);
    } while (result == READ_OK && str_span(line->text, line->length, BLANKS) == line->length);
    return result;
}

void input_release(input *in)
{
    in->held = in->start;
}

void input_end_preamble(input *in)
{
    in->preamble_length = in->start - in->held;
    in->preamble = duplicate(in->buffer + in->held, in->preamble_length);
    input_release(in);
}
