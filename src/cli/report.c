#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "text.h"

void report(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);

    char *escaped = text_escape(message, strlen(message));
    progress_clear();
    fprintf(stderr, "sdbshard: %s\n", escaped);
    free(escaped);
}

bool report_and_free(sdbs_error *error)
{
    report("%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);

    if (!memory) {
        fputs("sdbshard: out of memory\n", stderr);
        exit(CLI_FAILED);
    }
    return memory;
}

void *duplicate(const void *bytes, size_t size)
{
    return memcpy(allocate(size + 1), bytes, size);
}
