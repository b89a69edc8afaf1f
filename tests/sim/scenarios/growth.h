/* Scenarios in which a table with auto-grow is throttled, for good reasons and for bad ones. */
#ifndef SIM_GROWTH_H
#define SIM_GROWTH_H

void sim_scenario_auto_grow(void);
void sim_scenario_auto_grow_fleet(void);
void sim_scenario_auto_grow_threads(void);
void sim_scenario_auto_grow_pools(void);
void sim_scenario_no_growth(void);

#endif
