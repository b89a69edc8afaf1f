/* From text to a query that the service would accept. */
#ifndef SDBS_MOCK_SELECT_CHECK_H
#define SDBS_MOCK_SELECT_CHECK_H

#include "server/reply.h"

/* Parses and checks an expression, or refuses it. Dispose of `out` either way. */
bool sdbs__mock_query_read(sdbs__query *out, server_text expression, server_reply *reply);

/* Refuses the request with an error from query/query.h, and yields false. */
bool sdbs__mock_query_refuse(const sdbs_error *error, server_reply *reply);

#endif
