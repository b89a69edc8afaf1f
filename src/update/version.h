/*
 * An item's version lists the random tokens of its latest updates, oldest first (V1). This is a
 * stored format: tokens of one length, with nothing between them.
 */
#ifndef SDBS_UPDATE_VERSION_H
#define SDBS_UPDATE_VERSION_H

#include "base/item.h"

enum {
    SDBS__TOKEN_LENGTH = 10, /* 60 bits */
    SDBS__LISTED_TOKENS = 100
};

typedef struct sdbs__token {
    char text[SDBS__TOKEN_LENGTH + 1];
} sdbs__token;

/* Empty for an item that has none. */
typedef struct sdbs__version {
    char text[SDBS_MAX_TEXT_BYTES + 1];
} sdbs__version;

sdbs_status sdbs__token_make(sdbs__token *out, sdbs_error *error);

/* `item` may be NULL. Fails if something other than an update has written the version. */
sdbs_status sdbs__version_of(sdbs__version *out, const sdbs_item *item, sdbs_error *error);

/* The version that the update with `token` writes over `base`. */
void sdbs__version_after(sdbs__version *out, const sdbs__version *base, const sdbs__token *token);

typedef enum sdbs__fate {
    SDBS__FATE_APPLIED,
    SDBS__FATE_LOST,    /* to another update, so it can never apply */
    SDBS__FATE_PENDING, /* it has not applied, but still can */
    SDBS__FATE_UNKNOWN
} sdbs__fate;

/* What the version `seen` shows of a put with `token` that was conditional on `base`. */
sdbs__fate sdbs__version_fate(const sdbs__version *seen, const sdbs__version *base,
                              const sdbs__token *token);

#endif
