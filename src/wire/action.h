#ifndef SDBS_WIRE_ACTION_H
#define SDBS_WIRE_ACTION_H

#include <stdbool.h>

typedef enum sdbs__action {
    SDBS__CREATE_DOMAIN,
    SDBS__DELETE_DOMAIN,
    SDBS__LIST_DOMAINS,
    SDBS__DOMAIN_METADATA,
    SDBS__PUT_ATTRIBUTES,
    SDBS__GET_ATTRIBUTES,
    SDBS__DELETE_ATTRIBUTES,
    SDBS__BATCH_PUT_ATTRIBUTES,
    SDBS__BATCH_DELETE_ATTRIBUTES,
    SDBS__SELECT
} sdbs__action;

const char *sdbs__action_name(sdbs__action action);

/* A write's reply carries no result; every other reply does. */
bool sdbs__action_writes(sdbs__action action);

/* Puts and deletes, which the service limits for each domain. */
bool sdbs__action_writes_items(sdbs__action action);

bool sdbs__action_is_batch(sdbs__action action);

#endif
