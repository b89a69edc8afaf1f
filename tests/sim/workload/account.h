/* What an account does to whole domains for a while: it runs out of them, or exports them. */
#ifndef SIM_ACCOUNT_H
#define SIM_ACCOUNT_H

#include "workload/world.h"

/* Leaves the location room for only so many more domains. */
void sim_limit_domains(sim_location location, size_t room, sim_time duration);

/* The domain cannot be deleted meanwhile. */
void sim_export(const sim_domain *domain, sim_time duration);

#endif
