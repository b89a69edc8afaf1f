#include "auth.h"

#include <ctype.h>
#include <inttypes.h>

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "clock.h"

enum {
    TIMESTAMP_WINDOW_MS = 15 * 60 * 1000
};

static void append_canonical(sdbs__buffer *out, mock_text text)
{
    static const char hex[] = "0123456789ABCDEF";
    char *room = sdbs__buffer_reserve(out, text.length * strlen("%XX"));
    size_t used = 0;

    if (!room)
        return;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.bytes[i];

        if (isalnum(c) || c == '-' || c == '_' || c == '.' || c == '~') {
            room[used++] = (char)c;
        } else {
            room[used++] = '%';
            room[used++] = hex[c >> 4];
            room[used++] = hex[c & 15];
        }
    }
    sdbs__buffer_commit(out, used);
}

static void write_string_to_sign(sdbs__buffer *out, const mock_request *request)
{
    const char *separator = "";

    sdbs__buffer_puts(out, request->method);
    sdbs__buffer_puts(out, "\n");
    for (const char *c = request->host; *c; c++)
        sdbs__buffer_append(out, &(char){(char)tolower((unsigned char)*c)}, 1);
    sdbs__buffer_puts(out, "\n/\n");
    for (size_t i = 0; i < request->params.count; i++) {
        const mock_param *param = &request->params.first[i];

        if (text_is(param->name, "Signature"))
            continue;
        sdbs__buffer_puts(out, separator);
        append_canonical(out, param->name);
        sdbs__buffer_puts(out, "=");
        append_canonical(out, param->value);
        separator = "&";
    }
}

static bool check_signature(const mock_request *request, const char *secret, mock_text given,
                            mock_reply *reply)
{
    sdbs__buffer text = {0};
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned char expected[2 * EVP_MAX_MD_SIZE];
    unsigned int digest_size = 0;

    write_string_to_sign(&text, request);
    bool computed =
        !text.failed && HMAC(EVP_sha256(), secret, (int)strlen(secret),
                             (const unsigned char *)text.data, text.length, digest, &digest_size);
    sdbs__buffer_dispose(&text);
    if (!computed)
        return REFUSE(reply, InternalError, "The server could not compute a signature.");

    EVP_EncodeBlock(expected, digest, (int)digest_size);
    if (!text_is(given, (const char *)expected))
        return REFUSE(reply, SignatureDoesNotMatch,
                      "The signature does not match the one computed for a %s to %s. Check the "
                      "secret key and the signing method.",
                      request->method, EXCERPT(text_of(request->host)));
    return true;
}

/* The service reads such a body in another charset, and so computes another signature. */
static bool check_charset(const mock_request *request, mock_reply *reply)
{
    if (request->body_bytes == 0 || request->declares_utf8)
        return true;
    for (size_t i = 0; i < request->params.count; i++) {
        const mock_param *param = &request->params.first[i];

        for (size_t at = 0; at < param->value.length; at++) {
            if ((unsigned char)param->value.bytes[at] >= 0x80)
                return REFUSE(reply, SignatureDoesNotMatch,
                              "%s is not ASCII, so Content-Type must include charset=utf-8.",
                              EXCERPT(param->name));
        }
    }
    return true;
}

static const mock_credentials *find_credentials(const mock_settings *settings, mock_text key)
{
    const mock_credentials *credentials = settings->credentials;

    while (credentials && !text_is(key, credentials->key))
        credentials = credentials->next;
    return credentials;
}

bool sdbs__mock_authenticate(const mock_request *request, const mock_settings *settings,
                             mock_reply *reply)
{
    const mock_params *params = &request->params;
    mock_text key = sdbs__mock_param(params, "AWSAccessKeyId");
    mock_text token = sdbs__mock_param(params, "SecurityToken");
    mock_text signature = sdbs__mock_param(params, "Signature");

    if (!key.bytes || !signature.bytes)
        return REFUSE(reply, AuthFailure,
                      "The request has no Signature Version 2 credentials: AWSAccessKeyId and "
                      "Signature.");
    if (!text_is(sdbs__mock_param(params, "SignatureVersion"), "2") ||
        !text_is(sdbs__mock_param(params, "SignatureMethod"), "HmacSHA256"))
        return REFUSE(reply, IncompleteSignature,
                      "SignatureVersion must be 2, and SignatureMethod HmacSHA256.");

    const mock_credentials *credentials = find_credentials(settings, key);
    if (!credentials)
        return REFUSE(reply, InvalidClientTokenId, "The access key is unknown.");
    if (!token.bytes != !credentials->token || !text_is(token, credentials->token))
        return REFUSE(reply, InvalidClientTokenId,
                      "The security token is missing, or is not that of the access key.");
    return check_charset(request, reply) &&
           check_signature(request, credentials->secret, signature, reply);
}

bool sdbs__mock_check_time(const mock_params *params, int64_t now_ms, int64_t tolerance_ms,
                           mock_reply *reply)
{
    mock_text timestamp = sdbs__mock_param(params, "Timestamp");
    mock_text expires = sdbs__mock_param(params, "Expires");
    mock_text given = expires.bytes ? expires : timestamp;
    int64_t given_ms;

    if (!given.bytes)
        return REFUSE(reply, MissingParameter, "The request must contain Timestamp or Expires.");
    if (timestamp.bytes && expires.bytes)
        return REFUSE(reply, InvalidParameterCombination,
                      "The request may not contain both Timestamp and Expires.");
    if (!sdbs__mock_parse_time(&given_ms, given))
        return REFUSE(reply, InvalidParameterValue,
                      "(%s) is not a time such as 2010-01-31T23:59:59.999Z.", EXCERPT(given));

    int64_t age_ms = now_ms - given_ms;
    if (expires.bytes && age_ms > tolerance_ms)
        return REFUSE(reply, RequestExpired, "The request expired at %s, %" PRId64 " ms ago.",
                      EXCERPT(given), age_ms);
    if (timestamp.bytes && imaxabs(age_ms) > TIMESTAMP_WINDOW_MS)
        return REFUSE(reply, RequestExpired,
                      "The timestamp %s is more than 15 minutes from the server's time, %s.",
                      EXCERPT(given), sdbs__mock_http_date(now_ms).text);
    return true;
}
