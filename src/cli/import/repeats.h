/* Counts the rows whose ID an earlier row had. A large import's hashes wait in temporary files. */
#ifndef CLI_REPEATS_H
#define CLI_REPEATS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    REPEAT_PARTS = 64
};

typedef struct row_place {
    size_t file;
    uint64_t line;
} row_place;

/* Zeroed, it is ready. */
typedef struct repeat_counter {
    struct sighting *held;
    size_t held_count;
    FILE *parts[REPEAT_PARTS]; /* by hash, so that each can be counted alone */
    bool failed;               /* and reported */

    uint64_t repeats;
    row_place first; /* of those */
} repeat_counter;

void repeats_add(repeat_counter *self, const char *id, row_place place);

/* Sets `repeats` and `first`, and frees the rest. Returns false if a temporary file failed. */
bool repeats_finish(repeat_counter *self);

#endif
