/* What the ways to make a table share: opening with `create`, adopting, and giving a shape. */
#ifndef SDBS_ADMIN_CREATE_H
#define SDBS_ADMIN_CREATE_H

#include "table/empty_domain.h"
#include "table/lease.h"

/* Sequential work on a table that has no handle yet. */
typedef struct sdbs__creation {
    sdbs__task task;
    const char *table;
    sdbs__layout *draft; /* the layout to record, or NULL */
    bool takes_over;     /* its domains were plain ones, and may be in use as such */
    sdbs__lease seen;    /* the last layout read; NULL if there was none */
    sdbs__graces graces; /* that have been measured */
    sdbs__uncertainty uncertainty;
    size_t absences; /* of the catalog, since it was seen to exist */
} sdbs__creation;

/* Whatever the first returns, end with the second. */
sdbs_status sdbs__creation_begin(sdbs__creation *self, sdbs_client *client, const char *table,
                                 uint32_t timeout_ms);
sdbs_status sdbs__creation_end(sdbs__creation *self, sdbs_status status, sdbs_error **err);

/* Makes `draft` the first layout of a table with these options, as yet with no identity. */
sdbs_status sdbs__creation_draft(sdbs__creation *self, const sdbs_table_options *options);

/* Reads the layout into `seen`; SDBS_ERR_NO_SUCH_TABLE if there is none. */
sdbs_status sdbs__creation_read(sdbs__creation *self);

/* If the name is taken, SDBS_ERR_EXISTS ending in `advice`, or SDBS_DONE if the draft took it. */
sdbs_status sdbs__creation_check_absent(sdbs__creation *self, const char *advice);

/* SDBS_ERR_EXISTS if any domain of the layout holds items. */
sdbs_status sdbs__creation_check_domains(sdbs__creation *self, const sdbs__layout *layout,
                                         sdbs__if_absent if_absent);

/* SDBS_ERR_DOMAIN_QUOTA if an account is found to have no room for the draft's domains (Q1). */
sdbs_status sdbs__creation_check_quota(sdbs__creation *self, size_t assumed_quota);

/* Creates the catalog if it is absent, unless the table would take it for a domain of its own. */
sdbs_status sdbs__creation_make_catalog(sdbs__creation *self);

/* Gives the draft a new, random identity. */
sdbs_status sdbs__creation_identify(sdbs__creation *self);

/* Starts the layout's counter, unless it needs none or has one. */
sdbs_status sdbs__creation_start_counter(sdbs__creation *self, const sdbs__layout *layout,
                                         uint64_t next_number);

/*
 * One try at recording the draft, with the graces that it needs (E2). SDBS_ERR_CONDITION means:
 * read the catalog, and decide again.
 */
sdbs_status sdbs__creation_try_record(sdbs__creation *self, sdbs__table_state state);

/* open.c. Takes whatever steps the catalog calls for (G6). With a draft, that includes creating. */
sdbs_status sdbs__creation_reach_stable(sdbs__creation *self);

/* Records a draft whose domains are ready as a stable table, with identity, counter and graces. */
sdbs_status sdbs__creation_record_stable(sdbs__creation *self, uint64_t next_number,
                                         const char *advice);

#endif
