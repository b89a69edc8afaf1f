#ifndef SDBS_ADMIN_FINDING_H
#define SDBS_ADMIN_FINDING_H

#include "base/macros.h"
#include "sdbshard/health.h"

typedef struct sdbs__findings {
    sdbs_finding_fn *callback; /* or NULL */
    void *data;
    uint64_t count;
} sdbs__findings;

void sdbs__findings_add(sdbs__findings *findings, sdbs_finding_kind kind, const char *domain,
                        const char *format, ...) SDBS__PRINTF(4, 5);

#endif
