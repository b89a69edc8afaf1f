/* Which domains are a table's. The layout may be one that was salvaged from a damaged item. */
#ifndef SDBS_ROUTE_CLAIM_H
#define SDBS_ROUTE_CLAIM_H

#include "route/layout.h"

/* Locations are not compared: two of their names may lead to one account. */
bool sdbs__layout_uses(const sdbs__layout *layout, const char *domain);

/* Whether a rotation, a migration or a trial of the quota could make a domain of this name. */
bool sdbs__layout_could_make(const sdbs__layout *layout, const char *domain);

/* Whether either of those holds, and the words that say which. */
bool sdbs__layout_claims(const sdbs__layout *layout, const char *domain);
const char *sdbs__claim_verb(const sdbs__layout *layout, const char *domain);

/* The name of the only table that could make a domain of this name, or "". */
sdbs__domain_name sdbs__maker_of(const char *domain);

#endif
