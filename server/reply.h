/* The answer to a request: its envelope, or its error. */
#ifndef SDBS_SERVER_REPLY_H
#define SDBS_SERVER_REPLY_H

#include "server/text.h"

#define API_VERSION "2009-04-15"

/* The service's error codes, spelled as on the wire so that a search finds both. */
enum {
    HTTP_STATUS_DuplicateItemName = 400,
    HTTP_STATUS_ExistsAndExpectedValue = 400,
    HTTP_STATUS_ExpiredToken = 400,
    HTTP_STATUS_FeatureDeprecated = 400,
    HTTP_STATUS_InvalidWSDLVersion = 400,
    HTTP_STATUS_IncompleteExpectedValues = 400,
    HTTP_STATUS_IncompleteSignature = 400,
    HTTP_STATUS_InvalidAction = 400,
    HTTP_STATUS_InvalidHttpRequest = 400,
    HTTP_STATUS_InvalidLiteral = 400,
    HTTP_STATUS_InvalidNextToken = 400,
    HTTP_STATUS_InvalidNumberPredicates = 400,
    HTTP_STATUS_InvalidNumberValueTests = 400,
    HTTP_STATUS_InvalidParameterCombination = 400,
    HTTP_STATUS_InvalidParameterValue = 400,
    HTTP_STATUS_InvalidQueryExpression = 400,
    HTTP_STATUS_InvalidSortExpression = 400,
    HTTP_STATUS_InvalidURI = 400,
    HTTP_STATUS_MissingAction = 400,
    HTTP_STATUS_MissingParameter = 400,
    HTTP_STATUS_MultipleExistsConditions = 400,
    HTTP_STATUS_MultipleExpectedNames = 400,
    HTTP_STATUS_MultipleExpectedValues = 400,
    HTTP_STATUS_NoSuchDomain = 400,
    HTTP_STATUS_NoSuchVersion = 400,
    HTTP_STATUS_RequestExpired = 400,
    HTTP_STATUS_Throttling = 400,
    HTTP_STATUS_TooManyRequestedAttributes = 400,
    HTTP_STATUS_URITooLong = 400,
    HTTP_STATUS_UnsupportedHttpVerb = 400,
    HTTP_STATUS_AuthFailure = 401,
    HTTP_STATUS_AuthorizationFailure = 403,
    HTTP_STATUS_InvalidClientTokenId = 403,
    HTTP_STATUS_SignatureDoesNotMatch = 403,
    HTTP_STATUS_AttributeDoesNotExist = 404,
    HTTP_STATUS_ConditionalCheckFailed = 409,
    HTTP_STATUS_ConflictException = 409,
    HTTP_STATUS_MultiValuedAttribute = 409,
    HTTP_STATUS_NumberDomainAttributesExceeded = 409,
    HTTP_STATUS_NumberDomainBytesExceeded = 409,
    HTTP_STATUS_NumberDomainsExceeded = 409,
    HTTP_STATUS_NumberItemAttributesExceeded = 409,
    HTTP_STATUS_NumberSubmittedAttributesExceeded = 409,
    HTTP_STATUS_NumberSubmittedItemsExceeded = 409,
    HTTP_STATUS_InternalError = 500,
    HTTP_STATUS_ServiceUnavailable = 503,
};

typedef struct server_reply {
    uint64_t request_id;
    int http_status;
    const char *code; /* borrowed; NULL unless the request failed */
    char message[512];
    uint64_t box_usage; /* in 1e-10 machine hours; an error that costs nothing omits it */
    size_t item_count;  /* items returned */
    sdbs__buffer body;
} server_reply;

/* Opens a successful reply, to whose body the action then appends its result. */
void sdbs__server_reply_begin(server_reply *reply, const char *action);
void sdbs__server_reply_end(server_reply *reply, const char *action);

void sdbs__server_reply_refuse(server_reply *reply, int http_status, const char *code,
                               const char *format, ...) SDBS__PRINTF(4, 5);

/* Records an error and yields false: return REFUSE(reply, NoSuchDomain, "..."); */
#define REFUSE(reply, code, ...) \
    (sdbs__server_reply_refuse(reply, HTTP_STATUS_##code, #code, __VA_ARGS__), false)

/* Programs compare this message, as they do that for a domain's bad name. */
#define REFUSE_NO_SUCH_DOMAIN(reply) \
    REFUSE(reply, NoSuchDomain, "The specified domain does not exist.")

#define REFUSE_BAD_TOKEN(reply) \
    REFUSE(reply, InvalidNextToken, "The next token was altered, or belongs to another query.")

/* Replaces the body with the error that was recorded. */
void sdbs__server_reply_write_error(server_reply *reply);

#endif
