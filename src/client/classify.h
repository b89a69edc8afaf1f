/* What an attempt's end means: its error, whether to retry, and whether it may have applied. */
#ifndef SDBS_CLIENT_CLASSIFY_H
#define SDBS_CLIENT_CLASSIFY_H

#include "credentials/credentials.h"
#include "http/http.h"
#include "wire/reply.h"

typedef enum sdbs__failure_kind {
    SDBS__FINAL,           /* another attempt would end the same way */
    SDBS__SKEWED,          /* signed with the wrong time, which is now corrected */
    SDBS__OLD_CREDENTIALS, /* refused for its credentials, of which there may be newer ones */
    SDBS__EXPIRED,         /* it outlived its lease, which is to be renewed */
    SDBS__TOO_SLOW,        /* a select that the service gave up on */
    SDBS__UNLIKELY,        /* probably the wrong address, but perhaps a restart */
    SDBS__TRANSIENT,       /* a server fault or a cut connection */
    SDBS__THROTTLED,
    SDBS__FAILURE_KINDS
} sdbs__failure_kind;

typedef struct sdbs__outcome {
    sdbs__failure_kind kind; /* if it failed */
    bool from_service;       /* the reply is SimpleDB's, not a proxy's or a stranger's */
    bool uncertain;          /* a request went out, and we do not know its fate */
} sdbs__outcome;

/* What was asked. */
typedef struct sdbs__request_summary {
    sdbs__action action;
    const char *domain; /* may be "" */
    const char *item_name;
    size_t item_name_length;
    const char *url;
    const sdbs__credentials *credentials;
    const char *location; /* "" for the client's own endpoint */
} sdbs__request_summary;

bool sdbs__status_is_throttling(int http_status);

/* Parses the transfer into an empty reply. `error` is touched only if the attempt failed. */
sdbs__outcome sdbs__classify(sdbs__reply *reply, sdbs__xml_parser *parser,
                             const sdbs__request_summary *asked, const sdbs__transfer *transfer,
                             sdbs_error *error);

#endif
