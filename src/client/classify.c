#include "client/classify.h"

#include <string.h>

#include "base/text.h"

enum {
    HTTP_OK = 200,
    HTTP_FIRST_REDIRECT = 300,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_FIRST_SERVER_ERROR = 500,
    HTTP_UNAVAILABLE = 503
};

#define RENEW_CREDENTIALS "the temporary credentials have expired, so get new ones"
#define SLOW_DOWN "slow down, or use more domains"

/* Messages from the service change, so its codes alone decide. */
static const struct meaning {
    const char *code;
    sdbs_status status;
    const char *advice;
} meanings[] = {
    {"SignatureDoesNotMatch", SDBS_ERR_AUTH, "check the secret access key"},
    {"InvalidClientTokenId", SDBS_ERR_AUTH, "check the access key ID and the session token"},
    {"AuthorizationFailure", SDBS_ERR_AUTH, "allow this action in the IAM policy"},
    {"ExpiredToken", SDBS_ERR_AUTH, RENEW_CREDENTIALS},
    {"ExpiredTokenException", SDBS_ERR_AUTH, RENEW_CREDENTIALS},
    {"Throttling", SDBS_ERR_THROTTLED, SLOW_DOWN},
    {"RequestExpired", SDBS_ERR_SERVICE, "check this machine's clock"},
    {"NotYetImplemented", SDBS_ERR_SERVICE, ""},
    {"NoSuchDomain", SDBS_ERR_NO_SUCH_DOMAIN, "check the domain's name and the region"},
    {"NumberDomainsExceeded", SDBS_ERR_DOMAIN_QUOTA,
     "delete unused domains (\"sdbshard domain list\" shows them all), or ask AWS to raise the "
     "account's domain quota"},
    {"NumberDomainBytesExceeded", SDBS_ERR_DOMAIN_FULL, "the domain is full"},
    {"NumberDomainAttributesExceeded", SDBS_ERR_DOMAIN_FULL, "the domain is full"},
    {"NumberItemAttributesExceeded", SDBS_ERR_TOO_MANY_PAIRS,
     "an item holds at most 256 name-value pairs, so delete some or use another item"},
    {"ConditionalCheckFailed", SDBS_ERR_CONDITION, "the condition does not hold"},
    {"AttributeDoesNotExist", SDBS_ERR_CONDITION, "the condition does not hold"},
    {"MultiValuedAttribute", SDBS_ERR_CONDITION, "a condition needs an attribute with one value"},
    {"InvalidSortExpression", SDBS_ERR_INVALID,
     "test the sort attribute in the query, as in: where a is not null order by a"},
    {"InvalidQueryExpression", SDBS_ERR_INVALID, ""},
    {"InvalidLiteral", SDBS_ERR_INVALID, ""},
    {"InvalidNumberPredicates", SDBS_ERR_INVALID, "use at most 20 comparisons"},
    {"InvalidNumberValueTests", SDBS_ERR_INVALID, "use at most 20 comparisons"},
    {"TooManyRequestedAttributes", SDBS_ERR_INVALID, ""},
    {"InvalidNextToken", SDBS_ERR_INVALID, "pass the token unchanged, with the same query"},
    {"UnsupportedNextToken", SDBS_ERR_INVALID, "start the query again"},
    {"InvalidParameterValue", SDBS_ERR_INVALID, ""},
};

bool sdbs__status_is_throttling(int http_status)
{
    return http_status == HTTP_UNAVAILABLE || http_status == HTTP_TOO_MANY_REQUESTS;
}

static struct meaning meaning_of(const char *code, int http_status)
{
    for (size_t i = 0; i < SDBS__COUNT(meanings); i++) {
        if (strcmp(code, meanings[i].code) == 0)
            return meanings[i];
    }
    if (http_status == HTTP_UNAUTHORIZED || http_status == HTTP_FORBIDDEN)
        return (struct meaning){code, SDBS_ERR_AUTH, "check the keys and their permissions"};
    if (sdbs__status_is_throttling(http_status))
        return (struct meaning){code, SDBS_ERR_THROTTLED, SLOW_DOWN};
    return (struct meaning){code, SDBS_ERR_SERVICE, ""};
}

