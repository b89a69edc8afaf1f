/*
 * Whether a handle's writes stay throttled, and whether more domains would help (A1). It judges
 * periods of a few seconds, from the writes alone, and does no I/O.
 */
#ifndef SDBS_TABLE_STRAIN_H
#define SDBS_TABLE_STRAIN_H

#include "os/os.h"
#include "sdbshard/admin.h"

/* A write or a batch that has ended. */
typedef struct sdbs__write_outcome {
    sdbs__time started_at;
    bool was_accepted;
    bool was_held;   /* by a 503, or by a long wait for its turn */
    double pace;     /* writes a second that its domain was held to, or 0 */
    bool can_spread; /* a write of its kind could go to a new domain */
    uint64_t key;    /* the hash that places it; needed only if it was held */
} sdbs__write_outcome;

/* Zeroed, it has seen nothing. */
typedef struct sdbs__strain {
    size_t domain_count; /* that took the writes; all the rest is since that last changed */
    sdbs__time since;
    struct sdbs__period {
        sdbs__time start;
        size_t begun;
        size_t ended;
        size_t offered; /* these leave out writes that began on fewer domains */
        size_t accepted;
        size_t held;         /* of those */
        size_t unrepeated;   /* of those, with a key that was not held just before */
        size_t can_spread;   /* of those */
        sdbs__time held_for; /* all of them together */
        double fastest_pace;
        double slowest_pace; /* but for 0 */
        bool has_backlog;    /* a write has taken very long */
    } period;
    sdbs_throttling_cause last_cause; /* of the period before, or 0 */
    bool was_calm;                    /* the period before */
    sdbs__time silent_since; /* when the first write after the last accepted one began, or 0 */
    sdbs__time rests_until;  /* after an outage */
    uint64_t recent_keys[64];
} sdbs__strain;

/* Takes note of a write that is about to be sent, while that many domains take the writes. */
void sdbs__strain_begin(sdbs__strain *self, size_t domain_count, sdbs__time started_at,
                        sdbs__time now);

/*
 * Takes note of its end. True if that ends a throttled period. The verdict then has a cause only if
 * the throttling has lasted.
 */
bool sdbs__strain_end(sdbs_throttling *verdict, sdbs__strain *self,
                      const sdbs__write_outcome *write, sdbs__time now);

#endif
