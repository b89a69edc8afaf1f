#ifndef SDBS_NET_CREDENTIALS_H
#define SDBS_NET_CREDENTIALS_H

#include "net/setting.h"
#include "wire/sign.h"

/* Fills zeroed credentials from one source, never a mix. Dispose of them even on failure. */
sdbs_status sdbs__credentials_find(sdbs__credentials *out, const sdbs__sources *sources,
                                   sdbs_error *error);

/* Whether text from a server echoes the secret or the token, plain or as it was sent. */
bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text);

/* Wipes them too. */
void sdbs__credentials_dispose(sdbs__credentials *credentials);

#endif
