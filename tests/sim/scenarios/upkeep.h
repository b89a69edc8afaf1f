/* Scenarios of what an operator's commands meet when a location is down. */
#ifndef SIM_UPKEEP_H
#define SIM_UPKEEP_H

void sim_scenario_dead_location(void);
void sim_scenario_import_deadline(void);

#endif
