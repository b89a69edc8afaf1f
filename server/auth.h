/* Signature Version 2, written apart from the library's signer so that each checks the other. */
#ifndef SDBS_SERVER_AUTH_H
#define SDBS_SERVER_AUTH_H

#include <openssl/evp.h>

#include "server/request.h"

/* One client's keys, in a list. The secret is only in the signer. */
typedef struct server_credentials {
    struct server_credentials *next;
    EVP_MAC_CTX *signer;      /* keyed once, since that costs more than signing does */
    EVP_MAC_CTX *sha1_signer; /* NULL unless this client may sign so */
    const char *token;        /* or NULL */
    char key[];               /* followed by the text of the token */
} server_credentials;

/* Puts a copy at the head of the list. An absent token is none. False for lack of memory. */
bool sdbs__server_credentials_add(server_credentials **list, server_text key, server_text secret,
                                  server_text token);

/* Lets that client sign with HmacSHA1 too, unless OpenSSL is set to refuse it. */
void sdbs__server_credentials_allow_sha1(server_credentials *member, server_text secret);

/* Frees the list's members from its head until `kept`, which may be NULL. */
void sdbs__server_credentials_drop(server_credentials **list, const server_credentials *kept);

/* NULL if no member has this access key. */
const server_credentials *sdbs__server_credentials_find(const server_credentials *list,
                                                        server_text key);

/* Checks the key, the token and the signature, or refuses the request. One thread at a time. */
bool sdbs__server_authenticate(const server_request *request, const server_credentials *known,
                               server_reply *reply);

/* Checks Timestamp or Expires against the server's clock, or refuses the request. */
bool sdbs__server_check_time(const server_params *params, int64_t now_ms, int64_t tolerance_ms,
                             server_reply *reply);

#endif
