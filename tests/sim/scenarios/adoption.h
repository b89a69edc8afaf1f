/* A plain domain is adopted and resharded at once, under writers that keep outside tables (W5). */
#ifndef SIM_ADOPTION_H
#define SIM_ADOPTION_H

void sim_scenario_adoption(void);

#endif
