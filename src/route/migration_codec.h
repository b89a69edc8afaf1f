/* The text of the field that says how far a migration has come. */
#ifndef SDBS_ROUTE_MIGRATION_CODEC_H
#define SDBS_ROUTE_MIGRATION_CODEC_H

#include "route/layout.h"

/* As <phase>:<round>:<owner>: and then a branch or, in format 2, <id>:<journals>. "" for none. */
void sdbs__migration_print(sdbs__buffer *out, const sdbs__layout *layout);

/* Needs the layout's map, and in format 2 the migration's. SDBS_ERR_INVALID, or no memory. */
sdbs_status sdbs__migration_parse(sdbs__layout *layout, const char *text);

#endif
