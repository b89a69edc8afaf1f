/* What the libFuzzer targets share. */
#ifndef SDBS_TESTS_FUZZ_H
#define SDBS_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that every input must have. libFuzzer saves the one that aborts. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))

static inline _Noreturn void give_up(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

/* The input with a NUL after it and no room to spare, so that ASan sees any overrun. Free it. */
static inline char *terminated_copy(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);

    REQUIRE(text);
    return memcpy(text, data, size);
}

/* Whatever the input held, a message is one line of UTF-8. */
static inline void require_clean_error(const sdbs_error *error, sdbs_status status)
{
    size_t length = strlen(error->message);

    REQUIRE(error->status == status && length > 0);
    REQUIRE(sdbs__utf8_valid_prefix(error->message, length) == length);
    REQUIRE(!strpbrk(error->message, "\r\n\033"));
}

#endif
