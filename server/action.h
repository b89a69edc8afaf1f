/* From a request to its action, through the checks that all actions share. */
#ifndef SDBS_SERVER_ACTION_H
#define SDBS_SERVER_ACTION_H

#include "server/auth.h"

typedef enum server_action {
    ACTION_CREATE_DOMAIN,
    ACTION_DELETE_DOMAIN,
    ACTION_LIST_DOMAINS,
    ACTION_DOMAIN_METADATA,
    ACTION_PUT,
    ACTION_DELETE,
    ACTION_BATCH_PUT,
    ACTION_BATCH_DELETE,
    ACTION_GET,
    ACTION_SELECT
} server_action;

/* BoxUsage before any charge for size, in 1e-10 machine hours. */
enum {
    USAGE_DOMAIN_CHANGE = 55590278,
    USAGE_DOMAIN_READ = 71759,
    USAGE_WRITE = 219907,
    USAGE_GET = 93202,
    USAGE_SELECT = 140000,
    USAGE_COUNT = 224338,
    USAGE_REFUSED_SELECT = 137200
};

/* What the action costs, unless it succeeds and names another figure. */
uint64_t sdbs__server_base_usage(server_action action);

/* As on the wire. A static string. */
const char *sdbs__server_action_name(server_action action);

/* False if no action has this name. */
bool sdbs__server_action_named(server_action *out, server_text name);

/* These are in the order to call them, with sdbs__server_authenticate() between the two and
 * sdbs__server_check_time() after. They refuse the request if they return false. */
bool sdbs__server_check_request(const server_request *request, server_reply *reply);
bool sdbs__server_choose_action(server_action *out, const server_params *params,
                                server_reply *reply);

#endif
