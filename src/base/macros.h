#ifndef SDBS_BASE_MACROS_H
#define SDBS_BASE_MACROS_H

#include <stddef.h>

#define SDBS__COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SDBS__MIN(a, b) ((a) < (b) ? (a) : (b))
#define SDBS__MAX(a, b) ((a) > (b) ? (a) : (b))

/* The struct of which `pointer` is the given member. */
#define SDBS__OWNER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#ifdef __GNUC__
#define SDBS__PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define SDBS__PRINTF(format_at, first_at)
#endif

#endif
