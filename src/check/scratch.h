/* The life of a check's scratch domain, as sequential code. */
#ifndef SDBS_CHECK_SCRATCH_H
#define SDBS_CHECK_SCRATCH_H

#include "check/checker.h"

/* Checks the options' table and location, and picks a name that no table takes for its own. */
sdbs_status sdbs__scratch_name(sdbs__checker *self);

/* Succeeds if the domain is reported missing. SDBS_ERR_EXISTS if it is someone else's. */
sdbs_status sdbs__scratch_check_absent(sdbs__checker *self);

/* Finds out whether the domain could be deleted, before there is one to leave behind. */
sdbs_status sdbs__scratch_try_deleting(sdbs__checker *self);

sdbs_status sdbs__scratch_create(sdbs__checker *self);

/* Deletes the domain if this check may have made it. A failure names it. */
sdbs_status sdbs__scratch_delete(sdbs__checker *self);

#endif
