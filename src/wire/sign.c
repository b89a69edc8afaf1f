#include "wire/sign.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/emit.h"

static EVP_MAC_CTX *new_hmac(void)
{
    char digest[] = "SHA256";
    const OSSL_PARAM params[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
                                 OSSL_PARAM_construct_end()};
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);
    EVP_MAC_CTX *mac = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;

    EVP_MAC_free(algorithm);
    if (mac && EVP_MAC_CTX_set_params(mac, params))
        return mac;
    EVP_MAC_CTX_free(mac);
    return NULL;
}

static void forget_secret(sdbs__signer *signer)
{
    if (signer->secret)
        OPENSSL_cleanse(signer->secret, strlen(signer->secret));
    free(signer->secret);
    signer->secret = NULL;
}

/* Before OpenSSL 3.0.3, EVP_MAC_init() with no key succeeds and resets nothing. */
static bool can_keep_key(void)
{
    return OpenSSL_version_num() >= 0x30000030;
}

/* Keeping the key saves hashing two blocks. Without memory to note it, it is just set each time. */
static bool begin_mac(sdbs__signer *signer, const char *secret)
{
    if (signer->secret && strcmp(signer->secret, secret) == 0)
        return EVP_MAC_init(signer->mac, NULL, 0, NULL) == 1;
    forget_secret(signer);
    if (!EVP_MAC_init(signer->mac, (const unsigned char *)secret, strlen(secret), NULL))
        return false;
    signer->secret = can_keep_key() ? strdup(secret) : NULL;
    return true;
}

static bool absorb(EVP_MAC_CTX *mac, const char *text, size_t length)
{
    return EVP_MAC_update(mac, (const unsigned char *)text, length) == 1;
}

static bool absorb_line(EVP_MAC_CTX *mac, const char *text)
{
    return absorb(mac, text, strlen(text)) && absorb(mac, "\n", 1);
}

sdbs_status sdbs__sign_query(sdbs__buffer *query, sdbs__signer *signer,
                             const sdbs__sign_target *target, const char *secret, sdbs_error *error)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    unsigned char base64[2 * SHA256_DIGEST_LENGTH];
    size_t digest_length = 0;

    if (!signer->mac)
        signer->mac = new_hmac();

    EVP_MAC_CTX *mac = signer->mac;
    if (!mac || !begin_mac(signer, secret) || !absorb_line(mac, target->method) ||
        !absorb_line(mac, target->host) || !absorb_line(mac, *target->path ? target->path : "/") ||
        !absorb(mac, sdbs__buffer_text(query), query->length) ||
        !EVP_MAC_final(mac, digest, &digest_length, sizeof(digest)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "OpenSSL could not compute HMAC-SHA256; check its configuration");

    int length = EVP_EncodeBlock(base64, digest, (int)digest_length);
    sdbs__buffer_puts(query, "&Signature=");
    sdbs__percent_encode(query, (const char *)base64, (size_t)length);
    return query->failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static char *emit_field(char *at, char mark, int number, size_t width)
{
    *at = mark;
    return sdbs__emit_padded(at + 1, (unsigned)number, width);
}

/* Such as 2010-01-31T23:59:59Z. strftime() would cost more than the rest of a small form. */
static void add_time(sdbs__form *form, sdbs__sign_time when)
{
    time_t seconds = (time_t)(when.epoch_ms / 1000);
    struct tm parts = {0};
    char text[48];

    gmtime_r(&seconds, &parts);

    char *at = sdbs__emit_u64(text, (uint64_t)parts.tm_year + 1900);
    at = emit_field(at, '-', parts.tm_mon + 1, 2);
    at = emit_field(at, '-', parts.tm_mday, 2);
    at = emit_field(at, 'T', parts.tm_hour, 2);
    at = emit_field(at, ':', parts.tm_min, 2);
    at = emit_field(at, ':', parts.tm_sec, 2);
    /* Rounding an expiry down to seconds would use up much of a short lease. */
    if (when.is_expiry)
        at = emit_field(at, '.', (int)(when.epoch_ms % 1000), 3);
    *at++ = 'Z';
    sdbs__form_add(form, when.is_expiry ? "Expires" : "Timestamp", text, (size_t)(at - text));
}

sdbs_status sdbs__sign_request(sdbs__buffer *body, sdbs__signer *signer, const sdbs__form *form,
                               const sdbs__sign_target *target,
                               const sdbs__signing_key *credentials, sdbs__sign_time when,
                               sdbs_error *error)
{
    sdbs__form *common = &signer->common;

    sdbs__form_clear(common);
    sdbs__form_add_text(common, "AWSAccessKeyId", credentials->key_id);
    if (credentials->token)
        sdbs__form_add_text(common, "SecurityToken", credentials->token);
    sdbs__form_add_text(common, "SignatureMethod", "HmacSHA256");
    sdbs__form_add_text(common, "SignatureVersion", "2");
    add_time(common, when);
    sdbs__form_add_text(common, "Version", "2009-04-15");

    sdbs__buffer_clear(body);
    sdbs__form_merge(body, form, common);
    return sdbs__sign_query(body, signer, target, credentials->secret, error);
}

void sdbs__signer_dispose(sdbs__signer *signer)
{
    forget_secret(signer);
    EVP_MAC_CTX_free(signer->mac);
    if (signer->common.text.data) /* for the session token */
        OPENSSL_cleanse(signer->common.text.data, signer->common.text.capacity);
    sdbs__form_dispose(&signer->common);
}
