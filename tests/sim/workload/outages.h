/* Every request to a domain or a location fails for a while, by the mock's own script of faults. */
#ifndef SIM_OUTAGES_H
#define SIM_OUTAGES_H

#include "workload/world.h"

typedef struct sim_outage {
    sim_location location;
    const char *domain; /* NULL for all */
    sdbs_mock_fault_kind kind;
    sim_time delay; /* before the reply or the cut; if late, before the request is applied */
    sim_time duration;
    const char *action; /* NULL for all */
} sim_outage;

void sim_outage_start(sim_outage outage);

/* The location refuses connections instead. */
void sim_cut_off(sim_location location, sim_time duration);

void sim_outages_end(void);

#endif
