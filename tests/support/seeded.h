/* Random numbers that a seed repeats, for property tests. */
#ifndef SDBS_TESTS_SEEDED_H
#define SDBS_TESTS_SEEDED_H

#include <stddef.h>
#include <stdint.h>

/* A linear congruential generator, of which only the high half is random enough to use. */
static inline uint32_t draw_32_bits(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 32);
}

static inline uint64_t draw_64_bits(uint64_t *seed)
{
    uint64_t high = draw_32_bits(seed);

    return high << 32 | draw_32_bits(seed);
}

static inline size_t draw_below(uint64_t *seed, size_t bound)
{
    return draw_32_bits(seed) % bound;
}

#endif
