#include "server/auth.h"

#include <ctype.h>
#include <inttypes.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>

#include "server/dates.h"

enum {
    TIMESTAMP_WINDOW_MS = 15 * 60 * 1000,
    SHA1_BASE64_LENGTH = 28
};

static EVP_MAC_CTX *new_signer(char *digest, server_text secret)
{
    const OSSL_PARAM choices[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0), OSSL_PARAM_END};
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *signer = hmac ? EVP_MAC_CTX_new(hmac) : NULL;

    EVP_MAC_free(hmac);
    if (signer && EVP_MAC_init(signer, (const unsigned char *)secret.bytes, secret.length, choices))
        return signer;
    EVP_MAC_CTX_free(signer);
    return NULL;
}

bool sdbs__server_credentials_add(server_credentials **list, server_text key, server_text secret,
                                  server_text token)
{
    server_credentials *added = calloc(1, sizeof(*added) + key.length + 1 + token.length + 1);

    if (!added || !(added->signer = new_signer((char[]){"SHA256"}, secret))) {
        free(added);
        return false;
    }
    memcpy(added->key, key.bytes, key.length);
    if (token.bytes)
        added->token = memcpy(added->key + key.length + 1, token.bytes, token.length);
    added->next = *list;
    *list = added;
    return true;
}

void sdbs__server_credentials_allow_sha1(server_credentials *member, server_text secret)
{
    member->sha1_signer = new_signer((char[]){"SHA1"}, secret);
}

void sdbs__server_credentials_drop(server_credentials **list, const server_credentials *kept)
{
    while (*list != kept) {
        server_credentials *first = *list;

        *list = first->next;
        EVP_MAC_CTX_free(first->signer);
        EVP_MAC_CTX_free(first->sha1_signer);
        free(first);
    }
}

const server_credentials *sdbs__server_credentials_find(const server_credentials *list,
                                                        server_text key)
{
    while (list && !text_is(key, list->key))
        list = list->next;
    return list;
}

/* The time that this takes says nothing of how much was right. */
static bool is_secretly(server_text given, const char *expected)
{
    return given.length == strlen(expected) &&
           CRYPTO_memcmp(given.bytes, expected, given.length) == 0;
}

/* Writes up to three bytes for each of the text's, and returns the end. */
static char *write_canonical(char *out, server_text text)
{
    static const char hex[] = "0123456789ABCDEF";

    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.bytes[i];

        if (isalnum(c) || c == '-' || c == '_' || c == '.' || c == '~') {
            *out++ = (char)c;
        } else {
            *out++ = '%';
            *out++ = hex[c >> 4];
            *out++ = hex[c & 15];
        }
    }
    return out;
}

static void write_string_to_sign(sdbs__buffer *out, const server_request *request)
{
    const server_params *params = &request->params;
    size_t most = strlen(request->method) + strlen(request->host) + strlen("\n\n/\n");

    for (const server_param *param = params->first; param < params->first + params->count; param++)
        most += strlen("%XX") * (param->name.length + param->value.length) + strlen("=&");

    char *start = sdbs__buffer_reserve(out, most);
    if (!start)
        return;

    char *at = stpcpy(stpcpy(start, request->method), "\n");
    for (const char *c = request->host; *c; c++)
        *at++ = (char)tolower((unsigned char)*c);
    at = stpcpy(at, "\n/\n");
    for (const server_param *param = params->first; param < params->first + params->count;
         param++) {
        if (text_is(param->name, "Signature"))
            continue;
        at = stpcpy(write_canonical(at, param->name), "=");
        at = stpcpy(write_canonical(at, param->value), "&");
    }
    sdbs__buffer_commit(out, (size_t)(at - start) - strlen("&")); /* the access key wrote one */
}

static bool check_signature(const server_request *request, EVP_MAC_CTX *signer, server_text given,
                            server_reply *reply)
{
    sdbs__buffer text = {0};
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned char expected[2 * EVP_MAX_MD_SIZE];
    size_t digest_size = 0;

    write_string_to_sign(&text, request);

    /* A copy costs more than a reset, but OpenSSL before 3.0.3 cannot reset and keep the key. */
    bool can_reset = OpenSSL_version_num() >= 0x30000030;
    EVP_MAC_CTX *copy = can_reset ? NULL : EVP_MAC_CTX_dup(signer);
    EVP_MAC_CTX *mac = can_reset && EVP_MAC_init(signer, NULL, 0, NULL) ? signer : copy;
    bool computed = mac && !text.failed &&
                    EVP_MAC_update(mac, (const unsigned char *)text.data, text.length) &&
                    EVP_MAC_final(mac, digest, &digest_size, sizeof(digest));
    EVP_MAC_CTX_free(copy);
    sdbs__buffer_dispose(&text);
    if (!computed)
        return REFUSE(reply, InternalError, "The server could not compute a signature.");

    EVP_EncodeBlock(expected, digest, (int)digest_size);
    if (!is_secretly(given, (const char *)expected))
        return REFUSE(reply, SignatureDoesNotMatch,
                      "The signature does not match the one computed for a %s to %s. Check the "
                      "secret key and the signing method.",
                      request->method, EXCERPT(text_of(request->host)));
    return true;
}

