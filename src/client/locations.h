/* The endpoints of a client's named locations. */
#ifndef SDBS_CLIENT_LOCATIONS_H
#define SDBS_CLIENT_LOCATIONS_H

#include "client/client.h"

sdbs_status sdbs__locations_init(sdbs_client *client, const sdbs_client_options *options,
                                 sdbs_error *error);

/*
 * The endpoint lasts as long as the client. The name "" is the client's own. One that the options
 * did not give is read from the AWS profile of that name: once, unless that fails. Thread-safe.
 */
sdbs_status sdbs__locations_find(sdbs__endpoint **out, sdbs_client *client, const char *name,
                                 sdbs_error *error);

void sdbs__locations_dispose(sdbs_client *client);

#endif
