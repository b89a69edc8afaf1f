/*
 * A stock SimpleDB client, which reaches a tagged table through gateways (W3). It takes an ID, puts
 * to it, and sends the same put through another gateway for as long as it gets no clear answer.
 */
#ifndef SIM_RELAYS_H
#define SIM_RELAYS_H

#include "workload/actor.h"

/* It runs until the world is calm or the table is gone, and only if the table gives out IDs. */
void sim_stock_client_start(sim_table *table);

/* A worker takes an ID and puts to it itself, or else inserts. */
sim_activity_fn sim_put_to_next_id;

#endif