static sdbs__failure_kind kind_of_status(int http_status)
{
    if (sdbs__status_is_throttling(http_status))
        return SDBS__THROTTLED;
    if (http_status >= HTTP_FIRST_SERVER_ERROR)
        return SDBS__TRANSIENT;
    return http_status == HTTP_REQUEST_TIMEOUT ? SDBS__TOO_SLOW : SDBS__FINAL;
}

/* A server that rejects a signature may quote the request, session token and all. */
static const char *without_secrets(const sdbs__buffer *detail, const sdbs__request_summary *asked)
{
    const char *text = sdbs__buffer_text(detail);

    return sdbs__credentials_appear_in(asked->credentials, text) ? "withheld, as it quotes a secret"
                                                                 : text;
}

static sdbs__outcome classify_refusal(const sdbs__reply *reply, const sdbs__request_summary *asked,
                                      const sdbs__transfer *transfer, sdbs_error *error)
{
    const char *code = without_secrets(&reply->code, asked);
    const char *request_id = without_secrets(&reply->request_id, asked);
    const char *message = without_secrets(&reply->message, asked);
    struct meaning meaning = meaning_of(code, transfer->http_status);
    sdbs__failure_kind kind = kind_of_status(transfer->http_status);

    if (kind == SDBS__FINAL && meaning.status == SDBS_ERR_THROTTLED)
        kind = SDBS__THROTTLED;
    /* AWS documents that refusal, but not its code. */
    if (asked->action == SDBS__DELETE_DOMAIN && !*meaning.advice)
        meaning.advice = "an export of the domain would cause that, so wait for any to end";
    sdbs__error_set(error, meaning.status, "%s%s%s failed with %.60s (%.300s)%s%s",
                    sdbs__action_name(asked->action), *asked->domain ? " on " : "", asked->domain,
                    code, message, *meaning.advice ? "; " : "", meaning.advice);
    sdbs__text_printable(error->code, sizeof(error->code), code, strlen(code));
    sdbs__text_printable(error->service_message, sizeof(error->service_message), message,
                         strlen(message));
    sdbs__text_printable(error->request_id, sizeof(error->request_id), request_id,
                         strlen(request_id));
    return (sdbs__outcome){kind, .from_service = true,
                           .uncertain = kind == SDBS__TRANSIENT || kind == SDBS__TOO_SLOW};
}

static const char *flaw_of(sdbs__xml_status xml)
{
    if (xml == SDBS__XML_HAS_DTD)
        return ", as it has a DTD";
    return xml == SDBS__XML_TOO_DEEP ? ", as it nests too deeply" : "";
}

/* The body is never quoted: it could be anything, our own request included. */
static sdbs__outcome classify_strange_reply(const sdbs__request_summary *asked,
                                            const sdbs__transfer *transfer, sdbs__xml_status xml,
                                            sdbs_error *error)
{
    const char *action = sdbs__action_name(asked->action);
    const char *url = asked->url;
    int http_status = transfer->http_status;
    sdbs__failure_kind kind = kind_of_status(http_status);

    if (xml == SDBS__XML_TRUNCATED) {
        sdbs__error_set(error, SDBS_ERR_BAD_REPLY,
                        "the reply to %s from %s was truncated; check the network and any proxy",
                        action, url);
        /* A status line that refuses the request settles its fate, even with the rest lost. */
        return (sdbs__outcome){SDBS__TRANSIENT, .uncertain = http_status < HTTP_FIRST_REDIRECT ||
                                                             kind != SDBS__FINAL};
    }
    sdbs__error_set(error, kind == SDBS__THROTTLED ? SDBS_ERR_THROTTLED : SDBS_ERR_BAD_REPLY,
                    "the reply to %s from %s (HTTP %d) is not SimpleDB's XML%s; check the endpoint "
                    "and any proxy",
                    action, url, http_status, flaw_of(xml));
    if (http_status < HTTP_FIRST_REDIRECT)
        kind = SDBS__UNLIKELY;
    return (sdbs__outcome){kind, .uncertain = kind != SDBS__FINAL};
}

