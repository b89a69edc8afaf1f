/* What runs have done, to show how much they covered. */
#ifndef SIM_TOTALS_H
#define SIM_TOTALS_H

#include <stdint.h>

typedef enum sim_total {
    SIM_MIGRATIONS_FINISHED, /* of those that switched while there were faults */
    SIM_SPLITS_FINISHED,
    SIM_RESHARDS_FINISHED,
    SIM_MERGES_FINISHED,
    SIM_MOVES_FINISHED,
    SIM_MAINTAINED,
    SIM_FINISHED_IN_FORMAT_1,
    SIM_MIGRATIONS_ABORTED,
    SIM_RESTORED_CATALOGS,
    SIM_INTRUSIONS,
    SIM_ROTATIONS,
    SIM_COMBINED_PUTS,
    SIM_PUTS_FOUND_STORED,
    SIM_DROPS,
    SIM_PROCESSES,
    SIM_KILLS,
    SIM_PAUSES,
    SIM_OUTAGES,
    SIM_OPERATIONS,
    SIM_SIMULATED_SECONDS,

    SIM_UPDATES, /* the first that only some scenarios have */
    SIM_UPDATES_DONE,
    SIM_UPDATES_DONE_UNHEARD,
    SIM_UPDATES_UNCERTAIN,
    SIM_INDEXED_WRITES,
    SIM_INDEXED_WRITES_DONE,
    SIM_DUPLICATES,
    SIM_LOOK_UPS,
    SIM_LOOK_UPS_FOUND,
    SIM_INDEXES_BUILT,
    SIM_BUILDS_ON_DUPLICATES,
    SIM_INDEX_MIGRATIONS,
    SIM_TOTAL_COUNT
} sim_total;

typedef struct sim_totals {
    uint64_t of[SIM_TOTAL_COUNT];
} sim_totals;

void sim_totals_add(sim_totals *sum, const sim_totals *more);
void sim_totals_print(const sim_totals *totals);

#endif
