#include "kernel/random.h"

static uint64_t state;

void sim_seed(uint64_t seed)
{
    state = seed;
}

/* SplitMix64, which gives unrelated sequences for seeds that are next to each other. */
uint64_t sim_random(void)
{
    uint64_t bits = state += UINT64_C(0x9E3779B97F4A7C15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

size_t sim_below(size_t bound)
{
    return (size_t)(sim_random() % bound);
}

int64_t sim_between(int64_t least, int64_t most)
{
    return least + (int64_t)(sim_random() % (uint64_t)(most - least + 1));
}

int64_t sim_scale_between(int64_t least, int64_t most)
{
    int doublings = 0;

    while (least << (doublings + 1) < most)
        doublings++;
    least <<= sim_between(0, doublings);
    return sim_between(least, SDBS__MIN(2 * least, most));
}

bool sim_percent(unsigned percent)
{
    return sim_per_mille(10 * percent);
}

bool sim_per_mille(unsigned per_mille)
{
    return sim_below(1000) < per_mille;
}
