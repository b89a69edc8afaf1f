/* Choosing the two sources of keys that are reached over HTTP. Neither sends anything yet. */
#ifndef SDBS_NET_KEYS_HOSTS_H
#define SDBS_NET_KEYS_HOSTS_H

#include "net/keys/source.h"
#include "net/setting.h"

/* Each leaves `out` as it is if nothing asks for that source. */
sdbs_status sdbs__find_container(sdbs__key_source *out, const sdbs__sources *sources,
                                 sdbs_error *error);
sdbs_status sdbs__find_instance(sdbs__key_source *out, const sdbs__sources *sources,
                                sdbs_error *error);

#endif
