/* The rules for a table that takes domains which it did not just make: by adoption or recovery. */
#ifndef SDBS_ADMIN_TAKEOVER_H
#define SDBS_ADMIN_TAKEOVER_H

#include "admin/create.h"

/* Makes `draft` as sdbs__creation_draft() does, but refuses a count of domains. */
sdbs_status sdbs__takeover_draft(sdbs__creation *self, const sdbs_table_options *settings);

/* Fills a zeroed list from a caller's text. Its next tag is the one after its highest. */
sdbs_status sdbs__takeover_parse_active(sdbs_active_list *out, const char *text, sdbs_error *error);

/* SDBS_ERR_INVALID unless the draft can adopt each of these names. It sends nothing. */
sdbs_status sdbs__takeover_check_names(sdbs__creation *self, const char *const *domains,
                                       size_t count);

/* Gives the draft, whose map is whole, the format that can name its domains. */
sdbs_status sdbs__takeover_finish_draft(sdbs__creation *self);

#endif
