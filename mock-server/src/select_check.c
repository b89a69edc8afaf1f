#include "select_check.h"

/* A reply's code must be static, so the query's is looked up rather than kept. */
static bool refuse(const sdbs_error *error, server_reply *reply)
{
    static const char *const codes[] = {
        "InvalidLiteral",
        "InvalidNumberPredicates",
        "InvalidNumberValueTests",
        "InvalidParameterValue",
        "InvalidQueryExpression",
        "InvalidSortExpression",
        "TooManyRequestedAttributes",
    };

    for (size_t i = 0; i < SDBS__COUNT(codes); i++) {
        if (strcmp(error->code, codes[i]) == 0) {
            sdbs__server_reply_refuse(reply, HTTP_STATUS_InvalidQueryExpression, codes[i], "%s",
                                      error->message);
            return false;
        }
    }
    return REFUSE(reply, InternalError, "The server failed: %s.", error->message);
}

bool sdbs__mock_query_read(sdbs__query *out, server_text expression, server_reply *reply)
{
    sdbs_error error;

    if (sdbs__query_parse(out, expression, NULL, 0, &error) < 0 ||
        sdbs__query_check(out, &error) < 0)
        return refuse(&error, reply);
    return true;
}

bool sdbs__mock_query_page_size(uint64_t *out, const sdbs__query *query, server_reply *reply)
{
    sdbs_error error;

    return sdbs__query_page_size(out, query, &error) == SDBS_OK || refuse(&error, reply);
}
