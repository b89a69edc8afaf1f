#ifndef SDBS_ADMIN_FINDING_H
#define SDBS_ADMIN_FINDING_H

#include "base/error.h"
#include "sdbshard/admin.h"
#include "sdbshard/health.h"
#include "table/list_domains.h"

typedef struct sdbs__findings {
    sdbs_finding_fn *callback; /* or NULL */
    void *data;
    uint64_t fault_count;
    sdbs_error first_failure; /* of a step that the call has gone on from */
} sdbs__findings;

void sdbs__findings_add(sdbs__findings *findings, sdbs_finding_kind kind, const char *domain,
                        const char *format, ...) SDBS__PRINTF(4, 5);

/* Reports that the place, whose domain may be "", is out of reach, and keeps the first failure. */
void sdbs__findings_add_unreachable(sdbs__findings *findings, const sdbs_place *place,
                                    const sdbs_error *cause);

/* The same for each domain that a status could not measure. */
void sdbs__findings_add_unmeasured(sdbs__findings *findings, const sdbs_table_info *info);

/* Sequential code: lists the table's domains, but reports a location that it cannot reach. */
sdbs_status sdbs__findings_list_domains(sdbs__domain_list *out, sdbs__findings *findings,
                                        sdbs__task *task, const sdbs_table_info *info,
                                        uint32_t timeout_ms);

#endif
