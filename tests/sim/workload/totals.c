#include "workload/totals.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const names[SIM_TOTAL_COUNT] = {
    [SIM_MIGRATIONS_FINISHED] = "migrations finished",
    [SIM_SPLITS_FINISHED] = "  splits",
    [SIM_RESHARDS_FINISHED] = "  reshards",
    [SIM_MERGES_FINISHED] = "  merges",
    [SIM_MOVES_FINISHED] = "  moves",
    [SIM_MAINTAINED] = "  splits and merges by maintain",
    [SIM_FINISHED_IN_FORMAT_1] = "  of all those, in format 1",
    [SIM_MIGRATIONS_ABORTED] = "migrations aborted",
    [SIM_RESTORED_CATALOGS] = "catalogs restored",
    [SIM_INTRUSIONS] = "writes around the library",
    [SIM_ROTATIONS] = "rotations",
    [SIM_COMBINED_PUTS] = "puts combined",
    [SIM_PUTS_FOUND_STORED] = "puts refused as full, and found stored",
    [SIM_DROPS] = "tables dropped",
    [SIM_PROCESSES] = "processes",
    [SIM_KILLS] = "kills",
    [SIM_PAUSES] = "pauses",
    [SIM_OUTAGES] = "outages",
    [SIM_OPERATIONS] = "operations",
    [SIM_SIMULATED_SECONDS] = "simulated seconds",
    [SIM_UPDATES] = "updates",
    [SIM_UPDATES_DONE] = "  that succeeded",
    [SIM_UPDATES_DONE_UNHEARD] = "    by an attempt whose reply was lost",
    [SIM_UPDATES_UNCERTAIN] = "  that ended uncertain",
    [SIM_INDEXED_WRITES] = "other writes of an indexed value",
    [SIM_INDEXED_WRITES_DONE] = "  that succeeded",
    [SIM_DUPLICATES] = "  that were refused as duplicates",
    [SIM_LOOK_UPS] = "look-ups",
    [SIM_LOOK_UPS_FOUND] = "  that found an item",
    [SIM_INDEXES_BUILT] = "indexes built",
    [SIM_BUILDS_ON_DUPLICATES] = "builds that listed duplicates",
    [SIM_INDEX_MIGRATIONS] = "migrations of an index",
};

void sim_totals_add(sim_totals *sum, const sim_totals *more)
{
    for (int i = 0; i < SIM_TOTAL_COUNT; i++)
        sum->of[i] += more->of[i];
}

void sim_totals_print(const sim_totals *totals)
{
    for (int i = 0; i < SIM_TOTAL_COUNT; i++) {
        if (i < SIM_UPDATES || totals->of[i] > 0)
            printf("%12" PRIu64 " %s\n", totals->of[i], names[i]);
    }
}
