#ifndef SDBS_QUERY_SPELLING_H
#define SDBS_QUERY_SPELLING_H

#include "query/query.h"

/* How a comparison or operator is written. */
static inline const char *sdbs__spelling(sdbs__expr_kind kind)
{
    static const char *const spellings[] = {
        [SDBS__EQUAL] = "=",         [SDBS__NOT_EQUAL] = "!=",
        [SDBS__LESS] = "<",          [SDBS__AT_MOST] = "<=",
        [SDBS__GREATER] = ">",       [SDBS__AT_LEAST] = ">=",
        [SDBS__LIKE] = "like",       [SDBS__NOT_LIKE] = "not like",
        [SDBS__BETWEEN] = "between", [SDBS__IN] = "in",
        [SDBS__IS_NULL] = "is null", [SDBS__IS_NOT_NULL] = "is not null",
        [SDBS__NOT] = "not",         [SDBS__AND] = "and",
        [SDBS__OR] = "or",           [SDBS__INTERSECTION] = "intersection",
    };

    return spellings[kind];
}

#endif
