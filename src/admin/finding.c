#include "admin/finding.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

const char *sdbs_finding_name(sdbs_finding_kind kind)
{
    static const char *const names[] = {
        [SDBS_FINDING_RETIRE] = "retire",       [SDBS_FINDING_CREATE] = "create",
        [SDBS_FINDING_SPLIT] = "split",         [SDBS_FINDING_DECLINE] = "decline",
        [SDBS_FINDING_BUSY] = "busy",           [SDBS_FINDING_CLEAR] = "clear",
        [SDBS_FINDING_DROP] = "drop",           [SDBS_FINDING_MISSING] = "missing",
        [SDBS_FINDING_LEFT_OVER] = "left-over", [SDBS_FINDING_MISPLACED] = "misplaced",
        [SDBS_FINDING_COUNTER] = "counter",     [SDBS_FINDING_MARGIN] = "margin",
    };

    return (size_t)kind < SDBS__COUNT(names) && names[kind] ? names[kind] : "unknown";
}

void sdbs__findings_add(sdbs__findings *findings, sdbs_finding_kind kind, const char *domain,
                        const char *format, ...)
{
    char message[sizeof(sdbs_error) + 256]; /* room to quote any error whole */
    va_list args;

    findings->count++;
    if (!findings->callback)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    findings->callback(&(sdbs_finding){kind, domain, message}, findings->data);
}
