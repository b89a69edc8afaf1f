/* A request's parameters: decoding them, and finding one's way among the numbered ones. */
#ifndef SDBS_SERVER_PARAMS_H
#define SDBS_SERVER_PARAMS_H

#include "server/reply.h"

enum {
    MOST_PARAMS = 100000 /* five times what the largest batch needs */
};

typedef struct server_param {
    server_text name;
    server_text value; /* followed by a NUL */
    bool was_read;
} server_param;

/*
 * Parameters sorted by name: all of a request's, or one member of a list, such as those that
 * start with "Item.7". Names are looked up after that shared prefix, as in ".ItemName".
 */
typedef struct server_params {
    server_param *first;
    size_t count;
    size_t prefix_length;
    uint64_t number; /* of a list's member */
} server_params;

/*
 * Decodes a form in place, stopping at one more than MOST_PARAMS. Free `first` afterwards. False
 * for lack of memory.
 */
bool sdbs__server_params_decode(server_params *out, sdbs__buffer *form);

/* NULL if there is none of that name. */
server_param *sdbs__server_param_find(const server_params *params, const char *name);

/* A parameter's value, which may be absent. This marks it as read. */
server_text sdbs__server_param(const server_params *params, const char *name);

/*
 * Finds the members of a list, such as "Item.", however they are numbered. Returns how many there
 * are, and stores up to `capacity` of them in numeric order.
 */
size_t sdbs__server_param_list(server_params *members, size_t capacity, const server_params *params,
                               const char *list);

/* The functions below refuse the request if they return false. */

/* A value that must be present. */
bool sdbs__server_param_require(server_text *out, const server_params *params, const char *name,
                                server_reply *reply);

/* An item's or attribute's name: present, not empty and not too long. */
bool sdbs__server_param_name(server_text *out, const server_params *params, const char *name,
                             server_reply *reply);

/* An attribute's value: absent, or not too long. */
bool sdbs__server_param_value(server_text *out, const server_params *params, const char *name,
                              server_reply *reply);

/* "true" or "false". If it is absent, `out` keeps its value. */
bool sdbs__server_param_flag(bool *out, const server_params *params, const char *name,
                             server_reply *reply);

/* No parameter is repeated, and all are UTF-8. */
bool sdbs__server_params_check_text(const server_params *params, server_reply *reply);

/* No parameter is left that nobody knew to read. */
bool sdbs__server_params_check_all_read(const server_params *params, server_reply *reply);

#endif
