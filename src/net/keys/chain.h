/* Where an endpoint's keys come from: the first source, in botocore's order, that has any. */
#ifndef SDBS_NET_KEYS_CHAIN_H
#define SDBS_NET_KEYS_CHAIN_H

#include "net/keys/keyring.h"
#include "net/setting.h"

/* Fills a zeroed keyring, and fetches nothing. Dispose of it even on failure. */
sdbs_status sdbs__keyring_init(sdbs__keyring *out, const sdbs__sources *sources, sdbs_error *error);

#endif