/* The service reads such a body in another charset, and so computes another signature. */
static bool check_charset(const server_request *request, server_reply *reply)
{
    if (request->body_bytes == 0 || request->declares_utf8)
        return true;
    for (size_t i = 0; i < request->params.count; i++) {
        const server_param *param = &request->params.first[i];

        for (size_t at = 0; at < param->value.length; at++) {
            if ((unsigned char)param->value.bytes[at] >= 0x80)
                return REFUSE(reply, SignatureDoesNotMatch,
                              "%s is not ASCII, so Content-Type must include charset=utf-8.",
                              EXCERPT(param->name));
        }
    }
    return true;
}

bool sdbs__server_authenticate(const server_request *request, const server_credentials *known,
                               server_reply *reply)
{
    const server_params *params = &request->params;
    server_text key = sdbs__server_param(params, "AWSAccessKeyId");
    server_text token = sdbs__server_param(params, "SecurityToken");
    server_text signature = sdbs__server_param(params, "Signature");

    if (!key.bytes || !signature.bytes)
        return REFUSE(reply, AuthFailure,
                      "The request has no Signature Version 2 credentials: AWSAccessKeyId and "
                      "Signature.");

    const server_credentials *credentials = sdbs__server_credentials_find(known, key);
    server_text method = sdbs__server_param(params, "SignatureMethod");
    /* With another length, the client has named one method and used another. */
    bool uses_sha1 = text_is(method, "HmacSHA1") && signature.length == SHA1_BASE64_LENGTH;
    bool is_served =
        uses_sha1 ? !credentials || credentials->sha1_signer : text_is(method, "HmacSHA256");
    if (!text_is(sdbs__server_param(params, "SignatureVersion"), "2") || !is_served)
        return REFUSE(reply, IncompleteSignature,
                      "SignatureVersion must be 2, and SignatureMethod HmacSHA256.");
    if (!credentials)
        return REFUSE(reply, InvalidClientTokenId, "The access key is unknown.");
    if (!token.bytes != !credentials->token ||
        (token.bytes && !is_secretly(token, credentials->token)))
        return REFUSE(reply, InvalidClientTokenId,
                      "The security token is missing, or is not that of the access key.");
    return check_charset(request, reply) &&
           check_signature(request, uses_sha1 ? credentials->sha1_signer : credentials->signer,
                           signature, reply);
}

bool sdbs__server_check_time(const server_params *params, int64_t now_ms, int64_t tolerance_ms,
                             server_reply *reply)
{
    server_text timestamp = sdbs__server_param(params, "Timestamp");
    server_text expires = sdbs__server_param(params, "Expires");
    server_text given = expires.bytes ? expires : timestamp;
    int64_t given_ms;

    if (!given.bytes)
        return REFUSE(reply, MissingParameter, "The request must contain Timestamp or Expires.");
    if (timestamp.bytes && expires.bytes)
        return REFUSE(reply, InvalidParameterCombination,
                      "The request may not contain both Timestamp and Expires.");
    if (!sdbs__server_parse_time(&given_ms, given))
        return REFUSE(reply, InvalidParameterValue,
                      "(%s) is not a time such as 2010-01-31T23:59:59.999Z.", EXCERPT(given));

    int64_t age_ms = now_ms - given_ms;
    if (expires.bytes && age_ms > tolerance_ms)
        return REFUSE(reply, RequestExpired, "The request expired at %s, %" PRId64 " ms ago.",
                      EXCERPT(given), age_ms);
    if (timestamp.bytes && imaxabs(age_ms) > TIMESTAMP_WINDOW_MS)
        return REFUSE(reply, RequestExpired,
                      "The timestamp %s is more than 15 minutes from the server's time, %s.",
                      EXCERPT(given), sdbs__server_http_date(now_ms).text);
    return true;
}
