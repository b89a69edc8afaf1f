#include "credentials/credentials.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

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

static bool appears_in(const char *secret, const char *text)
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
    return appears_in(credentials->key.secret, text) || appears_in(credentials->key.token, text);
}

void sdbs__wipe_text(char *text)
{
    if (text)
        OPENSSL_cleanse(text, strlen(text));
    free(text);
}
