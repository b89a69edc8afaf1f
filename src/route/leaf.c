#include "route/leaf.h"

/* MD5 only spreads keys here. Unlike its successor, this call needs no memory and no provider. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>

uint64_t sdbs__hash(const char *key, size_t length)
{
    unsigned char digest[MD5_DIGEST_LENGTH];
    uint64_t hash = 0;

    MD5((const unsigned char *)key, length, digest);
    for (size_t i = sizeof(digest) - sizeof(hash); i < sizeof(digest); i++)
        hash = hash << 8 | digest[i];
    return hash;
}

uint64_t sdbs__leaf_last(sdbs__leaf leaf)
{
    return leaf.depth == SDBS__MAX_LEAF_DEPTH ? leaf.bits : leaf.bits | UINT64_MAX << leaf.depth;
}

bool sdbs__leaf_holds(sdbs__leaf leaf, uint64_t hash)
{
    return leaf.depth == 0 || (hash ^ leaf.bits) << (SDBS__MAX_LEAF_DEPTH - leaf.depth) == 0;
}

bool sdbs__leaf_equal(sdbs__leaf a, sdbs__leaf b)
{
    return a.bits == b.bits && a.depth == b.depth;
}

bool sdbs__leaf_overlaps(sdbs__leaf a, sdbs__leaf b)
{
    return sdbs__leaf_holds(a, b.bits) || sdbs__leaf_holds(b, a.bits);
}

sdbs__leaf sdbs__leaf_staying(sdbs__leaf leaf)
{
    return (sdbs__leaf){leaf.bits, leaf.depth + 1};
}

sdbs__leaf sdbs__leaf_moving(sdbs__leaf leaf)
{
    return (sdbs__leaf){leaf.bits | UINT64_C(1) << leaf.depth, leaf.depth + 1};
}

bool sdbs__leaf_is_moving_half(sdbs__leaf half, sdbs__leaf of)
{
    return of.depth < SDBS__MAX_LEAF_DEPTH && sdbs__leaf_equal(half, sdbs__leaf_moving(of));
}

sdbs__leaf_name sdbs__leaf_spell(sdbs__leaf leaf)
{
    sdbs__leaf_name name = {{0}};

    for (unsigned i = 0; i < leaf.depth; i++)
        name.text[leaf.depth - 1 - i] = (leaf.bits >> i & 1) ? '1' : '0';
    return name;
}

bool sdbs__leaf_parse(sdbs__leaf *out, const char *text, size_t length)
{
    *out = (sdbs__leaf){0};
    for (; out->depth < length; out->depth++) {
        if (out->depth == SDBS__MAX_LEAF_DEPTH ||
            (text[out->depth] != '0' && text[out->depth] != '1'))
            return false;
        out->bits = out->bits << 1 | (text[out->depth] == '1');
    }
    return true;
}
