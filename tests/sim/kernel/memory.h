/* Each run has a process to itself, so its records are never freed, and lack of memory ends it. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "base/macros.h"

/* Above 0 while the kernel or a server runs, for tests that fail only the library's allocations. */
extern volatile unsigned sim_kernel_depth;

/* Zeroed memory that lasts until the process ends. */
void *sim_alloc(size_t size);
#define SIM_NEW(type) ((type *)sim_alloc(sizeof(type)))

/* A copy of some text, or formatted text, that lasts as long. */
const char *sim_keep(const char *text);
const char *sim_format(const char *format, ...) SDBS__PRINTF(1, 2);

/* A growing array. A zeroed one is empty. */
#define SIM_ARRAY(type)  \
    struct {             \
        type *at;        \
        size_t count;    \
        size_t capacity; \
    }

#define SIM_PUSH(array, ...)                                                                   \
    ((array).at = sim_make_room((array).at, (array).count, &(array).capacity,                  \
                                sizeof(*(array).at)), /* NOLINT(bugprone-sizeof-expression) */ \
     (array).at[(array).count++] = (__VA_ARGS__))

/* Makes room for one more element. */
void *sim_make_room(void *elements, size_t count, size_t *capacity, size_t element_size);

/* For a fault in the simulator itself. */
_Noreturn void sim_panic(const char *format, ...) SDBS__PRINTF(1, 2);

#endif
