#include "import/reject_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <sdbshard/backup.h>

#include "interrupt.h"
#include "tempfile.h"

static bool is_started(const reject_file *file)
{
    return file->stream || file->error;
}

/* Never writes over a file, since an earlier reject file may be this input. */
static int create_in(reject_file *file, const char *folder, const char *stem, const char *extension)
{
    int fd = -1;

    errno = EEXIST;
    for (unsigned number = 1; fd < 0 && errno == EEXIST; number++) {
        snprintf(file->path, sizeof(file->path), "%s/%s-%u%s", folder, stem, number, extension);
        fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return fd;
}

static void create(reject_file *file, const char *table, const char *role, const char *extension)
{
    char stem[NAME_MAX];

    snprintf(stem, sizeof(stem), "%s.%s", table, role);

    int fd = create_in(file, ".", stem, extension);
    if (fd < 0)
        fd = create_in(file, tempfile_folder(), stem, extension);
    if (fd < 0 || !(file->stream = fdopen(fd, "w")))
        file->error = errno;
}

static void write_bytes(reject_file *file, const char *bytes, size_t length)
{
    if (!file->error && fwrite(bytes, 1, length, file->stream) < length)
        file->error = errno;
}

/* Writes to the rest file in the input's encoding. NULL flushes the encoder. */
static void write_text(reject_files *self, const char *text, size_t length)
{
    union {
        const char *given;
        char *next; /* iconv() only reads it, but is declared without const */
    } from = {text};

    if (!self->has_encoder) {
        if (text)
            write_bytes(&self->rest, text, length);
        return;
    }
    do {
        char encoded[CHUNK_BYTES];
        char *out = encoded;
        size_t room = sizeof(encoded);

        if (iconv(self->encoder, text ? &from.next : NULL, &length, &out, &room) == (size_t)-1 &&
            errno != E2BIG)
            self->rest.error = errno;
        write_bytes(&self->rest, encoded, sizeof(encoded) - room);
    } while (length > 0 && !self->rest.error);
}

/* Adds an LF if need be: the input returns the LF of a CRLF apart from its line. */
static void write_lines(reject_files *self, const char *text, size_t length)
{
    if (length == 0)
        return;
    write_text(self, text, length);
    if (text[length - 1] != '\n')
        write_text(self, "\n", 1);
}

static void start_rest_file(reject_files *self)
{
    const char *encoding = self->in->source.encoding;

    if (is_started(&self->rest))
        return;

    /* iconv writes UTF-16 in the machine's byte order, but copy_source() may add raw input. */
    bool big_endian = encoding && source_has_mark(&self->in->source, "\xFE\xFF") &&
                      (strcasecmp(encoding, "UTF-16") == 0 || strcasecmp(encoding, "UTF16") == 0);

    create(&self->rest, self->table, "rest", self->extension);
    if (encoding && !(self->has_encoder = conversion_open(
                          &self->encoder, big_endian ? "UTF-16BE" : encoding, "UTF-8")))
        self->rest.error = errno;
    if (big_endian)
        write_bytes(&self->rest, "\xFE\xFF", 2);
    write_lines(self, self->in->preamble, self->in->preamble_length);
}

static void separate_rows(reject_files *self)
{
    if (self->has_rows && self->in->separator)
        write_text(self, self->in->separator, strlen(self->in->separator));
    self->has_rows = true;
}

void reject_unstored(reject_files *self, const char *text, size_t length)
{
    start_rest_file(self);
    separate_rows(self);
    write_lines(self, text, length);
}

void reject_unsure(reject_files *self, const char *id, const sdbs_attr *attrs, size_t attr_count)
{
    char *line;

    if (!is_started(&self->unsure))
        create(&self->unsure, self->table, "unsure", ".jsonl");
    if (sdbs_attrs_to_json(&line, id, SDBS_NUL_TERMINATED, attrs, attr_count, NULL) == SDBS_OK)
        write_bytes(&self->unsure, line, strlen(line));
    else /* the bulk writer has accepted the row, so only memory can be lacking */
        self->unsure.error = ENOMEM;
    write_bytes(&self->unsure, "\n", 1);
    free(line);
}

static bool wait_until_interrupted(void *data)
{
    (void)data;
    return !interrupted();
}

/* From the first byte that cannot be decoded, the input is copied as it is. */
static bool copy_source(reject_files *self)
{
    source *from = &self->in->source;
    decoder *decoding = from->decoder;
    char chunk[CHUNK_BYTES];
    size_t count;

    while (decoding && !decoding->ended && !decoding->failed && !self->rest.error) {
        if (!source_read_utf8(from, chunk, &count))
            return false;
        write_text(self, chunk, count);
    }
    if (decoding) {
        write_text(self, NULL, 0);
        write_bytes(&self->rest, decoding->pending, decoding->pending_length);
    }
    while (!from->ended && !self->rest.error) {
        if (!source_read(from, chunk, sizeof(chunk), &count))
            return false;
        write_bytes(&self->rest, chunk, count);
    }
    return true;
}

void reject_unread(reject_files *self)
{
    input *in = self->in;
    size_t from = in->held;

    if (from < in->end && in->buffer[from] == '\n') /* the end of the last row's CRLF */
        from++;
    start_rest_file(self);
    self->has_unread = true;
    if (from < in->end && in->buffer[from] == '{')
        separate_rows(self);
    write_text(self, in->buffer + from, in->end - from);
    if (!in->source.is_file && !in->source.ended && !interrupted())
        report("saving the rest of %s; Ctrl-C stops that", in->source.name);
    in->source.on_idle = wait_until_interrupted;

    /* Ctrl-C also stops a pipe's writer, so EOF may then come before the true end. */
    self->is_partial = !copy_source(self) || (!in->source.is_file && interrupted());
}

/* Returns whether the file is there, and whole. */
static bool close_file(reject_file *file, bool keep)
{
    if (file->stream && fclose(file->stream) != 0 && !file->error)
        file->error = errno;
    if (keep && file->error)
        report("cannot write %s: %s; take the rows from the input, by the lines above", file->path,
               strerror(file->error));
    if (file->stream && (file->error || !keep))
        unlink(file->path);
    return keep && file->stream && !file->error;
}

void reject_files_close(reject_files *self, bool keep)
{
    if (self->has_rows && !self->has_unread && self->in->postamble)
        write_lines(self, self->in->postamble, strlen(self->in->postamble));
    write_text(self, NULL, 0);
    if (close_file(&self->rest, keep)) {
        report("to go on, import %s with the same flags%s: it has the rows that were not stored",
               self->rest.path, self->more_flags);
        if (self->is_partial)
            report("%s may have had more to come, so check where that file ends, and that its last "
                   "row is whole",
                   self->in->source.name);
    }
    if (close_file(&self->unsure, keep))
        report("to settle the rows that may have been stored, add any --endpoint, --region, "
               "--profile or --catalog that you gave, and run: sdbshard import %s %s --keep-ids",
               self->table, self->unsure.path);
    if (self->has_encoder)
        iconv_close(self->encoder);
}