static sdbs__outcome classify_transport(const sdbs__request_summary *asked,
                                        const sdbs__transfer *transfer, sdbs_error *error)
{
    const char *url = asked->url;
    const char *detail = transfer->detail;
    sdbs__outcome outcome = {SDBS__FINAL, .uncertain = transfer->sends > 0};

    switch (transfer->result) {
    case SDBS__TRANSFER_CUT_SHORT:
        return classify_strange_reply(asked, transfer, SDBS__XML_TRUNCATED, error);
    case SDBS__TRANSFER_NO_MEMORY:
        (void)SDBS__NO_MEMORY(error);
        return outcome;
    case SDBS__TRANSFER_OVER_CAP:
        return outcome;
    case SDBS__TRANSFER_TOO_LARGE:
        sdbs__error_set(error, SDBS_ERR_BAD_REPLY,
                        "the reply from %s is over the limit of %d bytes; check the endpoint", url,
                        SDBS__MAX_REPLY_BYTES);
        return outcome;
    case SDBS__TRANSFER_BAD_CERTIFICATE:
        sdbs__error_set(error, SDBS_ERR_TLS,
                        "the certificate of %s could not be verified (%s); to trust a private "
                        "authority, set AWS_CA_BUNDLE",
                        url, detail);
        return outcome;
    case SDBS__TRANSFER_NO_DESCRIPTOR:
        sdbs__error_set(error, SDBS_ERR_NETWORK,
                        "cannot open a connection to %s, as %s; " SDBS__SHORTAGE_ADVICE, url,
                        detail);
        outcome.kind = SDBS__UNLIKELY;
        return outcome;
    default:
        break;
    }

    if (transfer->sends == 0) {
        sdbs__error_set(error, SDBS_ERR_NETWORK,
                        "cannot reach %s (%s); check the endpoint and the network", url, detail);
        outcome.kind = SDBS__UNLIKELY;
    } else if (transfer->http_status >= HTTP_OK && transfer->result != SDBS__TRANSFER_TIMED_OUT) {
        return classify_strange_reply(asked, transfer, SDBS__XML_TRUNCATED, error);
    } else {
        sdbs__error_set(error, SDBS_ERR_NETWORK, "%s got no answer from %s (%s); check the network",
                        sdbs__action_name(asked->action), url, detail);
        outcome.kind = SDBS__TRANSIENT;
    }
    return outcome;
}

static sdbs__outcome classify_body(sdbs__reply *reply, sdbs__xml_parser *parser,
                                   const sdbs__request_summary *asked,
                                   const sdbs__transfer *transfer, sdbs_error *error)
{
    sdbs__xml_status xml =
        sdbs__reply_parse(reply, parser, asked->action, asked->item_name, asked->item_name_length,
                          sdbs__buffer_text(&transfer->reply), transfer->reply.length);
    bool refusal = reply->code.length > 0;
    bool ok = transfer->http_status == HTTP_OK;

    if (xml == SDBS__XML_NO_MEMORY) {
        (void)SDBS__NO_MEMORY(error);
        return (sdbs__outcome){SDBS__FINAL, .uncertain = true};
    }
    if (!ok && xml == SDBS__XML_TRUNCATED)
        xml = SDBS__XML_REFUSED; /* a proxy's page of HTML need not close its tags */
    if (xml != SDBS__XML_OK || ok == refusal)
        return classify_strange_reply(asked, transfer, xml, error);
    if (refusal)
        return classify_refusal(reply, asked, transfer, error);
    return (sdbs__outcome){.from_service = true};
}

/* A table may span accounts and regions, so an error says where its domain was sought. */
static void name_place(const sdbs__request_summary *asked, sdbs_error *error)
{
    const char *domain = asked->domain, *location = asked->location;

    if (error->status == SDBS_ERR_NO_MEMORY ||
        (!*domain && !*location && strstr(error->message, asked->url)))
        return;
    sdbs__error_reword(error, error->status, "%.700s (%s%s%s%s%s%sendpoint %s)", error->message,
                       *domain ? "domain " : "", domain, *domain ? ", " : "",
                       *location ? "location " : "", location, *location ? ", " : "", asked->url);
}

sdbs__outcome sdbs__classify(sdbs__reply *reply, sdbs__xml_parser *parser,
                             const sdbs__request_summary *asked, const sdbs__transfer *transfer,
                             sdbs_error *error)
{
    sdbs__outcome outcome = transfer->result == SDBS__TRANSFER_OK
                                ? classify_body(reply, parser, asked, transfer, error)
                                : classify_transport(asked, transfer, error);

    if (error->status < 0) {
        error->http_status = transfer->http_status;
        name_place(asked, error);
    }
    outcome.uncertain = outcome.uncertain || transfer->sends > 1;
    return outcome;
}
