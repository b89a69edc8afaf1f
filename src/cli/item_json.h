/* The JSON form of an item. */
#ifndef CLI_ITEM_JSON_H
#define CLI_ITEM_JSON_H

#include <jansson.h>
#include <sdbshard/item.h>

/*
 * Makes {"id":"6D","attributes":{"name":["value"]}}, with names and values sorted. Reports text
 * that JSON cannot hold, and returns NULL.
 */
json_t *item_to_json(const sdbs_item *item);

/* The same from its parts, which need exact lengths. It reports nothing. */
json_t *attrs_to_json(const char *id, size_t id_length, const sdbs_attr *attrs, size_t count);

#endif
