/* How long a layout is trusted, and how long a change to it takes to publish (E2, L2). */
#ifndef SDBS_ROUTE_TIMING_H
#define SDBS_ROUTE_TIMING_H

#include "route/layout.h"

/* Gives NULL if the location has none. */
const sdbs__grace *sdbs__grace_find(const sdbs__graces *graces, const char *location);

static inline uint32_t sdbs__grace_at(const sdbs__graces *graces, const char *location)
{
    const sdbs__grace *found = sdbs__grace_find(graces, location);

    return found ? found->ms : 0;
}

/* False if there is no room for another location. */
bool sdbs__grace_set(sdbs__graces *graces, const char *location, uint32_t ms);

/* As <location>=<ms>, joined by commas, with "." for the client's own endpoint. */
void sdbs__graces_print(sdbs__buffer *out, const sdbs__graces *graces);
bool sdbs__graces_parse(sdbs__graces *out, const char *text);

/*
 * Records measured graces, and makes the layout format 2 if any is new. A write that was signed
 * for a smaller grace can apply that much later, so the wait grows by as much.
 */
sdbs_status sdbs__layout_record_graces(sdbs__layout *layout, const sdbs__graces *measured,
                                       sdbs_error *error);

/*
 * Raises a first layout's wait, so that publishing outlasts any write to its domains as plain ones
 * (W5). Format 1 has no wait of its own, so there only a lease as long as the directory's does
 * that.
 */
void sdbs__layout_allow_for_directories(sdbs__layout *layout);

/* Sets the lease that clients take. The wait may rise with it, but does not fall. */
void sdbs__layout_set_lease(sdbs__layout *layout, uint32_t lease_ms);

/*
 * Brings the wait down to the lease, after the timing of `published_version` was waited out. False
 * if it is there already, or the timing has changed since.
 */
bool sdbs__layout_lower_wait(sdbs__layout *layout, uint64_t published_version);

#endif
