/* A source in the encoding that the user named, read as UTF-8. */
#ifndef CLI_DECODER_H
#define CLI_DECODER_H

#include <iconv.h>

#include "source.h"

typedef struct decoder {
    iconv_t conversion;
    bool wants_more; /* `pending` holds no whole character */
    bool stuck;      /* `pending` starts with bytes that the encoding does not have */
    bool ended;
    char start[4]; /* the first bytes as a string, for any byte-order mark */
    size_t pending_length;
    char pending[2 * CHUNK_BYTES];
} decoder;

/* iconv_open(), with a plain result. */
bool conversion_open(iconv_t *out, const char *to, const char *from);

/* Reports an unknown encoding, and returns NULL. */
decoder *decoder_open(const char *encoding);

/* Like source_read(), with up to CHUNK_BYTES of whole characters. It may give none, and once stuck,
 * always does. */
bool decoder_read(decoder *self, source *from, char *out, size_t *count);

bool decoder_began_with(const decoder *self, const char *mark);

void decoder_close(decoder *self);

#endif
