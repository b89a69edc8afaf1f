/* What belongs to the whole process: start-up, one lock, forks, clocks and randomness. */
#ifndef SDBS_NET_PROCESS_H
#define SDBS_NET_PROCESS_H

#include "base/error.h"

/* Microseconds on a clock that never steps, counted from some moment well in the past. */
typedef int64_t sdbs__time;

#define SDBS__MS(milliseconds) ((sdbs__time)(milliseconds)*1000)
#define SDBS__NEVER (INT64_MAX / 2)

/* Starts libcurl and libxml2, the first time. */
sdbs_status sdbs__process_init(sdbs_error *error);

/*
 * Guards all that threads share. It is held for a few instructions at a time, and being the only
 * one, it can be taken around a fork: a child never inherits a lock that no thread will release.
 */
void sdbs__lock(void);
void sdbs__unlock(void);

/* Differs from its value in the parent, in the child of a fork. */
uint32_t sdbs__fork_count(void);

sdbs__time sdbs__now(void);

/* Microseconds since 1970, by this machine's clock. */
int64_t sdbs__wall_clock(void);

/* A number from `least` to `most`, for jitter. */
uint64_t sdbs__jitter(uint64_t least, uint64_t most);

#endif
