/* Fixed runs, which report how a table fares. Their histories are checked like any other. */
#ifndef SIM_SCENARIOS_H
#define SIM_SCENARIOS_H

#include <stdbool.h>

typedef struct sim_scenario {
    const char *name;
    void (*run)(void);
    const char *summary;
    bool prints_totals;
} sim_scenario;

/* The last has a NULL name. */
extern const sim_scenario sim_scenarios[];

#endif
