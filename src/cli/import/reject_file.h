/*
 * The files that a stopped import leaves, so that no row is lost or stored twice. The "rest" file
 * has the rows that were not stored, as they were written. The "unsure" file has the rows that may
 * have been stored, with their IDs.
 */
#ifndef CLI_REJECT_FILE_H
#define CLI_REJECT_FILE_H

#include <limits.h>
#include <stdio.h>

#include <sdbshard/item.h>

#include "import/input.h"

typedef struct reject_file {
    char path[PATH_MAX];
    FILE *stream;
    int error; /* the first errno */
} reject_file;

/* Zeroed but for its first four fields, it is ready. A file is created for its first row. */
typedef struct reject_files {
    input *in;
    const char *table;
    const char *extension;
    const char *more_flags; /* that the rest file needs, as words to follow "the same flags" */
    reject_file rest, unsure;
    iconv_t encoder; /* back to the input's encoding, so that the same flags read the rest file */
    bool has_encoder;
    bool has_rows, has_unread;
    bool is_partial; /* the input's end was not seen */
} reject_files;

void reject_unstored(reject_files *self, const char *text, size_t length);
void reject_unsure(reject_files *self, const char *id, const sdbs_attr *attrs, size_t attr_count);

/* Adds all of the input that has not been released. A pipe is read to its end, or until Ctrl-C. */
void reject_unread(reject_files *self);

/* Says how to import the files, or without `keep`, deletes them. */
void reject_files_close(reject_files *self, bool keep);

#endif
