/*
 * All that the library takes from the operating system: clocks, randomness, limits, one lock, and
 * threads and forks. The simulator links its own version of this file's functions.
 */
#ifndef SDBS_OS_OS_H
#define SDBS_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Microseconds on a clock that never steps, counted from some moment well in the past. */
typedef int64_t sdbs__time;

#define SDBS__MS(milliseconds) ((sdbs__time)(milliseconds)*1000)
#define SDBS__NEVER (INT64_MAX / 2)

/* The first call sets the process up, and runs `start_libraries`. Every call gives that result. */
bool sdbs__os_start(bool (*start_libraries)(void));

/*
 * Guards all that threads share. It is held for a few instructions at a time, and being the only
 * one, it can be taken around a fork: a child never inherits a lock that no thread will release.
 */
void sdbs__lock(void);
void sdbs__unlock(void);

/* Differs from its value in the parent, in the child of a fork. */
uint32_t sdbs__fork_count(void);

/* This thread's own count of the loops that it is running. Above 0, user code is a callback. */
unsigned *sdbs__callback_depth(void);

sdbs__time sdbs__now(void);

/* Microseconds since 1970, by this machine's clock. */
int64_t sdbs__wall_clock(void);

/* How many files the process may have open. */
uint32_t sdbs__descriptor_limit(void);

/* False if the system has no source of random numbers. */
bool sdbs__random(void *bytes, size_t count);

/* A number from `least` to `most`; `least` if there is no source of random numbers. */
static inline uint64_t sdbs__jitter(uint64_t least, uint64_t most)
{
    uint64_t random = 0;

    (void)sdbs__random(&random, sizeof(random));
    return least + random % (most - least + 1);
}

#endif
