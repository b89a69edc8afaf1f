/* From text to a query that the service would accept. */
#ifndef SDBS_MOCK_SELECT_CHECK_H
#define SDBS_MOCK_SELECT_CHECK_H

#include "server/reply.h"

/* Parses and checks an expression, or refuses it. Dispose of `out` either way. */
bool sdbs__mock_query_read(sdbs__query *out, server_text expression, server_reply *reply);

/* Gives the most items of a page, or refuses the query's limit. */
bool sdbs__mock_query_page_size(uint64_t *out, const sdbs__query *query, server_reply *reply);

#endif
