/* Scenarios of what one client's requests meet: rate limits, stray 503s, outages and slow replies.
 */
#ifndef SIM_REQUESTS_H
#define SIM_REQUESTS_H

void sim_scenario_scaling(void);
void sim_scenario_random_503s(void);
void sim_scenario_total_outage(void);
void sim_scenario_slow_replies(void);

#endif
