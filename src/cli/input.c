#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

enum {
    MAX_LINE_BYTES = 4000000, /* the largest item fits, even with every byte escaped */
    CHUNK_BYTES = 65536,
    IDLE_MS = 200
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";

bool input_open(input *in, const char *path, input_idle_fn *on_idle, void *idle_data)
{
    bool standard = strcmp(path, "-") == 0;

    *in = (input){.name = standard ? "standard input" : path,
                  .on_idle = on_idle,
                  .idle_data = idle_data,
                  .buffer = allocate(MAX_LINE_BYTES + CHUNK_BYTES)};
    in->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (in->fd < 0)
        report("cannot open %s: %s", path, strerror(errno));
    return in->fd >= 0;
}

void input_close(input *in)
{
    if (in->fd > STDIN_FILENO)
        close(in->fd);
    free(in->buffer);
}

bool input_fault(const input *in, uint64_t line_number, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    report("%s, line %" PRIu64 ": %s", in->name, line_number, message);
    return false;
}

static bool wait_for_bytes(const input *in)
{
    struct pollfd source = {.fd = in->fd, .events = POLLIN};

    for (;;) {
        int ready = poll(&source, 1, IDLE_MS);

        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true; /* read() will name any error */
        if (!in->on_idle(in->idle_data))
            return false;
    }
}

/* Moves the bytes not yet taken to the front, and reads more behind them. */
static bool read_more(input *in)
{
    if (in->end - in->start > MAX_LINE_BYTES)
        return input_fault(in, in->line_number + 1,
                           "the line is over %d bytes, more than an item can hold; put each row "
                           "on a line of its own",
                           MAX_LINE_BYTES);
    memmove(in->buffer, in->buffer + in->start, in->end - in->start);
    in->end -= in->start;
    in->start = 0;
    if (!wait_for_bytes(in))
        return false;

    ssize_t count = read(in->fd, in->buffer + in->end, CHUNK_BYTES);
    if (count < 0) {
        report("cannot read %s: %s", in->name, strerror(errno));
        return false;
    }
    in->end += (size_t)count;
    in->ended = count == 0;
    return true;
}

/* With or without a byte-order mark, UTF-16 has one of these in its first two bytes. */
static bool starts_like_utf16(const input *in)
{
    return in->end >= 2 && (memchr(in->buffer, '\0', 2) || memchr(in->buffer, 0xFF, 2));
}

bool input_begin(input *in, char *first)
{
    const size_t mark_length = strlen(byte_order_mark);

    while (in->end < mark_length && !in->ended) {
        if (!read_more(in))
            return false;
    }
    if (starts_like_utf16(in))
        return input_fault(in, 1,
                           "this is UTF-16 or binary data, not UTF-8; save it as UTF-8, or "
                           "convert it with \"iconv -f UTF-16 -t UTF-8\"");
    if (in->end >= mark_length && memcmp(in->buffer, byte_order_mark, mark_length) == 0)
        in->start = mark_length;

    for (;;) {
        size_t at = in->start + text_span(in->buffer + in->start, in->end - in->start, BLANKS);

        *first = '\0';
        if (at < in->end)
            *first = in->buffer[at];
        if (at < in->end || in->ended)
            return true;
        if (!read_more(in))
            return false;
    }
}

/* Reads until the buffer holds a whole line, or the input's last bytes. */
static bool measure_line(input *in, size_t *length)
{
    for (*length = 0;;) {
        while (in->start + *length < in->end) {
            char c = in->buffer[in->start + (*length)++];

            if (c == '\n' || c == '\r')
                return true;
        }
        if (in->ended)
            return true;
        if (!read_more(in))
            return false;
    }
}

read_result input_read_line(input *in, input_line *line)
{
    if (!measure_line(in, &line->length))
        return READ_FAILED;
    if (line->length == 0)
        return READ_END;

    line->text = in->buffer + in->start;
    in->start += line->length;
    if (!in->after_cr || line->text[0] != '\n')
        in->line_number++;
    in->after_cr = line->text[line->length - 1] == '\r';
    line->number = in->line_number;

    if (text_is_utf8(line->text, line->length))
        return READ_OK;
    input_fault(in, line->number,
                "this is not UTF-8 text; save a spreadsheet as \"CSV UTF-8\", unpack a compressed "
                "file, or convert text, as with \"iconv -f WINDOWS-1252 -t UTF-8\"");
    return READ_FAILED;
}
