/* NextToken: a place in a listing, sealed to that listing and dressed like the service's. */
#ifndef SDBS_MOCK_TOKEN_H
#define SDBS_MOCK_TOKEN_H

#include "server/reply.h"

typedef struct mock_position {
    int64_t last_id; /* of the last row delivered */
    uint64_t page;   /* pages delivered */
    uint64_t key_length;
    char key[SDBS_MAX_TEXT_BYTES]; /* what that row was sorted by */
} mock_position;

/* Appends a NextToken element. `scope` names the listing; no other will accept the token. */
void sdbs__mock_token_write(sdbs__buffer *xml, mock_position position, server_text scope);

/* Gives the place in a token, or the start if it is absent; or refuses the request. */
bool sdbs__mock_token_read(mock_position *out, server_text token, server_text scope,
                           server_reply *reply);

#endif
