#include "credentials/credentials.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "base/text.h"
#include "sdbshard/codec.h"

/* Anything shorter is a dummy such as "test", which would match ordinary words. */
enum {
    MIN_SECRET_LENGTH = 8
};

sdbs__credentials *sdbs__credentials_new(const char *key_id, const char *secret, const char *token,
                                         int64_t expires_s)
{
    const char *const parts[] = {key_id, secret, token ? token : ""};
    size_t size = strlen(parts[0]) + strlen(parts[1]) + strlen(parts[2]) + SDBS__COUNT(parts);
    sdbs__credentials *credentials = malloc(sizeof(*credentials) + size);
    char *copies[SDBS__COUNT(parts)];

    if (!credentials)
        return NULL;
    char *at = credentials->text;
    for (size_t i = 0; i < SDBS__COUNT(parts); i++) {
        copies[i] = at;
        at = stpcpy(at, parts[i]) + 1;
    }
    atomic_init(&credentials->references, 1);
    credentials->key = (sdbs__signing_key){copies[0], copies[1], *copies[2] ? copies[2] : NULL};
    credentials->expires_s = expires_s;
    credentials->text_size = size;
    return credentials;
}

sdbs__credentials *sdbs__credentials_retain(sdbs__credentials *credentials)
{
    atomic_fetch_add(&credentials->references, 1);
    return credentials;
}

void sdbs__credentials_release(sdbs__credentials *credentials)
{
    if (credentials && atomic_fetch_sub(&credentials->references, 1) == 1) {
        OPENSSL_cleanse(credentials->text, credentials->text_size);
        free(credentials);
    }
}

static bool starts_with_encoded(const char *text, const char *secret)
{
    for (; *secret; secret++) {
        char encoded[SDBS__WORST_ENCODING + 1];
        size_t length = (size_t)(sdbs__emit_encoded(encoded, secret, 1) - encoded);

        if (strncmp(text, encoded, length) != 0)
            return false;
        text += length;
    }
    return true;
}

bool sdbs__secret_appears_in(const char *secret, const char *text)
{
    if (!secret || strlen(secret) < MIN_SECRET_LENGTH)
        return false;
    for (const char *at = text; *at; at++) {
        if (starts_with_encoded(at, secret))
            return true;
    }
    return strstr(text, secret) != NULL;
}

bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text)
{
    return sdbs__secret_appears_in(credentials->key.secret, text) ||
           sdbs__secret_appears_in(credentials->key.token, text);
}

void sdbs__wipe_text(char *text)
{
    if (text)
        OPENSSL_cleanse(text, strlen(text));
    free(text);
}

/* Z, +02:00 or +0200, as seconds east of Greenwich. */
static bool parse_zone(int64_t *out, const char *text)
{
    size_t length = strlen(text);
    uint64_t hours = 0;
    uint64_t minutes = 0;

    *out = 0;
    if (length == 0 || strcmp(text, "Z") == 0 || strcmp(text, "UTC") == 0)
        return true;
    if (!strchr("+-", *text) || length < 5 || length != (text[3] == ':' ? 6U : 5U) ||
        !sdbs__parse_u64(&hours, text + 1, 2) || !sdbs__parse_u64(&minutes, text + length - 2, 2))
        return false;
    *out = (int64_t)(hours * 3600 + minutes * 60) * (*text == '-' ? -1 : 1);
    return true;
}

bool sdbs__parse_expiry(int64_t *out, const char *text)
{
    const size_t whole = strlen("2010-01-31T23:59:59");
    char canonical[32];
    int64_t unix_us = 0;
    int64_t zone_s = 0;

    if (strlen(text) < whole)
        return false;
    snprintf(canonical, sizeof(canonical), "%.10sT%.8s.000000Z", text,
             text + strlen("2010-01-31T"));
    if (sdbs_decode_time(&unix_us, canonical, strlen(canonical), NULL) < 0 ||
        !parse_zone(&zone_s, text + whole + strspn(text + whole, ".0123456789")))
        return false;
    *out = SDBS__MAX(unix_us / 1000000 - zone_s, 1);
    return true;
}
