/* The bytes of a file or pipe. Each function reports its own failure. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    CHUNK_BYTES = 65536
};

/* Called a few times a second while a pipe has nothing to read. Returns whether to wait on. */
typedef bool source_idle_fn(void *data);

typedef struct source {
    const char *name; /* for messages */
    int fd;
    source_idle_fn *on_idle; /* or NULL */
    void *idle_data;

    bool is_file;
    off_t origin;  /* standard input may be a file that is partly read */
    uint64_t size; /* 0 for a pipe */
    uint64_t bytes_read;
    bool ended;
} source;

/* Opens a path, or standard input for "-". Close it even after a failure. */
bool source_open(source *from, const char *path);

/* Reads up to `size` bytes; 0 at the end. Fails without a report if `on_idle` calls a halt. */
bool source_read(source *from, char *out, size_t size, size_t *count);

/* Copies a pipe to a temporary file, which is the source after the next rewind. */
bool source_make_rewindable(source *from);

bool source_rewind(source *from);
void source_close(source *from);

#endif
