#ifndef SDBS_ADMIN_BLUEPRINT_H
#define SDBS_ADMIN_BLUEPRINT_H

#include "route/layout.h"

/* The first layout of a new table, as yet with no identity. Release it even on failure. */
sdbs_status sdbs__blueprint(sdbs__layout **out, const char *table,
                            const sdbs_table_options *options, sdbs_error *error);

/* Gives it a random one. */
sdbs_status sdbs__blueprint_identify(sdbs__layout *layout, sdbs_error *error);

#endif
