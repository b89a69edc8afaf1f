/* The JSON in which processes and endpoints give keys. */
#ifndef SDBS_NET_KEYS_JSON_H
#define SDBS_NET_KEYS_JSON_H

#include "net/keys/keys.h"

typedef enum sdbs__keys_dialect {
    SDBS__FROM_PROCESS,
    SDBS__FROM_ENDPOINT
} sdbs__keys_dialect;

/* No message quotes the text. A build without Jansson refuses all of it. */
sdbs_status sdbs__keys_parse(sdbs__keys **out, const sdbs__buffer *text, sdbs__keys_dialect dialect,
                             sdbs_error *error);

#endif
