/* What can be learnt of a query without running it. */
#ifndef SDBS_QUERY_INSPECT_H
#define SDBS_QUERY_INSPECT_H

#include "base/error.h"
#include "sdbshard/select.h"

sdbs_status sdbs__check_is_count(const sdbs_query *query, sdbs_error *error);

#endif
