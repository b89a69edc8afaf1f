/* Scenarios of what an operator's commands meet when a location is down or slow. */
#ifndef SIM_UPKEEP_H
#define SIM_UPKEEP_H

void sim_scenario_dead_location(void);
void sim_scenario_import_deadline(void);
void sim_scenario_early_drop(void);

#endif
