/* A run in which the seed chooses everything. */
#ifndef SIM_CAMPAIGN_H
#define SIM_CAMPAIGN_H

void sim_run_campaign(void);

#endif
