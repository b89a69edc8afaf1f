/* What a `where` clause means for one item. docs/mock-select.md gives the rules. */
#ifndef SDBS_MOCK_SELECT_MATCH_H
#define SDBS_MOCK_SELECT_MATCH_H

#include "items.h"

bool sdbs__mock_matches(const sdbs__expr *where, const mock_item *item);

#endif
