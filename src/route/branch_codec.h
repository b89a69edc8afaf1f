/* How format 1 spells a map: as the first domains of its tags, and the splits since. */
#ifndef SDBS_ROUTE_BRANCH_CODEC_H
#define SDBS_ROUTE_BRANCH_CODEC_H

#include "route/layout.h"

/* Each as <tag>.<migration>=<bits>[@<location>], joined by commas. */
void sdbs__branches_print(sdbs__buffer *out, const sdbs__layout *layout);

/* Makes the map of a layout that is otherwise whole. SDBS_ERR_INVALID or SDBS_ERR_NO_MEMORY. */
sdbs_status sdbs__branches_parse(sdbs__layout *layout, const char *text);

/* The branch of the split under way. Parsing needs the map and the phase, and fails as above. */
void sdbs__split_print(sdbs__buffer *out, const sdbs__layout *layout);
sdbs_status sdbs__split_parse(sdbs__layout *layout, const char *text);

#endif
