/* A table's distinct attribute names, which no sum of its domains' totals can give. */
#ifndef SDBS_GATEWAY_NAMES_H
#define SDBS_GATEWAY_NAMES_H

#include "gateway/relay.h"

/* Blocks. If one page holds the whole table, it makes the two totals of names exact. */
sdbs_status count_names(sdbs_domain_info *totals, sdbs_table *table, const relay_call *call,
                        sdbs_error **error);

#endif
