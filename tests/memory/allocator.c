#include "allocator.h"

#include <stdlib.h>

#include "integration/fixture.h"

enum {
    MOST_LIVE_BLOCKS = 4096
};

static _Thread_local struct {
    size_t index;
    bool lasting;
    size_t count;
    bool watching;
    bool failed_in_watch;
    size_t live_count;
    void *live[MOST_LIVE_BLOCKS];
} plan;

void plan_failure(size_t index, bool lasting)
{
    plan.index = index;
    plan.lasting = lasting;
    plan.count = plan.live_count = 0;
    plan.watching = false;
}

void start_watching(void)
{
    plan.watching = true;
    plan.failed_in_watch = false;
}

bool stop_watching(void)
{
    plan.watching = false;
    return plan.failed_in_watch;
}

bool failure_has_come(void)
{
    return plan.count > plan.index;
}

size_t live_block_count(void)
{
    return plan.live_count;
}

static bool is_watched(void)
{
    return plan.watching && !is_serving();
}

static bool must_fail(void)
{
    bool fails =
        is_watched() && (plan.count++ == plan.index || (plan.lasting && plan.failed_in_watch));

    plan.failed_in_watch = plan.failed_in_watch || fails;
    return fails;
}

static void *remember(void *block)
{
    if (block && is_watched()) {
        if (plan.live_count == MOST_LIVE_BLOCKS)
            abort();
        plan.live[plan.live_count++] = block;
    }
    return block;
}

static void forget(const void *block)
{
    for (size_t i = plan.live_count; i-- > 0;) {
        if (plan.live[i] == block) {
            plan.live[i] = plan.live[--plan.live_count];
            return;
        }
    }
}

/* Declares the two symbols of the linker's --wrap, and begins the wrapper's definition. */
#define WRAP(type, name, ...)                                  \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);    \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrapped_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return must_fail() ? NULL : remember(real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return must_fail() ? NULL : remember(real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size)
{
    if (must_fail())
        return NULL;
    forget(block);
    return remember(real_realloc(block, size));
}

WRAP(char *, strdup, const char *text)
{
    return must_fail() ? NULL : remember(real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t most)
{
    return must_fail() ? NULL : remember(real_strndup(text, most));
}

WRAP(void, free, void *block)
{
    forget(block);
    real_free(block);
}
