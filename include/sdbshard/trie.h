/*
 * The hash trie, which maps keys to shards of any kind. It knows nothing of SimpleDB.
 *
 * A key is in the leaf whose name is the end of md5(key), written in binary. Leaves are indexed
 * from 0, so an array of yours can say where each one lives. This is a stored format, given in
 * docs/trie.md.
 */
#ifndef SDBSHARD_TRIE_H
#define SDBSHARD_TRIE_H

#include "sdbshard/error.h"
#include "sdbshard/item.h"

SDBS_BEGIN_DECLS

#define SDBS_MAX_TRIE_LEAVES 65536
#define SDBS_MAX_LEAF_BITS 64

typedef struct sdbs_trie sdbs_trie;

/*
 * Makes a trie of `count` equal leaves, each indexed by the value of its bits: 4 gives
 * "00,01,10,11". A lone leaf is named "". Free it with sdbs_trie_free().
 * Errors: SDBS_ERR_INVALID unless `count` is a power of two within the limit, SDBS_ERR_NO_MEMORY.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_trie_new(sdbs_trie **out, size_t count, sdbs_error **err);

/*
 * Makes a trie from names such as "1,00,10", indexed in that order. Free it with sdbs_trie_free().
 * Errors: SDBS_ERR_INVALID, with a message that names the bad leaf, the overlap or the gap;
 * SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_trie_parse(sdbs_trie **out, const char *leaves, sdbs_error **err);

/*
 * Writes the text from which sdbs_trie_parse() makes the same trie. Release it with free().
 * Errors: SDBS_ERR_NO_MEMORY. Threads: safe while none changes the trie.
 */
SDBS_API sdbs_status sdbs_trie_print(char **out, const sdbs_trie *trie, sdbs_error **err);

/* The number of leaves. Cannot fail. Threads: safe while none changes the trie. */
SDBS_API size_t sdbs_trie_count(const sdbs_trie *trie);

/*
 * The name of the leaf at `index`, borrowed until the trie changes, or NULL past the end. Cannot
 * fail. Threads: safe while none changes the trie.
 */
SDBS_API const char *sdbs_trie_leaf(const sdbs_trie *trie, size_t index);

/*
 * The index of the leaf that holds a key, which is any bytes; `length` may be SDBS_NUL_TERMINATED.
 * Cannot fail. Threads: safe while none changes the trie.
 */
SDBS_API size_t sdbs_trie_find(const sdbs_trie *trie, const char *key, size_t length);

/*
 * Splits leaf s into 0s, which keeps `index`, and 1s, which is appended. No key of another leaf
 * moves. A failure leaves the trie as it was.
 * Errors: SDBS_ERR_INVALID if there is no such leaf or a limit is reached, SDBS_ERR_NO_MEMORY.
 * Threads: one at a time per trie.
 */
SDBS_API sdbs_status sdbs_trie_split(sdbs_trie *trie, size_t index, sdbs_error **err);

/* Frees a trie that no other thread is using. Cannot fail. */
SDBS_API void sdbs_trie_free(sdbs_trie *trie);

SDBS_END_DECLS

#endif
