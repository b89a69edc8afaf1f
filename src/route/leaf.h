/* A leaf of a hash trie: the keys whose hashes end in its bits. This is a stored format. */
#ifndef SDBS_ROUTE_LEAF_H
#define SDBS_ROUTE_LEAF_H

#include "sdbshard/common.h"

enum {
    SDBS__MAX_LEAF_DEPTH = 64
};

/* Zeroed, it is the root, which holds every key. */
typedef struct sdbs__leaf {
    uint64_t bits;
    unsigned depth;
} sdbs__leaf;

typedef struct sdbs__leaf_name {
    char text[SDBS__MAX_LEAF_DEPTH + 1];
} sdbs__leaf_name;

/* The low 64 bits of md5(key), read as a big-endian number. */
uint64_t sdbs__hash(const char *key, size_t length);

/* The order of the trie, in which the lowest bit counts most. A leaf's hashes are adjacent in it.
 */
static inline int sdbs__hash_compare(uint64_t a, uint64_t b)
{
    uint64_t differing = a ^ b;

    return (a & differing & (0 - differing)) ? 1 : -(differing != 0);
}

/* The leaf's last hash in that order. Its first is `bits`. */
uint64_t sdbs__leaf_last(sdbs__leaf leaf);

bool sdbs__leaf_holds(sdbs__leaf leaf, uint64_t hash);
bool sdbs__leaf_equal(sdbs__leaf a, sdbs__leaf b);
bool sdbs__leaf_overlaps(sdbs__leaf a, sdbs__leaf b);

/* The halves of leaf s, which must not be at the greatest depth: 0s stays, and 1s moves. */
sdbs__leaf sdbs__leaf_staying(sdbs__leaf leaf);
sdbs__leaf sdbs__leaf_moving(sdbs__leaf leaf);
bool sdbs__leaf_is_moving_half(sdbs__leaf half, sdbs__leaf of);

/* Its bits as a numeral; "" for the root. */
sdbs__leaf_name sdbs__leaf_spell(sdbs__leaf leaf);
bool sdbs__leaf_parse(sdbs__leaf *out, const char *text, size_t length);

#endif
