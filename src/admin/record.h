/* Entering in the catalog a table whose domains are ready. `advice` ends "T already exists". */
#ifndef SDBS_ADMIN_RECORD_H
#define SDBS_ADMIN_RECORD_H

#include "admin/admin.h"

/* SDBS_ERR_EXISTS if the name is taken, or SDBS_DONE if it is taken by `layout` itself. */
sdbs_status sdbs__record_check_absent(sdbs__admin *admin, const sdbs__layout *layout,
                                      const char *advice);

/* Gives a stable layout its identity, and records it with its counter. The catalog must exist. */
sdbs_status sdbs__record_table(sdbs__admin *admin, sdbs__layout *layout, uint64_t next_number,
                               const char *advice);

#endif
