/* Seeded items and queries over a small vocabulary, so that matches and ties are common. */
#ifndef SDBS_TESTS_RANDOM_QUERY_H
#define SDBS_TESTS_RANDOM_QUERY_H

#include "sdbshard/sdbshard.h"

#define KEY_ATTRIBUTE "k" /* every item has one value of it */

enum {
    MOST_RANDOM_PAIRS = 8
};

typedef struct random_query {
    const char *output;
    char clauses[2048];   /* `where` and `order by` */
    const char *sort_key; /* an attribute, "itemName()" or NULL */
    bool descending;
    size_t limit; /* or 0 */
} random_query;

void seed_random(uint64_t seed);
size_t random_below(size_t bound);

size_t make_random_pairs(sdbs_attr out[MOST_RANDOM_PAIRS]);
void make_random_query(random_query *out, const sdbs_id *ids, size_t id_count);

#endif
