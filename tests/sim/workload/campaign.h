/* A run in which the seed chooses everything. */
#ifndef SIM_CAMPAIGN_H
#define SIM_CAMPAIGN_H

void sim_run_campaign(void);

/* The same world, but most writes come in bursts that a write limit makes their clients combine. */
void sim_run_combining_campaign(void);

/* The same world, in which writers race to update a few items, or for a few values of an index. */
void sim_run_update_campaign(void);
void sim_run_index_campaign(void);

#endif
