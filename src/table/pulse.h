/* Telling from its heartbeat whether a split's process lives. It needs no agreement between clocks.
 */
#ifndef SDBS_TABLE_PULSE_H
#define SDBS_TABLE_PULSE_H

#include "table/catalog.h"

/* Zeroed has seen nothing. */
typedef struct sdbs__pulse {
    uint64_t split_id; /* of the split */
    uint64_t beat;
    unsigned changes;
    sdbs__time unchanged_since;
    sdbs__time read_at;
} sdbs__pulse;

/* Takes note of a successful sdbs__catalog_read_beat(), and tells whether the split is dead. */
bool sdbs__pulse_note(sdbs__pulse *pulse, const sdbs__layout *layout,
                      const sdbs__catalog_call *call);

#endif
