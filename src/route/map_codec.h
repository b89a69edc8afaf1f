/* The text of the layout's fields that place domains. docs/placement.md gives the details. */
#ifndef SDBS_ROUTE_MAP_CODEC_H
#define SDBS_ROUTE_MAP_CODEC_H

#include "route/layout.h"

bool sdbs__location_parse(sdbs__location_name *out, const char *text, size_t length);

/* Names joined by commas, with "." for the client's own endpoint; "" if that is the only one. */
void sdbs__locations_print(sdbs__buffer *out, const sdbs__layout *layout);
bool sdbs__locations_parse(sdbs__layout *layout, const char *text);

/* As <leaves>=<domain>[~][@<location>] for each shard, joined by commas. */
void sdbs__map_print(sdbs__buffer *out, const sdbs__map *map, const sdbs__layout *layout);

/* One shard's leaves, as in "B+C/01" or, in a hashed table, "/0+/01". */
void sdbs__leaves_print(sdbs__buffer *out, const sdbs__map *map, const sdbs__shard *shard,
                        const sdbs__layout *layout);

/* Fills an empty map, and indexes it. SDBS_ERR_INVALID or SDBS_ERR_NO_MEMORY. */
sdbs_status sdbs__map_parse(sdbs__map *out, const sdbs__layout *layout, const char *text);

/* The same into the map of a layout that is otherwise whole, where each leaf needs a domain. */
sdbs_status sdbs__domains_parse(sdbs__layout *layout, const char *text);

#endif
