/* No two tables of a catalog may share a domain, now or later. */
#ifndef SDBS_ADMIN_UNCLAIMED_H
#define SDBS_ADMIN_UNCLAIMED_H

#include "admin/create.h"

/*
 * SDBS_ERR_EXISTS if another table uses one of `domains` or could come to, or if it has adopted a
 * domain that the draft could come to make.
 */
sdbs_status sdbs__check_unclaimed(sdbs__creation *self, const sdbs__map *domains);

#endif
