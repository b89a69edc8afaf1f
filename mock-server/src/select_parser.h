/* Plain scans only: select * | itemName() | count(*) | NAME, ... from NAME [limit N] */
#ifndef SDBS_MOCK_SELECT_PARSER_H
#define SDBS_MOCK_SELECT_PARSER_H

#include "reply.h"

/* The attributes that a read asks for. None means all. */
typedef struct mock_names {
    size_t count;
    mock_text names[SDBS_MAX_PAIRS];
} mock_names;

typedef enum mock_output {
    OUTPUT_ATTRIBUTES,
    OUTPUT_ITEM_NAME,
    OUTPUT_COUNT
} mock_output;

typedef struct mock_query {
    mock_output output;
    mock_names wanted;
    mock_text domain; /* followed by a NUL; known even if what comes after it is refused */
    bool has_limit;
    uint64_t limit;
    sdbs__buffer storage; /* of the names */
} mock_query;

/* Parses an expression that is followed by a NUL, or refuses it. Dispose of `out` either way. */
bool sdbs__mock_query_parse(mock_query *out, mock_text expression, mock_reply *reply);
void sdbs__mock_query_dispose(mock_query *query);

#endif
