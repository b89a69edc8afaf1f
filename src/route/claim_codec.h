/* A claim as an item of its index's table (U1): a stored format, in docs/placement.md. */
#ifndef SDBS_ROUTE_CLAIM_CODEC_H
#define SDBS_ROUTE_CLAIM_CODEC_H

#include "base/item.h"
#include "route/layout.h"

#define SDBS__TOKEN_FIELD "token"

/* The SHA-256 of a value, in hex. */
typedef struct sdbs__claim_name {
    char text[65];
} sdbs__claim_name;

typedef struct sdbs__claim_token {
    char text[SDBS__IDENTITY_LENGTH + 1]; /* "" if there is no claim */
} sdbs__claim_token;

/* The first half of a token, by which an insert knows the claims that it may move (U8). */
typedef struct sdbs__claim_mark {
    char digits[SDBS__IDENTITY_LENGTH / 2]; /* zeroed until it has made one */
} sdbs__claim_mark;

typedef struct sdbs__claim_record {
    sdbs_id holder;
    sdbs__claim_token token;
    uint64_t end_ms; /* since 1970, by the catalog's clock */
} sdbs__claim_record;

sdbs__claim_name sdbs__claim_name_of(const char *value, size_t length);

/* The item's pair whose value has this claim, or NULL. `item` may be NULL. */
const sdbs_attr *sdbs__find_claimed_pair(const sdbs_item *item, const sdbs__index *index,
                                         const sdbs__claim_name *name);

/* The pairs of a put, or NULL for lack of memory. */
sdbs_item *sdbs__claim_encode(const sdbs_id *holder, const sdbs__claim_token *token,
                              uint64_t end_ms);

/* A NULL item gives a zeroed record. SDBS_ERR_BAD_LAYOUT if it is no claim on `owner`'s items. */
sdbs_status sdbs__claim_decode(sdbs__claim_record *out, const sdbs__layout *owner,
                               const sdbs__index *index, const sdbs_item *item, sdbs_error *error);

#endif
