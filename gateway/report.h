/* Lines for the operator, on stderr. Any thread may write them. */
#ifndef SDBS_GATEWAY_REPORT_H
#define SDBS_GATEWAY_REPORT_H

#include <stdbool.h>

#include "base/macros.h"

void report(const char *format, ...) SDBS__PRINTF(1, 2);

/* Reports and yields false. A macro, so that analysers can see that. */
#define COMPLAIN(...) (report(__VA_ARGS__), false)

/* For what every request might say: true at most once a second. */
bool report_is_due(void);

#endif
