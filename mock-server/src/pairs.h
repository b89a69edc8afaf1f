/* An item's name-value pairs, as a sorted array and as the one blob that the store keeps. */
#ifndef SDBS_MOCK_PAIRS_H
#define SDBS_MOCK_PAIRS_H

#include "common.h"

typedef struct mock_pair {
    server_text name;
    server_text value;
} mock_pair;

/* By name, then value. The text is borrowed. */
typedef struct mock_pairs {
    size_t count;
    mock_pair at[2 * SDBS_MAX_PAIRS]; /* a full item and a full put, until that is refused */
} mock_pairs;

/* The neighbouring pairs that share a name. */
typedef struct mock_values {
    const mock_pair *at;
    size_t count;
} mock_values;

mock_values sdbs__mock_pairs_named(const mock_pairs *pairs, server_text name);

/* Does nothing if the pair is there. */
void sdbs__mock_pairs_add(mock_pairs *pairs, server_text name, server_text value);

/* Removes a pair or, with no value, all of that name's. */
void sdbs__mock_pairs_remove(mock_pairs *pairs, server_text name, server_text value);

void sdbs__mock_pairs_pack(sdbs__buffer *out, const mock_pairs *pairs);

/* False if the blob is damaged. */
bool sdbs__mock_pairs_unpack(mock_pairs *out, server_text packed);

#endif
