#include "admin/finding.h"

#include <stdarg.h>
#include <stdio.h>

#include "admin/status.h"

const char *sdbs_finding_name(sdbs_finding_kind kind)
{
    static const char *const names[] = {
        [SDBS_FINDING_RETIRE] = "retire",
        [SDBS_FINDING_CREATE] = "create",
        [SDBS_FINDING_SPLIT] = "split",
        [SDBS_FINDING_DECLINE] = "decline",
        [SDBS_FINDING_BUSY] = "busy",
        [SDBS_FINDING_CLEAR] = "clear",
        [SDBS_FINDING_DROP] = "drop",
        [SDBS_FINDING_MERGE] = "merge",
        [SDBS_FINDING_RESHARD] = "reshard",
        [SDBS_FINDING_MISSING] = "missing",
        [SDBS_FINDING_LEFT_OVER] = "left-over",
        [SDBS_FINDING_MISPLACED] = "misplaced",
        [SDBS_FINDING_COUNTER] = "counter",
        [SDBS_FINDING_MARGIN] = "margin",
        [SDBS_FINDING_UNREACHABLE] = "unreachable",
        [SDBS_FINDING_FAILED] = "failed",
        [SDBS_FINDING_REPAIR] = "repair",
        [SDBS_FINDING_RESTORING] = "restoring",
        [SDBS_FINDING_SWEEP] = "sweep",
        [SDBS_FINDING_BUILDING] = "building",
        [SDBS_FINDING_UNCLAIMED] = "unclaimed",
        [SDBS_FINDING_DUPLICATE] = "duplicate",
    };

    return (size_t)kind < SDBS__COUNT(names) && names[kind] ? names[kind] : "unknown";
}

void sdbs__findings_add(sdbs__findings *findings, sdbs_finding_kind kind, const char *domain,
                        const char *format, ...)
{
    char message[sizeof(sdbs_error) + 256]; /* room to quote any error whole */
    va_list args;

    findings->fault_count += kind >= SDBS_FINDING_MISSING;
    if (!findings->callback)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    findings->callback(&(sdbs_finding){kind, domain, message}, findings->data);
}

void sdbs__findings_add_unreachable(sdbs__findings *findings, const sdbs_place *place,
                                    const sdbs_error *cause)
{
    sdbs_error failure = *cause;

    sdbs__error_reword(&failure, cause->status, "could not reach %s at %s%s: %s",
                       *place->domain ? place->domain : "the list of domains",
                       *place->location ? "location " : "the endpoint", place->location,
                       cause->message);
    sdbs__findings_add(findings, SDBS_FINDING_UNREACHABLE, place->domain, "%s", failure.message);
    if (findings->first_failure.status == SDBS_OK)
        findings->first_failure = failure;
}

void sdbs__findings_add_unmeasured(sdbs__findings *findings, const sdbs_table_info *info)
{
    for (size_t i = 0; i < info->shard_count; i++) {
        const sdbs_shard_info *shard = info->shards[i];

        if (shard->error)
            sdbs__findings_add_unreachable(findings, &sdbs__status_shard(shard)->place,
                                           shard->error);
    }
}

sdbs_status sdbs__findings_list_domains(sdbs__domain_list *out, sdbs__findings *findings,
                                        sdbs__task *task, const sdbs_table_info *info,
                                        uint32_t timeout_ms)
{
    const sdbs__layout *layout = sdbs__status_layout(info);
    const char *location;

    for (size_t i = 0; (location = sdbs__table_location(layout, i)); i++) {
        sdbs_place place = {0};

        if (sdbs__status_shows_down(info, location))
            continue;
        sdbs__task_renew(task, timeout_ms);
        if (sdbs__add_table_domains(out, task, layout, location) == SDBS_OK)
            continue;
        if (!sdbs__is_out_of_reach(task->error.status))
            break;
        snprintf(place.location, sizeof(place.location), "%s", location);
        sdbs__findings_add_unreachable(findings, &place, &task->error);
        sdbs__task_clear_error(task);
    }
    return task->error.status;
}
