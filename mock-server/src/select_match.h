/* What a `where` clause means for one item. docs/mock-select.md gives the rules. */
#ifndef SDBS_MOCK_SELECT_MATCH_H
#define SDBS_MOCK_SELECT_MATCH_H

#include "items.h"

bool sdbs__mock_matches(const sdbs__expr *where, const mock_item *item);

/* A `like` pattern without the % at either end. Its text still has \% for a percent sign. */
typedef struct mock_pattern {
    bool any_start;
    bool any_end;
    server_text text;
} mock_pattern;

mock_pattern sdbs__mock_pattern_of(server_text literal);

#endif
