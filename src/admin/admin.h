/* Sequential work on one table's catalog entry, for calls that have no handle to it. */
#ifndef SDBS_ADMIN_ADMIN_H
#define SDBS_ADMIN_ADMIN_H

#include "client/client.h"
#include "table/lease.h"

typedef struct sdbs__admin {
    sdbs__task task;
    sdbs__catalog_call call;
    const char *table;
    sdbs__lease seen; /* the last layout read; NULL if there was none */
} sdbs__admin;

/* Whatever this returns, end with sdbs__admin_end(). */
sdbs_status sdbs__admin_begin(sdbs__admin *admin, sdbs_client *client, const char *table,
                              uint32_t timeout_ms);

/* Reads the layout into `seen`; SDBS_ERR_NO_SUCH_TABLE if there is none. */
sdbs_status sdbs__admin_read(sdbs__admin *admin);

/* Records `seen` with a new state, and makes that `seen`; SDBS_ERR_CONDITION if it has changed. */
sdbs_status sdbs__admin_set_state(sdbs__admin *admin, sdbs__table_state state);

/* Creates the catalog if it is absent. Refuses one that the table would take for its own domain. */
sdbs_status sdbs__admin_make_catalog(sdbs__admin *admin);

/* Awaits the task's wait, taking the failure `tolerated` for success. */
sdbs_status sdbs__admin_await(sdbs__admin *admin, sdbs_status tolerated);

sdbs_status sdbs__admin_end(sdbs__admin *admin, sdbs_status status, sdbs_error **err);

#endif
