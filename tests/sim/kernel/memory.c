#include "kernel/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The chain keeps every block in reach, so that a leak checker reports only the library's. */
typedef struct block {
    struct block *older;
    alignas(max_align_t) char room[];
} block;

static block *volatile newest;
volatile unsigned sim_kernel_depth;

void *sim_alloc(size_t size)
{
    sim_kernel_depth++;
    block *added = calloc(1, sizeof(*added) + size);
    sim_kernel_depth--;

    if (!added)
        sim_panic("out of memory");
    added->older = newest;
    newest = added;
    return added->room;
}

const char *sim_keep(const char *text)
{
    size_t size = strlen(text) + 1;

    return memcpy(sim_alloc(size), text, size);
}

const char *sim_format(const char *format, ...)
{
    char text[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    return sim_keep(text);
}

void *sim_make_room(void *elements, size_t count, size_t *capacity, size_t element_size)
{
    if (count < *capacity)
        return elements;
    *capacity = count > 0 ? 2 * count : 4;

    void *larger = sim_alloc(*capacity * element_size);
    return count > 0 ? memcpy(larger, elements, count * element_size) : larger;
}

void sim_panic(const char *format, ...)
{
    va_list args;

    fputs("the simulator failed: ", stderr);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    abort();
}
