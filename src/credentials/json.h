/* The JSON in which processes and endpoints give credentials. */
#ifndef SDBS_CREDENTIALS_JSON_H
#define SDBS_CREDENTIALS_JSON_H

#include "credentials/credentials.h"

typedef enum sdbs__credentials_dialect {
    SDBS__FROM_PROCESS,
    SDBS__FROM_ENDPOINT
} sdbs__credentials_dialect;

/* No message quotes the text. A build without Jansson refuses all of it. */
sdbs_status sdbs__credentials_parse(sdbs__credentials **out, const sdbs__buffer *text,
                                    sdbs__credentials_dialect dialect, sdbs_error *error);

#endif
