#include "net/keys/keys.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

/* Anything shorter is a dummy such as "test", which would match ordinary words. */
enum {
    SHORTEST_SECRET = 8
};

sdbs__keys *sdbs__keys_new(const char *key_id, const char *secret, const char *token,
                           int64_t expires_s)
{
    const char *const parts[] = {key_id, secret, token ? token : ""};
    size_t size = strlen(parts[0]) + strlen(parts[1]) + strlen(parts[2]) + SDBS__COUNT(parts);
    sdbs__keys *keys = malloc(sizeof(*keys) + size);
    char *copies[SDBS__COUNT(parts)];

    if (!keys)
        return NULL;
    char *at = keys->text;
    for (size_t i = 0; i < SDBS__COUNT(parts); i++) {
        copies[i] = at;
        at = stpcpy(at, parts[i]) + 1;
    }
    atomic_init(&keys->references, 1);
    keys->credentials = (sdbs__credentials){copies[0], copies[1], *copies[2] ? copies[2] : NULL};
    keys->expires_s = expires_s;
    keys->text_size = size;
    return keys;
}

sdbs__keys *sdbs__keys_retain(sdbs__keys *keys)
{
    atomic_fetch_add(&keys->references, 1);
    return keys;
}

void sdbs__keys_release(sdbs__keys *keys)
{
    if (keys && atomic_fetch_sub(&keys->references, 1) == 1) {
        OPENSSL_cleanse(keys->text, keys->text_size);
        free(keys);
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
    if (!secret || strlen(secret) < SHORTEST_SECRET)
        return false;
    for (const char *at = text; *at; at++) {
        if (starts_with_encoded(at, secret))
            return true;
    }
    return strstr(text, secret) != NULL;
}

bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text)
{
    return appears_in(credentials->secret, text) || appears_in(credentials->token, text);
}

void sdbs__wipe_text(char *text)
{
    if (text)
        OPENSSL_cleanse(text, strlen(text));
    free(text);
}

void sdbs__wipe_buffer(sdbs__buffer *buffer)
{
    if (buffer->data)
        OPENSSL_cleanse(buffer->data, buffer->capacity);
    sdbs__buffer_dispose(buffer);
}
