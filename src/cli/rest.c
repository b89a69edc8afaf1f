#include "rest.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <sdbshard/backup.h>

#include "interrupt.h"
#include "scratch.h"

typedef struct rest_file {
    char path[PATH_MAX];
    FILE *stream;
    int error; /* the first errno */
} rest_file;

struct rest {
    input *in;
    const char *table;
    const char *extension;
    rest_file unstored, unsure;
    iconv_t encoder; /* back to the input's encoding, so that the same flags read the file */
    bool encodes;
    bool is_partial; /* the input's end was not seen */
};

rest *rest_new(input *in, const char *table, const char *extension)
{
    rest *self = allocate(sizeof(*self));

    *self = (rest){in, table, extension};
    return self;
}

static bool is_begun(const rest_file *file)
{
    return file->stream || file->error;
}

/* It never writes over a file: an earlier rest may be the very input. */
static int create_in(rest_file *file, const char *folder, const char *stem, const char *extension)
{
    int fd = -1;

    errno = EEXIST;
    for (unsigned number = 1; fd < 0 && errno == EEXIST; number++) {
        snprintf(file->path, sizeof(file->path), "%s/%s-%u%s", folder, stem, number, extension);
        fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return fd;
}

static void create(rest_file *file, const char *table, const char *role, const char *extension)
{
    char stem[NAME_MAX];

    snprintf(stem, sizeof(stem), "%s.%s", table, role);

    int fd = create_in(file, ".", stem, extension);
    if (fd < 0)
        fd = create_in(file, scratch_folder(), stem, extension);
    if (fd < 0 || !(file->stream = fdopen(fd, "w")))
        file->error = errno;
}

static void write_bytes(rest_file *file, const char *bytes, size_t length)
{
    if (!file->error && fwrite(bytes, 1, length, file->stream) < length)
        file->error = errno;
}

/* With NULL, it ends the encoder's output. */
static void write_text(rest *self, const char *text, size_t length)
{
    union {
        const char *given;
        char *next; /* iconv() only reads it, but is declared without const */
    } from = {text};

    if (!self->encodes) {
        if (text)
            write_bytes(&self->unstored, text, length);
        return;
    }
    do {
        char encoded[CHUNK_BYTES];
        char *out = encoded;
        size_t room = sizeof(encoded);

        if (iconv(self->encoder, text ? &from.next : NULL, &length, &out, &room) == (size_t)-1 &&
            errno != E2BIG)
            self->unstored.error = errno;
        write_bytes(&self->unstored, encoded, sizeof(encoded) - room);
    } while (length > 0 && !self->unstored.error);
}

/* The LF of a CRLF is not part of the line before it. */
static void write_lines(rest *self, const char *text, size_t length)
{
    if (length == 0)
        return;
    write_text(self, text, length);
    if (text[length - 1] != '\n')
        write_text(self, "\n", 1);
}

static void begin_unstored(rest *self)
{
    const char *encoding = self->in->options.encoding;

    if (is_begun(&self->unstored))
        return;

    /* iconv would write the machine's byte order, but undecoded bytes keep the input's. */
    bool big_endian = encoding && decoder_began_with(self->in->decoder, "\xFE\xFF") &&
                      (strcasecmp(encoding, "UTF-16") == 0 || strcasecmp(encoding, "UTF16") == 0);

    create(&self->unstored, self->table, "rest", self->extension);
    if (encoding && !(self->encodes = conversion_open(&self->encoder,
                                                      big_endian ? "UTF-16BE" : encoding, "UTF-8")))
        self->unstored.error = errno;
    if (big_endian)
        write_bytes(&self->unstored, "\xFE\xFF", 2);
    write_lines(self, self->in->preamble, self->in->preamble_length);
}

void rest_add_unstored(rest *self, const char *text, size_t length)
{
    begin_unstored(self);
    write_lines(self, text, length);
}

void rest_add_unsure(rest *self, const char *id, const sdbs_attr *attrs, size_t attr_count)
{
    char *line;

    if (!is_begun(&self->unsure))
        create(&self->unsure, self->table, "unsure", ".jsonl");
    if (sdbs_attrs_to_json(&line, id, SDBS_NUL_TERMINATED, attrs, attr_count, NULL) == SDBS_OK)
        write_bytes(&self->unsure, line, strlen(line));
    else /* the bulk writer has accepted the row, so only memory can be lacking */
        self->unsure.error = ENOMEM;
    write_bytes(&self->unsure, "\n", 1);
    free(line);
}

static bool waits_until_interrupt(void *data)
{
    (void)data;
    return !interrupt_came();
}

/* From the first byte that cannot be decoded, the input is copied as it is. */
static bool copy_source(rest *self)
{
    source *from = &self->in->source;
    decoder *decoding = self->in->decoder;
    char chunk[CHUNK_BYTES];
    size_t count;

    while (decoding && !decoding->ended && !decoding->stuck && !self->unstored.error) {
        if (!decoder_read(decoding, from, chunk, &count))
            return false;
        write_text(self, chunk, count);
    }
    if (decoding) {
        write_text(self, NULL, 0);
        write_bytes(&self->unstored, decoding->pending, decoding->pending_length);
    }
    while (!from->ended && !self->unstored.error) {
        if (!source_read(from, chunk, sizeof(chunk), &count))
            return false;
        write_bytes(&self->unstored, chunk, count);
    }
    return true;
}

void rest_add_unread(rest *self)
{
    input *in = self->in;
    size_t from = in->held;

    if (from < in->end && in->buffer[from] == '\n') /* the end of the last row's CRLF */
        from++;
    begin_unstored(self);
    write_text(self, in->buffer + from, in->end - from);
    if (!in->source.is_file && !in->source.ended && !interrupt_came())
        report("saving the rest of %s; Ctrl-C stops that", in->name);
    in->source.on_idle = waits_until_interrupt;

    /* Ctrl-C also stops a pipe's writer, whose last byte then looks like the end. */
    self->is_partial = !copy_source(self) || (!in->source.is_file && interrupt_came());
}

static bool finish(rest_file *file)
{
    if (file->stream && fclose(file->stream) != 0 && !file->error)
        file->error = errno;
    if (file->error)
        report("cannot write %s: %s; take the rows from the input, by the lines above", file->path,
               strerror(file->error));
    if (file->error && file->stream)
        unlink(file->path);
    return file->stream && !file->error;
}

static void free_rest(rest *self)
{
    if (self->encodes)
        iconv_close(self->encoder);
    free(self);
}

void rest_keep(rest *self)
{
    write_text(self, NULL, 0);
    if (finish(&self->unstored)) {
        report("to go on, import %s with the same flags: it has the rows that were not stored",
               self->unstored.path);
        if (self->is_partial)
            report("%s may have had more to come, so check where that file ends, and that its last "
                   "row is whole",
                   self->in->name);
    }
    if (finish(&self->unsure))
        report("to settle the rows that may have been stored, add any --endpoint, --region, "
               "--profile or --catalog that you gave, and run: sdbshard import %s %s --keep-ids",
               self->table, self->unsure.path);
    free_rest(self);
}

void rest_discard(rest *self)
{
    rest_file *const files[] = {&self->unstored, &self->unsure};

    for (size_t i = 0; i < 2; i++) {
        if (files[i]->stream) {
            fclose(files[i]->stream);
            unlink(files[i]->path);
        }
    }
    free_rest(self);
}
