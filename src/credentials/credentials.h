/* One set of credentials. It never changes, so a fetch cannot disturb an attempt that uses it. */
#ifndef SDBS_CREDENTIALS_CREDENTIALS_H
#define SDBS_CREDENTIALS_CREDENTIALS_H

#include <stdatomic.h>

#include "base/buffer.h"
#include "wire/sign.h"

typedef struct sdbs__credentials {
    atomic_size_t references;
    sdbs__signing_key key;
    int64_t expires_s; /* since 1970; 0 for never */
    size_t text_size;
    char text[];
} sdbs__credentials;

/* A copy with one reference, or NULL for lack of memory. `token` may be NULL or empty. */
sdbs__credentials *sdbs__credentials_new(const char *key_id, const char *secret, const char *token,
                                         int64_t expires_s);

sdbs__credentials *sdbs__credentials_retain(sdbs__credentials *credentials);

/* The last release wipes them. */
void sdbs__credentials_release(sdbs__credentials *credentials);

/* Whether text from a server echoes the secret or the token, plain or as it was sent. */
bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text);
bool sdbs__secret_appears_in(const char *secret, const char *text);

/* Reads a time like 2010-01-31T23:59:59Z, with any fraction or zone, as seconds since 1970. */
bool sdbs__parse_expiry(int64_t *out, const char *text);

/* Frees text that holds a secret. */
void sdbs__wipe_text(char *text);

typedef enum sdbs__credentials_dialect {
    SDBS__FROM_PROCESS,
    SDBS__FROM_ENDPOINT
} sdbs__credentials_dialect;

/* json.c. Reads what a process or endpoint gave, if Jansson is built in. No message quotes it. */
sdbs_status sdbs__credentials_parse(sdbs__credentials **out, const sdbs__buffer *text,
                                    sdbs__credentials_dialect dialect, sdbs_error *error);

#endif
