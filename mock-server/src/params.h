/* A request's parameters: decoding them, and finding one's way among the numbered ones. */
#ifndef SDBS_MOCK_PARAMS_H
#define SDBS_MOCK_PARAMS_H

#include "reply.h"

typedef struct mock_param {
    mock_text name;
    mock_text value; /* followed by a NUL */
    bool was_read;
} mock_param;

/*
 * Parameters sorted by name: all of a request's, or one member of a list, such as those that
 * start with "Item.7". Names are looked up after that shared prefix, as in ".ItemName".
 */
typedef struct mock_params {
    mock_param *first;
    size_t count;
    size_t prefix_length;
    uint64_t number; /* of a list's member */
} mock_params;

/* Decodes a form in place. Free `first` afterwards. False for lack of memory. */
bool sdbs__mock_params_decode(mock_params *out, sdbs__buffer *form);

/* NULL if there is none of that name. */
mock_param *sdbs__mock_param_find(const mock_params *params, const char *name);

/* A parameter's value, which may be absent. This marks it as read. */
mock_text sdbs__mock_param(const mock_params *params, const char *name);

/*
 * Finds the members of a list, such as "Item.", however they are numbered. Returns how many there
 * are, and stores up to `capacity` of them in numeric order.
 */
size_t sdbs__mock_param_list(mock_params *members, size_t capacity, const mock_params *params,
                             const char *list);

/* The functions below refuse the request if they return false. */

/* A value that must be present. */
bool sdbs__mock_param_require(mock_text *out, const mock_params *params, const char *name,
                              mock_reply *reply);

/* An item's or attribute's name: present, not empty and not too long. */
bool sdbs__mock_param_name(mock_text *out, const mock_params *params, const char *name,
                           mock_reply *reply);

/* An attribute's value: absent, or not too long. */
bool sdbs__mock_param_value(mock_text *out, const mock_params *params, const char *name,
                            mock_reply *reply);

/* "true" or "false". If it is absent, `out` keeps its value. */
bool sdbs__mock_param_flag(bool *out, const mock_params *params, const char *name,
                           mock_reply *reply);

/* No parameter is repeated, and all are UTF-8. */
bool sdbs__mock_params_check_text(const mock_params *params, mock_reply *reply);

/* No parameter is left that nobody knew to read. */
bool sdbs__mock_params_check_all_read(const mock_params *params, mock_reply *reply);

#endif
