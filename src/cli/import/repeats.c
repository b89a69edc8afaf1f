#include "import/repeats.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/sha.h>

#include "report.h"
#include "tempfile.h"

enum {
    MAX_HELD = 65536
};

/* With 64 bits, 100 million different IDs show a false repeat once in about 2,000 imports. */
typedef struct sighting {
    uint64_t hash; /* never 0 */
    row_place place;
} sighting;

typedef struct hash_set {
    uint64_t *slots;
    size_t size;
} hash_set;

static void spill(repeat_counter *self)
{
    for (size_t i = 0; i < self->held_count && !self->failed; i++) {
        FILE **part = &self->parts[(self->held[i].hash >> 32) % REPEAT_PARTS];

        self->failed =
            (!*part && !(*part = tempfile_open())) ||
            (fwrite(&self->held[i], sizeof(sighting), 1, *part) != 1 && !tempfile_failed());
    }
    self->held_count = 0;
}

void repeats_add(repeat_counter *self, const char *id, row_place place)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    uint64_t hash;

    if (!self->held)
        self->held = allocate(MAX_HELD * sizeof(sighting));
    if (self->held_count == MAX_HELD)
        spill(self);
    memcpy(&hash, or_exit(SHA256((const unsigned char *)id, strlen(id), digest)), sizeof(hash));
    self->held[self->held_count++] = (sighting){hash | 1, place};
}

static hash_set set_for(size_t count)
{
    return (hash_set){allocate((2 * count + 1) * sizeof(uint64_t)), 2 * count + 1};
}

static bool is_before(row_place a, row_place b)
{
    return a.file != b.file ? a.file < b.file : a.line < b.line;
}

static void count_held(repeat_counter *self, hash_set *seen)
{
    for (const sighting *one = self->held; one < self->held + self->held_count; one++) {
        size_t at = one->hash % seen->size;

        while (seen->slots[at] && seen->slots[at] != one->hash)
            at = (at + 1) % seen->size;
        if (seen->slots[at] && (self->repeats++ == 0 || is_before(one->place, self->first)))
            self->first = one->place;
        seen->slots[at] = one->hash;
    }
}

static bool count_part(repeat_counter *self, FILE *part)
{
    off_t size = ftello(part);

    if (size < 0 || fseek(part, 0, SEEK_SET) != 0)
        return tempfile_failed();

    hash_set seen = set_for((size_t)size / sizeof(sighting));
    while (!feof(part) && !ferror(part)) {
        self->held_count = fread(self->held, sizeof(sighting), MAX_HELD, part);
        count_held(self, &seen);
    }
    free(seen.slots);
    return !ferror(part) || tempfile_failed();
}

bool repeats_finish(repeat_counter *self)
{
    bool has_spilled = false;

    for (size_t i = 0; i < REPEAT_PARTS; i++)
        has_spilled = has_spilled || self->parts[i];
    if (has_spilled) {
        spill(self);
    } else if (self->held) {
        hash_set seen = set_for(self->held_count);

        count_held(self, &seen);
        free(seen.slots);
    }
    for (size_t i = 0; i < REPEAT_PARTS; i++) {
        if (!self->parts[i])
            continue;
        self->failed = self->failed || !count_part(self, self->parts[i]);
        fclose(self->parts[i]);
    }
    free(self->held);
    return !self->failed;
}
