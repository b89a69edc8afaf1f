/* What the two halves of a recovery share (D4). recover.c has its steps, and rebuild.c its layout.
 */
#ifndef SDBS_ADMIN_RECOVERY_H
#define SDBS_ADMIN_RECOVERY_H

#include "admin/census.h"
#include "admin/leaf_finder.h"
#include "admin/remains.h"
#include "admin/takeover.h"

/* What one reading of the domains has found. */
typedef struct sdbs__survey {
    sdbs__map domains;       /* that may be the table's, with no leaves */
    sdbs__map journals;      /* likewise */
    sdbs_domain_info *sizes; /* of each of the domains */
    bool has_migrated;       /* some domain was made by a migration */
    sdbs__leaf_finder finder;
} sdbs__survey;

typedef struct sdbs__recovery {
    sdbs__creation creation;
    sdbs_table_options settings;
    sdbs_recover_options options;
    sdbs__census census;
    sdbs__remains old;
    sdbs__survey survey;
    uint64_t next_number; /* 0 with no counter */
} sdbs__recovery;

/* Completes the draft and `next_number` from the survey, or says what is in the way. No I/O. */
sdbs_status sdbs__recovery_rebuild(sdbs__recovery *self);

/* Shows the result to the caller's `on_plan`. */
sdbs_status sdbs__recovery_show_plan(sdbs__recovery *self);

#endif
