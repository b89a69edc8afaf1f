/* Signature Version 2, written apart from the library's signer so that each checks the other. */
#ifndef SDBS_MOCK_AUTH_H
#define SDBS_MOCK_AUTH_H

#include "request.h"
#include "settings.h"

/* An HMAC that is keyed once, since that costs more than signing does. NULL on failure. */
EVP_MAC_CTX *sdbs__mock_signer_new(const char *secret);

/* Checks the key, the session token and the signature, or refuses the request. */
bool sdbs__mock_authenticate(const mock_request *request, const mock_settings *settings,
                             mock_reply *reply);

/* Checks Timestamp or Expires against the server's clock, or refuses the request. */
bool sdbs__mock_check_time(const mock_params *params, int64_t now_ms, int64_t tolerance_ms,
                           mock_reply *reply);

#endif
