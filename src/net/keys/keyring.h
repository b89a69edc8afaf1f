/* An endpoint's current keys, which all threads share. They are renewed as a table's lease is. */
#ifndef SDBS_NET_KEYS_KEYRING_H
#define SDBS_NET_KEYS_KEYRING_H

#include "net/keys/source.h"
#include "net/process.h"

/* Zeroed, with `keys` or a source set, it is ready. */
typedef struct sdbs__keyring {
    sdbs__key_source source;

    /* Under sdbs__lock(). The times count only if there is a source. */
    sdbs__keys *keys;
    sdbs__time fetched_at;
    sdbs__time refresh_at;
    sdbs__time usable_until;
} sdbs__keyring;

/* A reference to keys that are good now, or NULL. If they are ageing, this starts a fetch. */
sdbs__keys *sdbs__keyring_take(sdbs__keyring *keyring, const struct sdbs__task *task);

/* Makes the task wait for a fetch, which its loop's tasks share. `next` must try to take them
 * again. */
void sdbs__keyring_fetch(sdbs__keyring *keyring, struct sdbs__task *task,
                         void (*next)(struct sdbs__task *));

/* Notes that the service refused these keys, and tells whether others may be had. */
bool sdbs__keyring_doubt(sdbs__keyring *keyring, const sdbs__keys *refused);

void sdbs__keyring_dispose(sdbs__keyring *keyring);

#endif
