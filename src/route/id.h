#ifndef SDBS_ROUTE_ID_H
#define SDBS_ROUTE_ID_H

#include "route/tag.h"

void sdbs__id_make(sdbs_id *out, uint64_t number, sdbs__tag tag);
void sdbs__id_clear(sdbs_id *id);
sdbs_status sdbs__id_parse(sdbs_id *out, const char *text, size_t length, sdbs_error *error);
sdbs__tag sdbs__id_tag(const sdbs_id *id);

#endif
