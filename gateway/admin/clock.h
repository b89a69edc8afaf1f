#ifndef SDBS_GATEWAY_ADMIN_CLOCK_H
#define SDBS_GATEWAY_ADMIN_CLOCK_H

#include <time.h>

/* Seconds on CLOCK_MONOTONIC. */
static inline double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
