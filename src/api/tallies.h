#ifndef SDBS_API_TALLIES_H
#define SDBS_API_TALLIES_H

#include "engine/tally.h"

/* Where an operation that has yet to be checked will be counted, or NULL if it will not. */
sdbs__tally *sdbs__tally_for(sdbs_client *client, const sdbs_op *op);

#endif
