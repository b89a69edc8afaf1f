/* The library's operation for a command on items, or a select. */
#ifndef SDBS_GATEWAY_OPERATION_H
#define SDBS_GATEWAY_OPERATION_H

#include "gateway/relay.h"

/* It points into itself and into the call, so it lasts only until it is submitted. */
typedef struct operation {
    sdbs_op op;
    sdbs_call_options options;
    sdbs_query query;
    const char *names[SDBS_MAX_PAIRS];
} operation;

static inline sdbs_query query_of(const server_command *command)
{
    return *SDBS_QUERY(command->expression.bytes, .expression_length = command->expression.length,
                       .as_domain = true);
}

/* For a plain domain if `table` is NULL. False if an item's name can be no ID in the table. */
bool operation_prepare(operation *out, const relay_call *call, sdbs_table *table);

#endif
