/* A backup in memory, behind the callbacks of backup.h. It allocates nothing. */
#ifndef SDBS_TESTS_MEMORY_FILE_H
#define SDBS_TESTS_MEMORY_FILE_H

#include <string.h>

#include "sdbshard/backup.h"

typedef struct memory_file {
    size_t length;
    size_t max_read; /* the most bytes that one read gives, or 0 for no limit */
    char text[1 << 18];
} memory_file;

static inline bool memory_file_write(const char *line, size_t length, void *stream)
{
    memory_file *file = stream;

    if (length >= sizeof(file->text) - file->length)
        return false;
    memcpy(file->text + file->length, line, length);
    file->length += length;
    file->text[file->length] = '\0';
    return true;
}

static inline bool memory_file_read(size_t *count, char *buffer, size_t size, uint64_t offset,
                                    void *stream)
{
    const memory_file *file = stream;

    if (offset > file->length)
        return false;
    if (file->max_read > 0 && size > file->max_read)
        size = file->max_read;
    *count = size < file->length - offset ? size : (size_t)(file->length - offset);
    memcpy(buffer, file->text + offset, *count);
    return true;
}

#endif
