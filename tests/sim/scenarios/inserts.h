/* Scenarios in which the counter is contended, or a domain has no room or gives no answer. */
#ifndef SIM_INSERTS_H
#define SIM_INSERTS_H

void sim_scenario_stampede(void);
void sim_scenario_one_shots(void);
void sim_scenario_random_ids(void);
void sim_scenario_dead_domain(void);
void sim_scenario_lost_replies(void);
void sim_scenario_bulk_outage(void);
void sim_scenario_no_rotation(void);

#endif
