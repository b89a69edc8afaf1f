#include "decoder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

bool conversion_open(iconv_t *out, const char *to, const char *from)
{
    *out = iconv_open(to, from);
    return (intptr_t)*out != -1;
}

decoder *decoder_open(const char *encoding)
{
    decoder *self = allocate(sizeof(*self));

    self->wants_more = true;
    if (conversion_open(&self->conversion, "UTF-8", encoding))
        return self;
    report("there is no encoding \"%s\"; \"iconv -l\" lists them, such as WINDOWS-1252 and UTF-16",
           encoding);
    free(self);
    return NULL;
}

bool decoder_read(decoder *self, source *from, char *out, size_t *count)
{
    char *next = self->pending;
    size_t room = CHUNK_BYTES;

    *count = 0;
    if (self->wants_more &&
        !source_read(from, self->pending + self->pending_length, CHUNK_BYTES, count))
        return false;
    for (size_t i = 0, at = from->bytes_read - *count; i < *count && at < sizeof(self->start) - 1;
         i++)
        self->start[at++] = self->pending[self->pending_length + i];
    self->pending_length += *count;

    /* Some encodings hold a letter back in case an accent follows; no input lets it go. */
    self->ended = from->ended && self->pending_length == 0;
    bool stopped = iconv(self->conversion, self->ended ? NULL : &next, &self->pending_length, &out,
                         &room) == (size_t)-1;
    self->stuck = stopped && (errno == EILSEQ || (errno == EINVAL && from->ended));
    self->wants_more = !stopped || errno == EINVAL;
    memmove(self->pending, next, self->pending_length);
    *count = CHUNK_BYTES - room;
    return true;
}

bool decoder_began_with(const decoder *self, const char *mark)
{
    return self && strncmp(self->start, mark, strlen(mark)) == 0;
}

void decoder_close(decoder *self)
{
    if (self)
        iconv_close(self->conversion);
    free(self);
}
