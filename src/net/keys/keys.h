/* One set of keys. It never changes, so an attempt signs with it whatever is fetched meanwhile. */
#ifndef SDBS_NET_KEYS_KEYS_H
#define SDBS_NET_KEYS_KEYS_H

#include <stdatomic.h>

#include "base/buffer.h"
#include "wire/sign.h"

typedef struct sdbs__keys {
    atomic_size_t references;
    sdbs__credentials credentials;
    int64_t expires_s; /* since 1970; 0 for never */
    size_t text_size;
    char text[];
} sdbs__keys;

/* A copy with one reference, or NULL for lack of memory. `token` may be NULL or empty. */
sdbs__keys *sdbs__keys_new(const char *key_id, const char *secret, const char *token,
                           int64_t expires_s);

sdbs__keys *sdbs__keys_retain(sdbs__keys *keys);

/* The last release wipes them. */
void sdbs__keys_release(sdbs__keys *keys);

/* Whether text from a server echoes the secret or the token, plain or as it was sent. */
bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text);

/* These free what has held a secret. */
void sdbs__wipe_text(char *text);
void sdbs__wipe_buffer(sdbs__buffer *buffer);

#endif
