#ifndef SDBS_BENCH_READ_FILE_H
#define SDBS_BENCH_READ_FILE_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

/* The whole of a text file, to release with free(). Exits if it cannot be read. */
static inline struct iovec read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    ssize_t length = file ? getdelim(&text, &(size_t){0}, '\0', file) : -1;

    if (length < 0)
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    return (struct iovec){text, (size_t)length};
}

#endif
