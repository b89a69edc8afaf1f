/* ListDomains: tables and plain domains together, in the order of their names. */
#ifndef SDBS_GATEWAY_LISTING_H
#define SDBS_GATEWAY_LISTING_H

#include "gateway/relay.h"

/* Blocks. It writes the result or refuses a bad token, unless it returns the library's error. */
sdbs_status list_domains(relay_call *call, sdbs_error **error);

#endif
