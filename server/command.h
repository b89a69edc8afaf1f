/*
 * What a request asks for, once its action's parameters are read and checked. That needs no store,
 * so a fault in them outranks a domain that does not exist.
 */
#ifndef SDBS_SERVER_COMMAND_H
#define SDBS_SERVER_COMMAND_H

#include "sdbshard/domain.h"
#include "server/action.h"

enum {
    SHORTEST_DOMAIN_NAME = 3,
    LARGEST_DOMAIN_PAGE = 100
};

/* Its text is borrowed from the parameters, has an exact length, and is followed by a NUL. */
typedef struct server_command {
    server_action action;
    server_text domain; /* absent in ListDomains and Select */

    /*
     * A write's items, or a get's one item with the names that it wants. In a put, only the first
     * pair of a name may have SDBS_PUT_REPLACE. A NULL value in a delete means every value.
     */
    sdbs_batch_item items[SDBS_MAX_BATCH_ITEMS];
    size_t item_count;
    sdbs_attr *pairs; /* of all the items */
    size_t pair_count;
    sdbs_attr condition; /* with no name, there is none; with no value, the name must be absent */

    bool consistent;
    server_text expression;
    server_text next_token;
    uint64_t page_size; /* of ListDomains */
} server_command;

/* Refuses the request if it returns false. Dispose of the command either way. */
bool sdbs__server_command_read(server_command *out, server_action action,
                               const server_params *params, size_t body_bytes, server_reply *reply);

static inline void command_dispose(server_command *command)
{
    free(command->pairs);
}

static inline server_text item_name_of(const sdbs_batch_item *item)
{
    return (server_text){item->name, item->name_length};
}

static inline bool command_is_put(const server_command *command)
{
    return command->action == ACTION_PUT || command->action == ACTION_BATCH_PUT;
}

/* For command.c, from writes.c and condition.c. */
bool sdbs__server_read_write(server_command *out, const server_params *params, server_reply *reply);
bool sdbs__server_read_batch(server_command *out, const server_params *params, size_t body_bytes,
                             server_reply *reply);
bool sdbs__server_read_condition(sdbs_attr *out, const server_params *params, server_reply *reply);

#endif
