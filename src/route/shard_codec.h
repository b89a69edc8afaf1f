/* The text of the layout's fields that place domains. */
#ifndef SDBS_ROUTE_SHARD_CODEC_H
#define SDBS_ROUTE_SHARD_CODEC_H

#include "route/layout.h"

/* Names joined by commas, with "." for the client's own endpoint; "" if that is the only one. */
void sdbs__locations_print(sdbs__buffer *out, const sdbs__layout *layout);
bool sdbs__locations_parse(sdbs__layout *layout, const char *text);

/* Each as <tag>.<split_id>=<bits>[@<location>], joined by commas. */
void sdbs__branches_print(sdbs__buffer *out, const sdbs__layout *layout);

/* Adds them to a layout that is otherwise whole. SDBS_ERR_INVALID or SDBS_ERR_NO_MEMORY. */
sdbs_status sdbs__branches_parse(sdbs__layout *layout, const char *text);

/* As <phase>:<round>:<owner>:<branch>; "" if there is none. Parsing needs the branches. */
void sdbs__split_print(sdbs__buffer *out, const sdbs__layout *layout);
bool sdbs__split_parse(sdbs__layout *layout, const char *text);

#endif
