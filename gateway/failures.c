/*
 * From the library's errors to SimpleDB's. What is the client's own doing keeps SimpleDB's code and
 * words. The rest is a 500 or a 503, whose details are for the operator alone.
 */
#include <stdio.h>

#include "gateway/relay.h"
#include "gateway/report.h"

enum {
    HTTP_BAD_REQUEST = 400,
    HTTP_FIRST_SERVER_ERROR = 500
};

static void tell_operator(const relay_call *call, const sdbs_error *error)
{
    if (report_is_due())
        report("%s failed: %s", sdbs__server_action_name(call->command.action),
               sdbs_error_message(error));
}

bool refuse_uncertain(relay_call *call)
{
    return REFUSE(&call->reply, InternalError,
                  "The request may or may not have been applied, in whole or in part.");
}

static bool refuse_as_unavailable(relay_call *call, const sdbs_error *error)
{
    tell_operator(call, error);
    return REFUSE(&call->reply, ServiceUnavailable,
                  "SimpleDB is slow, busy or out of the gateway's reach. Try again later.");
}

static bool refuse_as_own_fault(relay_call *call, const sdbs_error *error, const char *what)
{
    tell_operator(call, error);
    return REFUSE(&call->reply, InternalError, "%s The gateway's log has the details.", what);
}

/* The library also gives a code of SimpleDB's to a query that it refuses itself. */
static bool pass_on(relay_call *call, const sdbs_error *error)
{
    const char *words = sdbs_error_service_message(error);
    int http_status = sdbs_error_http_status(error);

    snprintf(call->code, sizeof(call->code), "%s", sdbs_error_code(error));
    sdbs__server_reply_refuse(&call->reply, SDBS__MAX(http_status, HTTP_BAD_REQUEST), call->code,
                              "%.500s", *words ? words : sdbs_error_message(error));
    return false;
}

/* For a refusal that came with no code. */
static bool translate(relay_call *call, const sdbs_error *error)
{
    const char *message = sdbs_error_message(error);
    server_reply *reply = &call->reply;

    switch (sdbs_error_status(error)) {
    case SDBS_ERR_TOO_MANY_PAIRS:
        return REFUSE(reply, NumberItemAttributesExceeded, "%s", message);
    case SDBS_ERR_CONDITION:
        return REFUSE(reply, ConditionalCheckFailed, "%s", message);
    case SDBS_ERR_DOMAIN_FULL:
    case SDBS_ERR_TABLE_LIMIT:
        return REFUSE(reply, NumberDomainBytesExceeded, "%s", message);
    case SDBS_ERR_DOMAIN_QUOTA:
        return REFUSE(reply, NumberDomainsExceeded, "%s", message);
    default:
        count_refusal(call->relay, REFUSED_INVALID);
        if (call->command.action == ACTION_SELECT)
            return REFUSE(reply, InvalidQueryExpression, "%s", message);
        return REFUSE(reply, InvalidParameterValue, "%s", message);
    }
}

/* These two codes would blame the client for the gateway's own signature or clock. */
static bool refuse_for_service(relay_call *call, const sdbs_error *error)
{
    const char *code = sdbs_error_code(error);

    if (strcmp(code, "RequestExpired") == 0)
        return refuse_as_unavailable(call, error);
    if (!*code || strcmp(code, "IncompleteSignature") == 0 ||
        sdbs_error_http_status(error) >= HTTP_FIRST_SERVER_ERROR)
        return refuse_as_own_fault(call, error, "SimpleDB failed.");
    return pass_on(call, error);
}

bool refuse_for(relay_call *call, const sdbs_error *error)
{
    if (sdbs_error_may_have_applied(error)) {
        tell_operator(call, error);
        return refuse_uncertain(call);
    }

    switch (sdbs_error_status(error)) {
    case SDBS_ERR_IN_TABLE:
        count_refusal(call->relay, REFUSED_OUT_OF_REACH);
        return REFUSE(&call->reply, AuthorizationFailure,
                      "The domain is sdbshard's catalog or belongs to a table, so it is out of "
                      "reach. Use the table's name.");
    case SDBS_ERR_NO_SUCH_DOMAIN:
        if (call->table)
            return refuse_as_own_fault(call, error, "One of the table's domains is missing.");
        return REFUSE_NO_SUCH_DOMAIN(&call->reply);
    case SDBS_ERR_NO_SUCH_TABLE:
        return REFUSE_NO_SUCH_DOMAIN(&call->reply);
    case SDBS_ERR_BAD_CURSOR:
        count_refusal(call->relay, REFUSED_INVALID);
        return REFUSE_BAD_TOKEN(&call->reply);
    case SDBS_ERR_STALE_CURSOR:
        return pass_on(call, error);
    case SDBS_ERR_INVALID:
    case SDBS_ERR_BAD_ID:
    case SDBS_ERR_NO_SUCH_TAG:
    case SDBS_ERR_TOO_LONG:
    case SDBS_ERR_BAD_UTF8:
    case SDBS_ERR_TOO_MANY_PAIRS:
    case SDBS_ERR_EXISTS:
    case SDBS_ERR_DUPLICATE: /* no conflict, which a client would read again and retry for ever */
    case SDBS_ERR_CONDITION:
    case SDBS_ERR_DOMAIN_FULL:
    case SDBS_ERR_DOMAIN_QUOTA:
    case SDBS_ERR_TABLE_LIMIT:
        return *sdbs_error_code(error) ? pass_on(call, error) : translate(call, error);
    case SDBS_ERR_SERVICE:
        return refuse_for_service(call, error);
    case SDBS_ERR_NETWORK:
    case SDBS_ERR_THROTTLED:
    case SDBS_ERR_TIMEOUT:
    case SDBS_ERR_BUSY:
    case SDBS_ERR_CANCELLED:
        return refuse_as_unavailable(call, error);
    case SDBS_ERR_AUTH:
    case SDBS_ERR_CONFIG:
        return refuse_as_own_fault(call, error,
                                   "The gateway's own keys for SimpleDB failed; yours are good.");
    default:
        return refuse_as_own_fault(call, error, "The gateway failed.");
    }
}
