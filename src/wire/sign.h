/* Signature Version 2, with HMAC-SHA256. */
#ifndef SDBS_WIRE_SIGN_H
#define SDBS_WIRE_SIGN_H

#include <openssl/types.h>

#include "base/error.h"
#include "wire/form.h"

typedef struct sdbs__signing_key {
    char *key_id;
    char *secret;
    char *token; /* or NULL */
} sdbs__signing_key;

/* What is signed besides the parameters. */
typedef struct sdbs__sign_target {
    const char *method;
    const char *host; /* the Host header, in lower case */
    const char *path;
} sdbs__sign_target;

/* Scratch space that one thread reuses for many requests. Zeroed is ready. */
typedef struct sdbs__signer {
    EVP_MAC_CTX *mac;
    char *secret; /* that `mac` is keyed with, or NULL */
    sdbs__form common;
} sdbs__signer;

/* The time that a request carries, on the server's clock. */
typedef struct sdbs__sign_time {
    bool is_expiry; /* sent as Expires, in place of Timestamp */
    int64_t epoch_ms;
} sdbs__sign_time;

/* Appends "&Signature=..." to parameters that are already in signing order. */
sdbs_status sdbs__sign_query(sdbs__buffer *query, sdbs__signer *signer,
                             const sdbs__sign_target *target, const char *secret,
                             sdbs_error *error);

/* Replaces `body` with the form's parameters, those that every request needs, and the signature. */
sdbs_status sdbs__sign_request(sdbs__buffer *body, sdbs__signer *signer, const sdbs__form *form,
                               const sdbs__sign_target *target,
                               const sdbs__signing_key *credentials, sdbs__sign_time when,
                               sdbs_error *error);

void sdbs__signer_dispose(sdbs__signer *signer);

#endif
