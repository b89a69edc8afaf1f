/*
 * Mishaps that void the clients' guarantees. So they come after sim_conclude(), one at most, and
 * each checks the little that must still hold. They are for the main thread.
 */
#ifndef SIM_EPILOGUES_H
#define SIM_EPILOGUES_H

#include "workload/world.h"

/* restoration.c: puts back an older copy of the layout, and lets operators loose on it (D1, D2). */
void sim_restore_catalog(sim_table *table);

/* intrusion.c: writes straight to the source of a migration, which must then abort (M4). */
void sim_write_around_the_library(sim_table *table);

#endif
