/* The bytes of a file or pipe, and their conversion to UTF-8. Each function reports its failure. */
#ifndef CLI_BYTE_SOURCE_H
#define CLI_BYTE_SOURCE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    CHUNK_BYTES = 65536
};

/* Called a few times a second while a pipe has nothing to read. Returns whether to keep waiting. */
typedef bool source_idle_fn(void *data);

typedef struct decoder {
    iconv_t conversion;
    bool needs_input; /* `pending` holds no whole character */
    bool failed;      /* `pending` starts with bytes that are invalid in the encoding */
    bool ended;
    char first_bytes[4]; /* as a string, for any byte-order mark */
    size_t pending_length;
    char pending[2 * CHUNK_BYTES];
} decoder;

typedef struct source {
    const char *name; /* for messages */
    int fd;
    source_idle_fn *on_idle; /* or NULL */
    void *idle_data;
    const char *encoding; /* NULL for UTF-8 */
    decoder *decoder;     /* NULL for UTF-8 */

    bool is_file;
    off_t origin;  /* standard input may be a file that is partly read */
    uint64_t size; /* 0 for a pipe */
    uint64_t bytes_read;
    bool ended;
} source;

/* Opens a path, or standard input for "-". Close it even after a failure. */
bool source_open(source *from, const char *path, const char *encoding);

/* Reads up to `size` bytes; 0 at the end. Fails without a report if `on_idle` returns false. */
bool source_read(source *from, char *out, size_t size, size_t *count);

/* Reads up to CHUNK_BYTES through the decoder, if any. A count of 0 need not be the end. */
bool source_read_utf8(source *from, char *out, size_t *count);

/* Whether the source has a decoder, and its bytes start with this byte-order mark. */
bool source_has_mark(const source *from, const char *mark);

/* Copies a pipe to a temporary file, which is the source after the next rewind. */
bool source_make_rewindable(source *from);

bool source_rewind(source *from);
void source_close(source *from);

/* iconv_open(), which returns whether it worked and reports nothing. */
bool conversion_open(iconv_t *out, const char *to, const char *from);

#endif
