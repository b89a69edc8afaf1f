/*
 * The one source of chance. C leaves the order of arguments and initialisers open, so draw at most
 * once in a statement, or two compilers will make different runs of one seed.
 */
#ifndef SIM_RANDOM_H
#define SIM_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

void sim_seed(uint64_t seed);
uint64_t sim_random(void);

/* From 0 to `bound` - 1. */
size_t sim_below(size_t bound);

/* From `least` to `most`, both included. */
int64_t sim_between(int64_t least, int64_t most);

/* The same for positive bounds, but each power of two is about as likely as any other. */
int64_t sim_scale_between(int64_t least, int64_t most);

bool sim_percent(unsigned percent);
bool sim_per_mille(unsigned per_mille);

#define SIM_PICK(array) ((array)[sim_below(SDBS__COUNT(array))])

#endif
