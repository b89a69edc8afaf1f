/*
 * What an endpoint's Date headers tell of its clock. The estimate is never ahead of that clock,
 * so an expiry made from it comes no later than was meant. Callers share it under sdbs__lock().
 */
#ifndef SDBS_CLIENT_SERVER_CLOCK_H
#define SDBS_CLIENT_SERVER_CLOCK_H

#include "os/os.h"

/* Zeroed knows nothing. */
typedef struct sdbs__server_clock {
    bool known;
    int64_t offset;      /* the server's microseconds since 1970, less our sdbs__time */
    int64_t most_offset; /* that the samples allow */
    sdbs__time sampled_at;
} sdbs__server_clock;

/* Learns from a reply dated `date`, in seconds, to a request sent and answered at these times. */
void sdbs__server_clock_observe(sdbs__server_clock *clock, int64_t date, sdbs__time sent_at,
                                sdbs__time arrived_at);

/* How far the estimate may be behind: about a second, until a tick has been seen closely. */
sdbs__time sdbs__server_clock_error(const sdbs__server_clock *clock);

/* Whether the estimate is recent enough for an expiry to be made from it. */
bool sdbs__server_clock_is_fresh(const sdbs__server_clock *clock, sdbs__time now);

#endif
