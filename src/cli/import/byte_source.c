#include "import/byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report.h"
#include "tempfile.h"

enum {
    IDLE_MS = 200
};

static bool report_errno(const char *verb, const source *from)
{
    return FAIL("cannot %s %s: %s", verb, from->name, strerror(errno));
}

bool conversion_open(iconv_t *out, const char *to, const char *from)
{
    *out = iconv_open(to, from);
    return (intptr_t)*out != -1;
}

static bool open_decoder(source *from)
{
    iconv_t conversion;

    if (!conversion_open(&conversion, "UTF-8", from->encoding))
        return FAIL("there is no encoding \"%s\"; \"iconv -l\" lists them, such as WINDOWS-1252 "
                    "and UTF-16",
                    from->encoding);
    from->decoder = allocate(sizeof(*from->decoder));
    from->decoder->conversion = conversion;
    from->decoder->needs_input = true;
    return true;
}

bool source_open(source *from, const char *path, const char *encoding)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat st;

    *from = (source){.name = is_stdin ? "standard input" : path,
                     .fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
                     .encoding = encoding};
    if (from->fd < 0 || fstat(from->fd, &st) < 0)
        return report_errno("open", from);
    from->is_file = S_ISREG(st.st_mode);
    if (from->is_file) {
        from->origin = lseek(from->fd, 0, SEEK_CUR);
        from->size = (uint64_t)(st.st_size - from->origin);
    }
    return !encoding || open_decoder(from);
}

static bool wait_for_bytes(const source *from)
{
    struct pollfd watched = {.fd = from->fd, .events = POLLIN};

    for (;;) {
        int ready = poll(&watched, 1, IDLE_MS);

        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true; /* read() will name any error */
        if (from->on_idle && !from->on_idle(from->idle_data))
            return false;
    }
}

bool source_read(source *from, char *out, size_t size, size_t *count)
{
    *count = 0;
    if (from->ended) /* a terminal would wait for a second Ctrl-D */
        return true;
    if (!wait_for_bytes(from))
        return false;

    ssize_t result = read(from->fd, out, size);
    if (result < 0)
        return report_errno("read", from);
    *count = (size_t)result;
    from->bytes_read += *count;
    from->ended = result == 0;
    return true;
}

static bool decode(decoder *self, source *from, char *out, size_t *count)
{
    char *next = self->pending;
    size_t room = CHUNK_BYTES;

    *count = 0;
    if (self->needs_input &&
        !source_read(from, self->pending + self->pending_length, CHUNK_BYTES, count))
        return false;
    for (size_t i = 0, at = from->bytes_read - *count;
         i < *count && at < sizeof(self->first_bytes) - 1; i++)
        self->first_bytes[at++] = self->pending[self->pending_length + i];
    self->pending_length += *count;

    /* Some encodings buffer a letter in case an accent follows. NULL input flushes it. */
    self->ended = from->ended && self->pending_length == 0;
    bool stopped = iconv(self->conversion, self->ended ? NULL : &next, &self->pending_length, &out,
                         &room) == (size_t)-1;
    self->failed = stopped && (errno == EILSEQ || (errno == EINVAL && from->ended));
    self->needs_input = !stopped || errno == EINVAL;
    memmove(self->pending, next, self->pending_length);
    *count = CHUNK_BYTES - room;
    return true;
}

bool source_read_utf8(source *from, char *out, size_t *count)
{
    return from->decoder ? decode(from->decoder, from, out, count)
                         : source_read(from, out, CHUNK_BYTES, count);
}

bool source_has_mark(const source *from, const char *mark)
{
    return from->decoder && strncmp(from->decoder->first_bytes, mark, strlen(mark)) == 0;
}

static bool copy_to(FILE *copy, source *from)
{
    char chunk[CHUNK_BYTES];
    size_t count;

    while (!from->ended) {
        if (!source_read(from, chunk, sizeof(chunk), &count))
            return false;
        if (fwrite(chunk, 1, count, copy) < count || fflush(copy) != 0)
            return tempfile_failed();
    }
    return true;
}

bool source_make_rewindable(source *from)
{
    if (from->is_file)
        return true;

    FILE *copy = tempfile_open();
    if (!copy)
        return false;

    bool ok =
        copy_to(copy, from) && (dup2(fileno(copy), from->fd) >= 0 || report_errno("read", from));
    fclose(copy);
    from->is_file = true;
    from->size = from->bytes_read;
    return ok;
}

bool source_rewind(source *from)
{
    from->bytes_read = 0;
    from->ended = false;
    return lseek(from->fd, from->origin, SEEK_SET) >= 0 || report_errno("read", from);
}

void source_close(source *from)
{
    if (from->fd > STDIN_FILENO)
        close(from->fd);
    if (from->decoder)
        iconv_close(from->decoder->conversion);
    free(from->decoder);
}
