#ifndef SDBS_ROUTE_ID_H
#define SDBS_ROUTE_ID_H

#include "route/tag.h"
#include "sdbshard/table.h"

void sdbs__id_make(sdbs_id *out, uint64_t number, sdbs__tag tag);
void sdbs__id_make_named(sdbs_id *out, uint64_t number, const sdbs__tag_name *name);
void sdbs__id_clear(sdbs_id *id);

/* The key must have passed sdbs__id_key_check(). */
void sdbs__id_make_keyed(sdbs_id *out, uint64_t number, const char *key);
sdbs_status sdbs__id_key_check(const char *key, size_t length, sdbs_error *error);

/* Parses an ID as a table of this kind spells it. */
sdbs_status sdbs__id_parse(sdbs_id *out, sdbs_table_kind kind, const char *text, size_t length,
                           sdbs_error *error);

sdbs__tag sdbs__id_tag(const sdbs_id *id);

#endif
